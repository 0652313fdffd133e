"""Trains the stack on labelled questions. Its parts and corpora must not have seen them: use --leak_filter=disjoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze import storage
from cloze.data.store import describe_corpus
from cloze.models.mpnet.stream import stream
from cloze.models.stack.scorer import WIDTHS, Perspectives, Stack, load
from cloze.passage import Passage, answers
from cloze.settings import flatten
from cloze.text.questions import Questions
from cloze.training.recipes.network import NetworkRecipe
from cloze.training.step import Batch, Stepper, Task, cross_entropy


class Recipe(NetworkRecipe):
    def asked(self) -> dict[str, Any]:
        given = self.settings
        own = ("parts", "vectors", "vocabulary_size", "ngram_words", "leak_filter", "hidden_units", "dropout")
        return given.only(*own) | flatten(given.stacking, given.schedule)

    def inputs(self) -> dict[str, Any]:
        counted = {f"ngrams {name}": describe_corpus(folder) for name, folder in self._corpora().items()}
        parts = {f"part {number}": {"digest": part.key} for number, part in enumerate(self.parts)}
        return super().inputs() | counted | parts

    def fit(self, run: Path) -> dict[str, Any]:
        given, valid = self.settings, self.store.splits["valid"]
        passages = self.store.labelled(given.sources.leak_filter)[:: given.stacking.passage_step]
        text = Questions.encode(passages).corpus
        indexes = [self.store.index(folder) for folder in self._corpora().values()]
        for index in indexes:
            index.preload()
        vectors = self.start(text.words, text.counts, given.network.vocabulary_size)
        perspectives = Perspectives(given.stacking, vectors, indexes, [part.evidence for part in self.parts])
        inputs, held_out = perspectives(passages), perspectives(valid)
        with self.devices.strategy.scope():
            model = Stack(perspectives, {name: inputs[name].shape[-1] for name in ("figures", "states")}, given.network)
        model.network.get_layer("contrast").adapt(inputs["figures"][inputs["words"] > 0])
        inputs["answers"] = np.array(answers(passages), np.int32)[:, None]

        def draw(rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
            chosen = rng.integers(len(inputs["answers"]), size=rows)
            return {name: values[chosen] for name, values in inputs.items()}

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            return cross_entropy(
                model.network({name: batch[name] for name in held_out}, training=True), batch["answers"]
            )

        task = Task(
            model.network,
            lambda rows, numbers: stream(draw, rows, given.schedule.seed, numbers),
            loss,
            given.stacking.weight_decay,
        )
        stepper = Stepper(task, given.schedule, self.devices)
        facts = self.train(model, stepper, run, answer=lambda: model.answer(held_out))
        return facts | {"minutes": facts["minutes"] + sum(part.minutes for part in self.parts)}

    def save(self, folder: Path) -> None:
        super().save(folder)
        storage.write_record(folder / WIDTHS, self.model.widths)
        for number, part in enumerate(self.parts):
            storage.share(part.model, folder / f"part-{number}")
        for number, index in enumerate(self.model.perspectives.indexes):
            storage.share(index.folder, folder / f"ngrams-{number}")

    def score(self, model: Path, passages: Sequence[Passage]) -> list[np.ndarray]:
        """The parts' evidence is kept in their runs, so they need not be run again."""
        stack = load(model, self.asked(), [part.evidence for part in self.parts])
        return stack.answer(stack.perspectives(passages))

    def _corpora(self) -> dict[str, Path]:
        sources = self.settings.sources
        counted = self.settings.stacking.counted
        return {name: self.store.corpus(name, sources.ngram_words, sources.leak_filter) for name in counted}
