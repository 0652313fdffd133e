"""Trains Table 2's Language Model on random stretches of the filled-in training passages."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze.data.corpus import BOUNDARY, Corpus
from cloze.data.store import TRAINING_PASSAGES
from cloze.models.baselines.language_model import LanguageModel
from cloze.pipeline.stream import stream
from cloze.settings import flatten
from cloze.training.recipes.network import NetworkRecipe
from cloze.training.step import Batch, Stepper, Task


class Recipe(NetworkRecipe):
    def asked(self) -> dict[str, Any]:
        own = ("baseline_units", "baseline_layers", "trained_words", "embedding_dropout", "window")
        return self.settings.only("vectors", "vocabulary_size", "leak_filter", *own) | flatten(self.settings.schedule)

    def fit(self, run: Path) -> dict[str, Any]:
        given = self.settings
        text = Corpus.load(self.store.corpus(TRAINING_PASSAGES, 0, given.sources.leak_filter))
        vectors = self.start(text.words, text.counts, given.baseline.trained_words)
        with self.devices.strategy.scope():
            model = LanguageModel(given.baseline, vectors)
        tokens = model.rows(text.words)[text.tokens]

        def draw(rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
            places = rng.integers(len(tokens), size=(rows, 1)) + np.arange(given.network.window)
            return {"words": np.pad(tokens.take(places, mode="wrap"), ((0, 0), (1, 0)), constant_values=BOUNDARY)}

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            values = model.log_probabilities(batch["words"], batch["words"] != BOUNDARY, training=True)
            return -tf.reduce_mean(values), tf.cast(tf.size(values), tf.float32)

        task = Task(model.network, lambda rows, numbers: stream(draw, rows, given.schedule.seed, numbers), loss)
        return self.train(model, Stepper(task, given.schedule, self.devices), run)
