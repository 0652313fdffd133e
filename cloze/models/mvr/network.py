"""MVR: smooths, their canonical directions, and logistic regression from that state to the word."""

import math
from typing import Any

import keras
import tensorflow as tf

from cloze.models.mvr.layers import Smooths, State
from cloze.models.mvr.settings import MVRSettings
from cloze.models.word_prediction.predictor import WordPredictor
from cloze.text.vectors import Vectors

_NOISE = 5  # negatives for each target, in weight


class MVR(WordPredictor):
    """`vectors` is the dictionary."""

    def __init__(self, settings: MVRSettings, vectors: Vectors) -> None:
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

    def read(self, words: tf.Tensor, positions: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """A logit is linear in the words around its target, so each pair of distinct words is worked out only once."""
        distinct_words, index = tf.unique(tf.reshape(words, [-1]))
        index = tf.reshape(index, tf.shape(words))
        target_index = tf.gather(index, positions, batch_dims=1)
        view_weights, biases = self.state.pull_back(self.regression(distinct_words))
        logits = self.smooths.products(view_weights, distinct_words, target_index, index, positions)
        return logits + tf.gather(biases, target_index), self.predicted(words, positions[:, :1], False)[:, 0]
