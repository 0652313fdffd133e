"""Trains MPNet; with background text, SemiMPNet."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze import storage
from cloze.models.mpnet.network import needs_counts
from cloze.models.mpnet.scorer import NGRAMS, MPNet
from cloze.models.mpnet.stream import Sampler, mpnet_stream
from cloze.settings import flatten
from cloze.text.batches import Batcher
from cloze.text.questions import Questions
from cloze.training.recipes.network import NetworkRecipe
from cloze.training.step import Batch, Stepper, Task, cross_entropy

_SHOWN_EXAMPLES = 12


class Recipe(NetworkRecipe):
    def asked(self) -> dict[str, Any]:
        given = self.settings
        unused = [] if needs_counts(given.network) else ["ngram_corpus", "ngram_words"]
        unused += [] if given.sources.background else ["background_words", "labelled_share", "gamma", "exploration"]
        values = flatten(given.sources, given.network, given.sampling, given.schedule, given.arithmetic)
        return {name: value for name, value in values.items() if name not in unused}

    def fit(self, run: Path) -> dict[str, Any]:
        model, stepper, texts = self.prepare()
        return self.train(model, stepper, run, texts)

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self.model.index:
            storage.share(self.model.index.folder, folder / NGRAMS)

    def prepare(self) -> tuple[MPNet, Stepper, dict[str, list[str]]]:
        """The untrained model, its optimizer and stream, and some constructed examples to show."""
        given = self.settings
        questions = Questions.encode(self.store.labelled(given.sources.leak_filter))
        sampler = Sampler(questions, self.background, given.sampling, given.network.window)
        vectors = self.start(sampler.words, sampler.word_counts, given.network.tuned_words)
        index = self.store.index(self.store.ngram_corpus(given.sources)) if needs_counts(given.network) else None
        with self.devices.strategy.scope():
            model = MPNet(given.network, self.arithmetic, vectors, index)
        batcher, texts = Batcher(sampler.words, questions.phrases, model.vocabulary, index), {}
        if sampler.constructs:
            examples = sampler.constructed(_SHOWN_EXAMPLES, np.random.default_rng(0))
            texts["constructed"] = [batcher.show(examples, row) for row in range(_SHOWN_EXAMPLES)]

        def batches(rows: int, numbers: range) -> tf.data.Dataset:
            return mpnet_stream(sampler, batcher, rows, given.schedule.seed, numbers)

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            logits = model.network({name: batch[name] for name in model.network.input}, training=True)
            return cross_entropy(logits, batch["answers"])

        return model, Stepper(Task(model.network, batches, loss), given.schedule, self.devices), texts
