"""The two GRUs, working on each distinct word or option of a batch once."""

from typing import Any

import keras
import tensorflow as tf

from cloze.data.corpus import BOUNDARY
from cloze.layers.encoders import CandidateEncoder, ContextEncoder
from cloze.layers.tuned.fusion import compiled
from cloze.layers.tuned.recurrence import recurrence

_ROWS = 256  # XLA compiles a loop for each size of table, so sizes are rounded up to this


class DistinctWords(keras.layers.Layer):
    def call(self, words: Any) -> tuple[Any, Any]:
        """(batch, window) -> the distinct words, (words,), and the index of each word in them."""
        distinct, index = tf.unique(tf.reshape(words, [-1]))
        padding = [[0, -tf.size(distinct) % _ROWS]]
        return tf.pad(distinct, padding, constant_values=BOUNDARY), tf.reshape(index, tf.shape(words))


class DistinctOptions(keras.layers.Layer):
    def call(self, options: Any) -> tuple[Any, Any]:
        """(batch, blanks, options, words) -> the distinct options, (options, words), and the index of each in them."""
        distinct, index = tf.raw_ops.UniqueV2(x=tf.reshape(options, (-1, tf.shape(options)[-1])), axis=[0])
        return tf.ensure_shape(distinct, (None, None)), tf.reshape(index, tf.shape(options)[:-1])


class TunedContextEncoder(ContextEncoder):
    """Its dropout draws a byte for each value, so the rate is rounded to a multiple of 1/256."""

    def call(self, vectors: Any, real: Any, index: Any, training: bool = False) -> Any:  # type: ignore[override]
        """`vectors` are those of the distinct words, and `index` says which stands where."""
        index, mask = tf.transpose(index), tf.cast(tf.transpose(real), tf.float32)[:, :, None]
        directions = []
        for gru in (self.bigru.forward_layer, self.bigru.backward_layer):
            cell = gru.cell  # Keras casts its weights to this layer's type as they are read
            table = tf.nn.bias_add(tf.matmul(vectors, cell.kernel), cell.bias[0])
            weights = (cell.recurrent_kernel.value, tf.cast(cell.bias[1], tf.float32))
            directions.append(recurrence(table, index, mask, *weights, backwards=gru.go_backwards, training=training))
        if not training or not self.rate:
            return _join(*directions, None, 0)
        steps, batch, units = directions[0].shape
        seed = self.dropout.seed_generator.next()
        words = tf.random.stateless_uniform(((batch * steps * units + 1) // 2,), seed, None, None, tf.uint32)
        noise = tf.reshape(tf.bitcast(words, tf.uint8), [-1])[: batch * steps * 2 * units]
        return _join(*directions, tf.reshape(noise, (batch, steps, 2 * units)), round(256 * self.rate))


def _join(forward: Any, backward: Any, noise: Any, threshold: int) -> Any:
    @tf.custom_gradient
    def run(forward: Any, backward: Any) -> Any:
        return _joined(forward, backward, noise, threshold), lambda upstream: _parted(upstream, noise, threshold)

    return run(forward, backward)


def _drop(values: Any, noise: Any, threshold: int) -> Any:
    return values if noise is None else tf.where(noise >= threshold, values * (256 / (256 - threshold)), 0)


@compiled
def _joined(forward: Any, backward: Any, noise: Any, threshold: int) -> Any:
    return _drop(tf.transpose(tf.concat([forward, backward], 2), (1, 0, 2)), noise, threshold)


@compiled
def _parted(upstream: Any, noise: Any, threshold: int) -> Any:
    return tf.split(tf.transpose(_drop(upstream, noise, threshold), (1, 0, 2)), 2, 2)


class TunedCandidateEncoder(CandidateEncoder):
    """Most options are one word, so each later step takes only those that go on."""

    def call(self, vectors: Any, real: Any, index: Any) -> Any:  # type: ignore[override]
        """`vectors` and `real` are those of the distinct options, and `index` says which stands where."""
        cell = self.gru.cell

        def step(word: Any, states: Any) -> tuple[Any, Any]:
            rows = tf.where(real[:, word])
            advanced, _ = cell.call(tf.gather_nd(vectors[:, word], rows), [tf.gather_nd(states, rows)])
            return word + 1, tf.tensor_scatter_nd_update(states, rows, advanced)

        first, _ = cell.call(vectors[:, 0], [tf.zeros((1, self.units))])
        _, states = tf.while_loop(lambda word, _: word < tf.shape(real)[1], step, (1, first))
        return tf.gather(states, index)

    def compute_output_shape(self, vectors_shape: tuple, index_shape: tuple) -> tuple:
        return (*index_shape, self.units)
