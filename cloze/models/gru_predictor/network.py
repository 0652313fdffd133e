"""A two-sided GRU that predicts each word from the states on either side of it."""

from typing import Any

import keras
import tensorflow as tf
from keras import ops

from cloze.layers import WordEmbedding
from cloze.layers.encoders import NeighbouringStates
from cloze.layers.kernels.stock import Kernels
from cloze.layers.softmax import sampled_cross_entropy
from cloze.models.gru_predictor.settings import GruSettings
from cloze.models.word_prediction.predictor import WordPredictor
from cloze.text.vectors import Vectors


class GruPredictor(WordPredictor):
    """A gated layer mixes the two states. The output vectors are the input ones, with a bias."""

    def __init__(self, settings: GruSettings, kernels: Kernels, vectors: Vectors) -> None:
        size, dimensions = vectors.matrix.shape
        dtype = kernels.policy
        self._embed = WordEmbedding.from_vectors(vectors.matrix, settings.tuned_words)
        self._bias = keras.layers.Embedding(size, 1, "zeros", name="bias")

        words = keras.Input((None,), dtype="int32")
        positions = keras.Input((None,), dtype="int32")
        states = kernels.encode_context(self._embed, words, settings.hidden_units, settings.dropout)
        neighbours = NeighbouringStates(dtype=dtype)(states, positions)
        small = keras.initializers.VarianceScaling(0.02)
        gate = keras.layers.Dense(2 * settings.hidden_units, "silu", dtype=dtype, name="gate")(neighbours)
        value = keras.layers.Dense(2 * settings.hidden_units, dtype=dtype, name="value")(neighbours)
        gated = keras.layers.Multiply(dtype=dtype)([gate, value])
        mixed = keras.layers.Concatenate(dtype=dtype)([neighbours, gated])
        predicted = keras.layers.Dense(dimensions, kernel_initializer=small, dtype=dtype, name="output")(mixed)
        self.network = keras.Model([words, positions], [predicted, self._bias(words)])

    def predicted(self, words: Any, positions: Any, training: bool) -> Any:
        predicted, _ = self.network([words, positions], training=training)
        return ops.concatenate([predicted, ops.ones_like(predicted[..., :1])], axis=-1)

    def output_vectors(self, words: Any) -> Any:
        return ops.concatenate([self._embed(words), self._bias(words)], axis=-1)

    def contrast(self, target_logits: tf.Tensor, negative_logits: tf.Tensor) -> tf.Tensor:
        return sampled_cross_entropy(target_logits, negative_logits)
