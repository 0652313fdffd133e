"""Trains MPNet; with background text, SemiMPNet."""

import functools
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze import hardware
from cloze.data.corpus import Corpus
from cloze.data.store import describe_corpus, describe_vectors
from cloze.data.vectors import Vectors
from cloze.errors import ClozeError
from cloze.models.mpnet.network import needs_counts
from cloze.models.mpnet.scorer import MPNet
from cloze.ngrams.build import build_index
from cloze.ngrams.index import NgramIndex
from cloze.pipeline.batches import Batcher
from cloze.pipeline.questions import Questions
from cloze.pipeline.stream import Sampler, stream
from cloze.pipeline.vocabulary import initial_vectors
from cloze.reports.metrics import Marker, predictions
from cloze.settings import flatten
from cloze.training import loop
from cloze.training.recipes import BaseRecipe
from cloze.training.step import Batch, Stepper, Task, cross_entropy

_SHOWN_EXAMPLES = 12


class Recipe(BaseRecipe):
    distributed = True

    def asked(self) -> dict[str, Any]:
        given = self.settings
        unused = [] if needs_counts(given.network) else ["ngram_corpus", "ngram_words"]
        unused += [] if given.sources.background else ["background_words", "labelled_share", "gamma", "exploration"]
        values = flatten(given.sources, given.network, given.sampling, given.schedule, given.arithmetic)
        return {name: value for name, value in values.items() if name not in unused}

    def resolved(self) -> dict[str, Any]:
        if self.settings.schedule.batch_size % self.devices.replicas:
            raise ClozeError(f"--batch_size must be a multiple of the number of devices, {self.devices.replicas}")
        return self.asked() | flatten(hardware.resolve(self.settings.arithmetic)) | {"replicas": self.devices.replicas}

    def inputs(self) -> dict[str, Any]:
        about = {f"background {name}": describe_corpus(folder) for name, folder in self._background.items()}
        if self._vectors:
            about["vectors"] = describe_vectors(self._vectors)
        if needs_counts(self.settings.network):
            about["ngrams"] = describe_corpus(self.store.ngram_corpus(self.settings.sources))
        return about

    def fit(self, run: Path) -> dict[str, Any]:
        stepper, marker = self.stepper(), Marker(self.store.splits["valid"])
        texts = {"settings": "\n".join(f"    --{name}={_flag(value)}" for name, value in self.resolved().items())}
        if self.sampler.constructs:
            examples = self.sampler.constructed(_SHOWN_EXAMPLES, np.random.default_rng(0))
            texts["constructed"] = "\n".join(
                f"    {self.batcher.show(examples, row)}" for row in range(_SHOWN_EXAMPLES)
            )
        return loop.train(stepper, run, lambda: marker.summary(predictions(self.model.score(marker.passages))), texts)

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def stepper(self) -> Stepper:
        """Builds the stream, the model and its optimizer."""
        given = self.settings
        questions = Questions.encode(self.store.labelled(given.sources.leak_filter))
        background = [Corpus.load(folder) for folder in self._background.values()]
        sampler = self.sampler = Sampler(questions, background, given.sampling, given.network.window)
        pretrained = Vectors.load(self._vectors) if self._vectors else None
        seed = given.schedule.seed
        vectors = initial_vectors(sampler.words, sampler.word_counts, pretrained, given.network.tuned_words, seed)
        keras.utils.set_random_seed(seed)
        tf.config.experimental.enable_op_determinism()
        with self.devices.strategy.scope():
            model = self.model = MPNet(given.network, hardware.resolve(given.arithmetic), vectors, self._index())
        self.batcher = Batcher(sampler.words, questions.phrases, model.vocabulary, model.index)

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            logits = model.network({name: batch[name] for name in model.network.input}, training=True)
            return cross_entropy(logits, batch["answers"])

        return Stepper(Task(model.network, model.weights, self.batches, loss), given.schedule, self.devices)

    def batches(self, rows: int, numbers: range) -> tf.data.Dataset:
        return stream(self.sampler, self.batcher, rows, self.settings.schedule.seed, numbers)

    @functools.cached_property
    def _background(self) -> dict[str, Path]:
        given = self.settings.sources
        return {name: self.store.corpus(name, given.background_words, given.leak_filter) for name in given.background}

    @functools.cached_property
    def _vectors(self) -> Path | None:
        name = self.settings.sources.vectors
        return None if name == "random" else self.store.vectors(name, self.settings.network.vocabulary_size)

    def _index(self) -> NgramIndex | None:
        if not needs_counts(self.settings.network):
            return None
        corpus = self.store.ngram_corpus(self.settings.sources)
        make = lambda folder: build_index(Corpus.load(corpus), folder)  # noqa: E731
        return NgramIndex(self.store.cache.entry("index", describe_corpus(corpus), make, resumable=True))


def _flag(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
