"""Trains the Language Model on random stretches of the filled-in training passages."""

import functools
from typing import Any

import numpy as np
import tensorflow as tf

from cloze.layers.softmax import sampled_log_probabilities
from cloze.models import fitting
from cloze.models.baselines.language_model.scorer import LanguageModel
from cloze.models.baselines.language_model.settings import LanguageModelSettings
from cloze.models.interface import Job
from cloze.text.corpus import BLANK, BOUNDARY, Corpus
from cloze.training.step import Batch, Loss, Task
from cloze.training.stream import stream


def train(job: Job[LanguageModelSettings]) -> dict[str, Any]:
    settings = job.settings
    seed = settings.schedule.seed
    text = Corpus.load(settings.inputs()["questions"].folder(job.store))
    trained_words = settings.sizes.trained_words
    vectors = fitting.starting_vectors(settings.start, job.store, text.words, text.counts, trained_words, seed)
    fitting.seed_everything(seed)
    with job.devices.strategy.scope():
        model = LanguageModel(settings, settings.hardware.choose(), vectors)
    tokens = model.vocabulary.rows(text.words)[text.tokens]
    table = model.embed.tuned_vectors

    def draw(batch_size: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        places = rng.integers(len(tokens), size=(batch_size, 1)) + np.arange(settings.window)
        targets = tokens.take(places, mode="wrap")
        is_hidden = rng.random(targets.shape) < settings.hidden_share
        words = np.where(is_hidden, BLANK, targets)
        words = np.pad(words[:, :-1], ((0, 0), (1, 0)), constant_values=BOUNDARY)
        return {"words": words, "targets": targets, "offsets": rng.random(batch_size, np.float32)}

    def loss(batch: Batch) -> Loss:
        predicted = tf.reshape(model.network(batch["words"], training=True), (-1, table.shape[1]))
        targets = tf.reshape(batch["targets"], [-1])
        values = sampled_log_probabilities(predicted, table, targets, settings.sizes.negatives, batch["offsets"][0])
        return Loss(-tf.reduce_mean(values), tf.cast(tf.size(values), tf.float32))

    return fitting.fit(job, Task(model.network, functools.partial(stream, draw, seed), loss), model, vectors)
