"""The yardstick: the paper's network in stock Keras layers and float32, on random inputs that are already in memory.

It does no masking, sampling or n-gram look-ups, all of which the other side is timed with.
"""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from cloze.models.mpnet.settings import Network
from cloze.ngrams.index import CONTEXTS

_WORDS, _DIMENSIONS, _OPTIONS = 40_000, 300, 4


def _build(paper: Network) -> keras.Model:
    words = keras.Input((paper.window,), dtype="int32")
    options, counts = keras.Input((_OPTIONS,), dtype="int32"), keras.Input((_OPTIONS, len(CONTEXTS)))
    fixed, offsets = layers.Embedding(_WORDS, _DIMENSIONS, trainable=False), layers.Embedding(1001, _DIMENSIONS)
    word_vectors, option_vectors = (fixed(ids) + offsets(ops.minimum(ids, 1000)) for ids in (words, options))

    bigru = layers.Bidirectional(layers.GRU(paper.hidden_units, return_sequences=True))
    convolved = states = layers.Dropout(paper.dropout)(bigru(word_vectors))
    candidates = layers.GRU(paper.hidden_units)(ops.reshape(option_vectors, (-1, 1, _DIMENSIONS)))
    candidates = ops.reshape(candidates, (-1, _OPTIONS, paper.hidden_units))
    for rate in paper.dilation_rates:
        convolution = layers.Conv1D(paper.filters, paper.filter_width, padding="same", dilation_rate=rate)
        convolved = ops.relu(layers.BatchNormalization()(convolution(convolved)))
    matches = ops.einsum("bod,btd->bot", layers.Dense(states.shape[-1])(candidates), states)
    candidates = layers.Concatenate()([candidates, ops.matmul(ops.softmax(matches), states), counts])
    context = layers.Concatenate()([states[:, paper.window // 2], layers.GlobalMaxPooling1D()(convolved)])

    own_gate = layers.Dense(candidates.shape[-1], use_bias=False)(candidates)
    context_gate, query = (layers.Dense(candidates.shape[-1])(context) for _ in range(2))
    gated = candidates * ops.sigmoid(own_gate + ops.expand_dims(context_gate, 1))
    return keras.Model([words, options, counts], ops.einsum("bod,bd->bo", gated, query))


def works(batch: int) -> tuple[Callable[[], float], Callable[[], float]]:
    """Two calls, which train on one batch and answer one batch. Each returns the batch's size."""
    paper, rng = Network(), np.random.default_rng(0)
    ids = [tf.constant(rng.zipf(1.2, (batch, size)) % _WORDS, tf.int32) for size in (paper.window, _OPTIONS)]
    inputs = [*ids, tf.random.uniform((batch, _OPTIONS, len(CONTEXTS)))]
    answers, network = tf.constant(rng.integers(_OPTIONS, size=batch)), _build(paper)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    network.compile(keras.optimizers.Adam(global_clipnorm=5), loss, jit_compile=False)
    network.train_on_batch(inputs, answers)  # builds the optimizer and the metrics

    def counted(step: Callable[..., object], *arguments: object) -> Callable[[], float]:
        traced = tf.function(step)
        return lambda: (tf.nest.flatten(traced(*arguments))[0].numpy(), batch)[1]

    return counted(network.train_step, (inputs, answers)), counted(network, inputs)
