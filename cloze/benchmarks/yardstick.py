"""The yardstick: the paper's network in stock Keras layers and float32, on random inputs that are already in memory.

It does no masking, sampling or n-gram look-ups, all of which the other side is timed with.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from cloze.models.mpnet.settings import Network
from cloze.ngrams.index import CONTEXTS

_WORDS = 40_000
_DIMENSIONS = 300
_OPTIONS = 4


class Yardstick:
    """`train` and `answer` each take one batch, and return its size."""

    def __init__(self, batch_size: int) -> None:
        paper = Network()
        rng = np.random.default_rng(0)
        self._batch_size = batch_size
        words = tf.constant(rng.zipf(1.2, (batch_size, paper.window)) % _WORDS, tf.int32)
        options = tf.constant(rng.zipf(1.2, (batch_size, _OPTIONS)) % _WORDS, tf.int32)
        self._inputs = [words, options, tf.random.uniform((batch_size, _OPTIONS, len(CONTEXTS)))]
        self._answers = tf.constant(rng.integers(_OPTIONS, size=batch_size))

        network = _build(paper)
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        network.compile(keras.optimizers.Adam(global_clipnorm=5), loss, jit_compile=False)
        network.train_on_batch(self._inputs, self._answers)  # builds the optimizer and the metrics
        self._train_step = tf.function(network.train_step)
        self._predict = tf.function(network)

    def train(self) -> float:
        self._train_step((self._inputs, self._answers))["loss"].numpy()
        return self._batch_size

    def answer(self) -> float:
        self._predict(self._inputs).numpy()
        return self._batch_size


def _build(paper: Network) -> keras.Model:
    words = keras.Input((paper.window,), dtype="int32")
    options = keras.Input((_OPTIONS,), dtype="int32")
    counts = keras.Input((_OPTIONS, len(CONTEXTS)))
    frozen_vectors = layers.Embedding(_WORDS, _DIMENSIONS, trainable=False)
    offsets = layers.Embedding(paper.tuned_words + 1, _DIMENSIONS)

    def embed(ids: Any) -> Any:
        return frozen_vectors(ids) + offsets(ops.minimum(ids, paper.tuned_words))

    # Input layer
    states = layers.Bidirectional(layers.GRU(paper.hidden_units, return_sequences=True))(embed(words))
    states = layers.Dropout(paper.dropout)(states)
    candidates = layers.GRU(paper.hidden_units)(ops.reshape(embed(options), (-1, 1, _DIMENSIONS)))
    candidates = ops.reshape(candidates, (-1, _OPTIONS, paper.hidden_units))

    # Perspectives
    features = states
    for rate in paper.dilation_rates:
        features = layers.Conv1D(paper.filters, paper.filter_width, padding="same", dilation_rate=rate)(features)
        features = ops.relu(layers.BatchNormalization()(features))
    matches = ops.einsum("bod,btd->bot", layers.Dense(states.shape[-1])(candidates), states)
    attended = ops.matmul(ops.softmax(matches), states)
    candidates = layers.Concatenate()([candidates, attended, counts])
    context = layers.Concatenate()([states[:, paper.window // 2], layers.GlobalMaxPooling1D()(features)])

    # Pointer
    width = candidates.shape[-1]
    candidate_gate = layers.Dense(width, use_bias=False)(candidates)
    context_gate = layers.Dense(width)(context)
    query = layers.Dense(width)(context)
    gated = candidates * ops.sigmoid(candidate_gate + ops.expand_dims(context_gate, 1))
    return keras.Model([words, options, counts], ops.einsum("bod,bd->bo", gated, query))
