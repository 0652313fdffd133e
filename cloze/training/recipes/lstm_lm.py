"""Trains Table 2's Language Model on random stretches of the filled-in training passages."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze.data.store import TRAINING_PASSAGES
from cloze.layers.softmax import sampled_log_probabilities
from cloze.models.baselines.language_model import LanguageModel
from cloze.models.mpnet.stream import stream
from cloze.settings import flatten
from cloze.text.corpus import BLANK, BOUNDARY, Corpus
from cloze.training.recipes.network import NetworkRecipe
from cloze.training.step import Batch, Stepper, Task


class Recipe(NetworkRecipe):
    def asked(self) -> dict[str, Any]:
        given, own = self.settings, ("baseline_units", "baseline_layers", "trained_words", "embedding_dropout")
        shared = given.only("vectors", "vocabulary_size", "leak_filter", "window", "negatives", "hidden_share")
        return shared | given.only(*own) | flatten(given.schedule, given.arithmetic)

    def fit(self, run: Path) -> dict[str, Any]:
        given = self.settings
        text = Corpus.load(self.store.corpus(TRAINING_PASSAGES, 0, given.sources.leak_filter))
        vectors = self.start(text.words, text.counts, given.baseline.trained_words)
        with self.devices.strategy.scope():
            model = LanguageModel(given.baseline, self.arithmetic, vectors)
        tokens, table = model.vocabulary.rows(text.words)[text.tokens], model.embed.tuned_vectors

        def draw(rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
            places = rng.integers(len(tokens), size=(rows, 1)) + np.arange(given.network.window)
            targets = tokens.take(places, mode="wrap")
            words = np.where(rng.random(targets.shape) < given.prediction.hidden_share, BLANK, targets)
            words = np.pad(words[:, :-1], ((0, 0), (1, 0)), constant_values=BOUNDARY)
            return {"words": words, "targets": targets, "offsets": rng.random(rows, np.float32)}

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            predicted = tf.reshape(model.network(batch["words"], training=True), (-1, table.shape[1]))
            targets, samples = tf.reshape(batch["targets"], [-1]), given.prediction.negatives
            values = sampled_log_probabilities(predicted, table, targets, samples, batch["offsets"][0])
            return -tf.reduce_mean(values), tf.cast(tf.size(values), tf.float32)

        task = Task(model.network, lambda rows, numbers: stream(draw, rows, given.schedule.seed, numbers), loss)
        return self.train(model, Stepper(task, given.schedule, self.devices), run)
