"""Trains the stack on labelled questions, which its parts and its corpora have not seen."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from cloze import storage
from cloze.models import fitting
from cloze.models.inference.export import export
from cloze.models.interface import Job
from cloze.models.stack.features import Features, Inputs
from cloze.models.stack.network import trace
from cloze.models.stack.scorer import WIDTHS, Stack, index_folder
from cloze.models.stack.settings import StackSettings
from cloze.passage import Passage, answers
from cloze.text.questions import Questions
from cloze.training.step import Batch, Loss, Task, cross_entropy
from cloze.training.stream import stream


def train(job: Job[StackSettings]) -> dict[str, Any]:
    settings = job.settings
    seed = settings.schedule.seed
    passages = job.store.labelled(settings.questions.leak_filter)[:: settings.passage_step]
    text = Questions.encode(passages).corpus
    size = settings.start.vocabulary_size
    vectors = fitting.starting_vectors(settings.start, job.store, text.words, text.counts, size, seed)
    indexes = [job.store.index(corpus.folder(job.store)) for corpus in settings.counted_corpora()]
    for index in indexes:
        index.preload()

    features = Features(settings.extras, vectors, indexes, job.parts)
    inputs = features(passages, training=True)
    widths = {name: inputs[name].shape[-1] for name in ("figures", "states")}
    fitting.seed_everything(seed)  # after the parts have been opened, which may draw numbers
    traced = trace(settings, widths, vectors)
    traced.network.get_layer("contrast").adapt(inputs["figures"][inputs["words"] > 0])
    examples = inputs | {"answers": np.array(answers(passages), np.int32)[:, None]}

    def draw(batch_size: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        chosen = rng.integers(len(examples["answers"]), size=batch_size)
        return {name: values[chosen] for name, values in examples.items()}

    def loss(batch: Batch) -> Loss:
        logits = traced.network({name: batch[name] for name in inputs}, training=True)
        return cross_entropy(logits, batch["answers"])

    task = Task(traced.network, functools.partial(stream, draw, seed), loss, settings.weight_decay)
    facts = fitting.fit(job, task, _Validating(Stack(features, traced)), vectors)
    export(traced, job.model)
    storage.write_record(job.model / WIDTHS, widths)
    if features.record:
        features.record.save(job.model)
    for number, index in enumerate(indexes):
        job.share(index.folder, index_folder(number))
    return facts


class _Validating:
    """The stack as a scorer that computes the validation split's features only once."""

    def __init__(self, model: Stack) -> None:
        self._model = model
        self._inputs: dict[tuple[Passage, ...], Inputs] = {}

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        key = tuple(passages)
        if key not in self._inputs:
            self._inputs[key] = self._model.features(passages)
        return self._model.answer(self._inputs[key])
