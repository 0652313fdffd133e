"""Trains MPNet; with background text, SemiMPNet."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from cloze.data.store import Store
from cloze.layers.kernels.stock import Kernels
from cloze.models import fitting
from cloze.models.inference.export import export
from cloze.models.interface import Job
from cloze.models.mpnet.batches import CountingBatcher
from cloze.models.mpnet.sampler import Sampler
from cloze.models.mpnet.scorer import NGRAMS, MPNet
from cloze.models.mpnet.settings import MPNetSettings
from cloze.models.mpnet.traced import trace
from cloze.text.batches import Examples
from cloze.training.step import Batch, Loss, Task, cross_entropy
from cloze.training.stream import stream

_SHOWN_EXAMPLES = 12


def train(job: Job[MPNetSettings]) -> dict[str, Any]:
    trainee = Trainee(job.settings, job.store, job.devices.strategy)
    facts = fitting.fit(job, trainee.task, trainee.model, trainee.model.vectors, trainee.some_examples())
    if trainee.model.index:
        job.share(trainee.model.index.folder, NGRAMS)
    if job.devices.is_chief and not job.settings.import_paths():  # a user's own code may change, so it is always run
        export(trace(job.settings.network, trainee.model.vectors, Kernels()), job.model)
    return facts


class Trainee:
    """An untrained MPNet, with its stream of examples and its loss."""

    def __init__(self, settings: MPNetSettings, store: Store, strategy: tf.distribute.Strategy) -> None:
        self._seed = settings.schedule.seed
        self._mixed_batches = settings.sampling.labelled_after * strategy.num_replicas_in_sync
        self._sampler = Sampler.from_settings(settings, store)
        words = self._sampler.words
        vectors = fitting.starting_vectors(
            settings.start, store, words, self._sampler.word_counts, settings.network.tuned_words, self._seed
        )
        ngram_corpus = settings.inputs().get("ngrams")
        index = store.index(ngram_corpus.folder(store)) if ngram_corpus else None
        fitting.seed_everything(self._seed)
        with strategy.scope():
            traced = trace(settings.network, vectors, settings.hardware.choose())
        self.model = MPNet(settings.network, traced, vectors, index)
        self._batcher = CountingBatcher(words, self._sampler.questions.phrases, self.model.vocabulary, index)
        self.task = Task(self.model.network, self.batches, self.loss)

    def batches(self, batch_size: int, numbers: range) -> tf.data.Dataset:
        """The network's inputs and their "answers"."""
        if self.model.index:
            self.model.index.preload()
        if not self._mixed_batches:
            return self._stream(self._sampler.draw, batch_size, numbers)
        earlier = range(numbers.start, min(numbers.stop, self._mixed_batches), numbers.step)
        mixed = self._stream(self._sampler.draw, batch_size, earlier)
        return mixed.concatenate(self._stream(self._sampler.labelled, batch_size, numbers[len(earlier) :]))

    def loss(self, batch: Batch) -> Loss:
        network = self.model.network
        logits = network({name: batch[name] for name in network.input}, training=True)
        return cross_entropy(logits, batch["answers"])

    def some_examples(self) -> list[str]:
        """Constructed ones, for people to read."""
        if not self._sampler.constructs:
            return []
        examples = self._sampler.constructed(_SHOWN_EXAMPLES, np.random.default_rng(0))
        return [self._batcher.show(examples, row) for row in range(_SHOWN_EXAMPLES)]

    def _stream(
        self, sample: Callable[[int, np.random.Generator], Examples], batch_size: int, numbers: range
    ) -> tf.data.Dataset:
        def draw(size: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
            examples = sample(size, rng)
            return self._batcher.inputs(examples) | {"answers": examples.answers}

        return stream(draw, self._seed, batch_size, numbers, varying_axes={"options": [3]})
