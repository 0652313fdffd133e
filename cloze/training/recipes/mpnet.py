"""Trains MPNet; with background text, SemiMPNet."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze import hardware, storage
from cloze.data.corpus import Corpus
from cloze.data.store import describe_corpus
from cloze.models.mpnet.network import needs_counts
from cloze.models.mpnet.scorer import NGRAMS, MPNet
from cloze.ngrams.build import build_index
from cloze.ngrams.index import NgramIndex
from cloze.pipeline.batches import Batcher
from cloze.pipeline.questions import Questions
from cloze.pipeline.stream import Sampler, mpnet_stream
from cloze.settings import flatten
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

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | flatten(hardware.resolve(self.settings.arithmetic))

    def inputs(self) -> dict[str, Any]:
        sources = self.settings.sources
        corpora = {f"background {name}": folder for name, folder in self.store.background(sources).items()}
        if needs_counts(self.settings.network):
            corpora["ngrams"] = self.store.ngram_corpus(sources)
        return super().inputs() | {name: describe_corpus(folder) for name, folder in corpora.items()}

    def texts(self) -> dict[str, list[str]]:
        if not self.sampler.constructs:
            return super().texts()
        examples = self.sampler.constructed(_SHOWN_EXAMPLES, np.random.default_rng(0))
        return super().texts() | {"constructed": [self.batcher.show(examples, row) for row in range(_SHOWN_EXAMPLES)]}

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self.model.index:
            storage.share(self.model.index.folder, folder / NGRAMS)

    def stepper(self) -> Stepper:
        given = self.settings
        questions = Questions.encode(self.store.labelled(given.sources.leak_filter))
        background = [Corpus.load(folder) for folder in self.store.background(given.sources).values()]
        self.sampler = Sampler(questions, background, given.sampling, given.network.window)
        vectors = self.start(self.sampler.words, self.sampler.word_counts, given.network.tuned_words)
        with self.devices.strategy.scope():
            model = self.model = MPNet(given.network, hardware.resolve(given.arithmetic), vectors, self._index())
        self.batcher = Batcher(self.sampler.words, questions.phrases, model.vocabulary, model.index)

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            logits = model.network({name: batch[name] for name in model.network.input}, training=True)
            return cross_entropy(logits, batch["answers"])

        return Stepper(Task(model.network, self.batches, loss), given.schedule, self.devices)

    def batches(self, rows: int, numbers: range) -> tf.data.Dataset:
        return mpnet_stream(self.sampler, self.batcher, rows, self.settings.schedule.seed, numbers)

    def _index(self) -> NgramIndex | None:
        if not needs_counts(self.settings.network):
            return None
        corpus = self.store.ngram_corpus(self.settings.sources)

        def make(folder: Path) -> None:
            build_index(Corpus.load(corpus), folder)

        return NgramIndex(self.store.cache.entry("index", describe_corpus(corpus), make, resumable=True))
