"""A two-sided GRU that predicts each word from the states on either side of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from keras import ops

from cloze import hardware
from cloze.layers.embedding import WordEmbedding
from cloze.layers.encoders import Beside, encode_context
from cloze.layers.softmax import sampled_cross_entropy
from cloze.models.word_prediction.predictor import WordPredictor
from cloze.settings import Arithmetic, Network
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import SPECIAL_WORDS
from cloze.training.weights import load_weights


class GruPredictor(WordPredictor):
    """A gated layer mixes the two states. The output vectors are the input ones, with a bias."""

    weights = (0.6, 0.05, 0.05, 0.1)

    def __init__(self, settings: Network, arithmetic: Arithmetic, vectors: Vectors) -> None:
        super().__init__(vectors, reach=24, near=4)
        (size, width), dtype = vectors.matrix.shape, arithmetic.policy
        self._embed = WordEmbedding(size, width, len(SPECIAL_WORDS) + settings.tuned_words, name="embedding")
        self._bias = keras.layers.Embedding(size, 1, "zeros", name="bias")
        words, positions = (keras.Input((None,), dtype="int32") for _ in range(2))
        states = encode_context(self._embed, words, settings.hidden_units, settings.dropout, arithmetic)
        beside, small = Beside(dtype=dtype)(states, positions), keras.initializers.VarianceScaling(0.02)
        gate, value = (
            keras.layers.Dense(2 * settings.hidden_units, activation, dtype=dtype, name=name)(beside)
            for name, activation in (("gate", "silu"), ("value", None))
        )
        mixed = keras.layers.Concatenate(dtype=dtype)([beside, keras.layers.Multiply(dtype=dtype)([gate, value])])
        predicted = keras.layers.Dense(width, kernel_initializer=small, dtype=dtype, name="output")(mixed)
        self.network = keras.Model([words, positions], [predicted, self._bias(words)])
        self._embed.assign(vectors.matrix)

    def predicted(self, words: Any, positions: Any, training: bool) -> Any:
        predicted, _ = self.network([words, positions], training=training)
        return ops.concatenate([predicted, ops.ones_like(predicted[..., :1])], axis=-1)

    def output_vectors(self, words: Any) -> Any:
        return ops.concatenate([self._embed(words), self._bias(words)], axis=-1)

    def contrast(self, own: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
        return sampled_cross_entropy(own, others)


def load(folder: Path, settings: Mapping[str, Any]) -> GruPredictor:
    model = GruPredictor(Network.pick(settings), hardware.for_saved(settings), Vectors.load(folder))
    load_weights(model.network, folder)
    return model
