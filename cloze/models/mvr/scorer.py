"""MVR: smooths, their canonical directions, and logistic regression from that state to the word."""

import math
from typing import Any

import keras
import tensorflow as tf

from cloze.models.interface import SavedModel
from cloze.models.mvr.layers import Smooths, State
from cloze.models.mvr.settings import MVRSettings
from cloze.models.word_prediction.predictor import WordPredictor
from cloze.text.vectors import Vectors
from cloze.training.weights import load_weights

_NOISE = 5  # negatives for each target, in weight


class MVR(WordPredictor):
    """`vectors` is the dictionary. With the paper's left-only state, an option shows in the words after it."""

    weights = (0.45, -0.15, 0.05, 0.65)  # scripts/fit_evidence_weights.py

    def __init__(self, settings: MVRSettings, vectors: Vectors) -> None:
        window = settings.prediction.window
        super().__init__(vectors, reach=window, near=min(window, 28))
        size, dimensions = vectors.matrix.shape
        sides = 1 if settings.sides == "left" else 2
        width = dimensions * len(settings.smoothing_rates)
        directions = min(settings.directions, width)
        self.smooths = Smooths(size, dimensions, settings.smoothing_rates, name="embedding")
        self.smooths.vectors.assign(vectors.matrix)
        self.state = State(width, directions, sides, name="state")
        self.regression = keras.layers.Embedding(size, sides * directions + 1, "zeros", name="regression")

        words = keras.Input((1,), dtype="int32")
        positions = keras.Input((1,), dtype="int32")
        self.network = keras.Model(
            [words, positions], [self.predicted(words, positions, False), self.regression(words)]
        )

    def predicted(self, words: Any, positions: Any, training: bool) -> Any:
        return self.state(self.smooths(words, positions))

    def output_vectors(self, words: Any) -> Any:
        return self.regression(words)

    def contrast(self, target_logits: tf.Tensor, negative_logits: tf.Tensor) -> tf.Tensor:
        """Logistic regression of the word against noise. Its logits need no normalising, so they can be added up."""
        noise = math.log(_NOISE)
        target_losses = tf.nn.softplus(noise - target_logits)
        negative_losses = tf.nn.softplus(negative_logits - noise)
        return target_losses + _NOISE * tf.reduce_mean(negative_losses, -1)


def load(saved: SavedModel[MVRSettings]) -> MVR:
    model = MVR(saved.settings, Vectors.load(saved.folder))
    load_weights(model.network, saved.folder)
    return model
