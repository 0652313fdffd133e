"""The two GRUs, working on each distinct word or option of a batch once."""

from typing import Any

import keras
import tensorflow as tf

from cloze.layers.encoders import CandidateEncoder, ContextEncoder
from cloze.layers.kernels.fusion import compiled
from cloze.layers.kernels.recurrence import recurrence
from cloze.text.corpus import BOUNDARY

_ROWS = 256  # XLA compiles a loop for each size of table, so sizes are rounded up to this


@keras.saving.register_keras_serializable("cloze")
class DistinctWords(keras.layers.Layer):
    def call(self, words: Any) -> tuple[Any, Any]:
        """(batch, window) -> the distinct words, (words,), and the index of each word in them."""
        distinct, index = tf.unique(tf.reshape(words, [-1]))
        padding = [[0, -tf.size(distinct) % _ROWS]]
        return tf.pad(distinct, padding, constant_values=BOUNDARY), tf.reshape(index, tf.shape(words))


@keras.saving.register_keras_serializable("cloze")
class DistinctOptions(keras.layers.Layer):
    def call(self, options: Any) -> tuple[Any, Any, Any]:
        """Takes options, (batch, blanks, options, words).

        Returns:
            The words of the distinct options: all their first words, then their second words, and so on.
            For each of those, which word of which distinct option it is: (words, 2).
            Which distinct option stands where: (batch, blanks, options).
        """
        distinct, index = tf.raw_ops.UniqueV2(x=tf.reshape(options, (-1, tf.shape(options)[-1])), axis=[0])
        by_step = tf.transpose(tf.ensure_shape(distinct, (None, None)))
        steps = tf.where((by_step != BOUNDARY) | (tf.range(tf.shape(by_step)[0]) == 0)[:, None])
        return tf.gather_nd(by_step, steps), tf.cast(steps, tf.int32), tf.reshape(index, tf.shape(options)[:-1])


@keras.saving.register_keras_serializable("cloze")
class TunedContextEncoder(ContextEncoder):
    """Its dropout draws a byte for each value, so the rate is rounded to a multiple of 1/256."""

    def call(self, vectors: Any, mask: Any, index: Any, training: bool = False) -> Any:  # type: ignore[override]
        """`vectors` are those of the distinct words, and `index` says which stands where."""
        index = tf.transpose(index)
        mask = tf.cast(tf.transpose(mask), tf.float32)[:, :, None]
        directions = []
        for gru in (self.bigru.forward_layer, self.bigru.backward_layer):
            cell = gru.cell  # Keras casts its weights to this layer's type as they are read
            table = tf.matmul(vectors, cell.kernel)
            weights = tf.convert_to_tensor(cell.recurrent_kernel), tf.cast(cell.bias, tf.float32)
            directions.append(recurrence(table, index, mask, *weights, backwards=gru.go_backwards, training=training))
        forward, backward = directions
        if not training or not self.rate:
            return _join(forward, backward, None, 0)
        steps, batch, units = forward.shape
        seed = self.dropout.seed_generator.next()
        words = tf.random.stateless_uniform(((batch * steps * units + 1) // 2,), seed, None, None, tf.uint32)
        noise = tf.reshape(tf.bitcast(words, tf.uint8), [-1])[: batch * steps * 2 * units]
        return _join(forward, backward, tf.reshape(noise, (batch, steps, 2 * units)), round(256 * self.rate))

    def compute_output_shape(self, vectors_shape: tuple, index_shape: tuple) -> tuple:  # type: ignore[override]
        return (*index_shape, 2 * self.units)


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


@keras.saving.register_keras_serializable("cloze")
class TunedCandidateEncoder(CandidateEncoder):
    """Most options are one word, so each later step takes only those that go on."""

    def call(self, vectors: Any, steps: Any, index: Any) -> Any:  # type: ignore[override]
        """Takes what DistinctOptions gives, with vectors in the place of words."""
        cell, options = self.gru.cell, tf.reduce_max(index) + 1
        first, later = tf.split(vectors, [options, -1])
        word_of, option_of = tf.unstack(steps[options:], 2, axis=1)

        def step(word: Any, states: Any) -> tuple[Any, Any]:
            going_on = tf.where(word_of == word)
            rows = tf.gather(option_of, going_on)
            advanced, _ = cell.call(tf.gather_nd(later, going_on), [tf.gather_nd(states, rows)])
            return word + 1, tf.tensor_scatter_nd_update(states, rows, advanced)

        states, _ = cell.call(first, [tf.zeros((1, self.units))])
        _, states = tf.while_loop(lambda word, _: word <= tf.reduce_max(word_of), step, (1, states))
        return tf.gather(states, index)

    def compute_output_shape(self, vectors_shape: tuple, index_shape: tuple) -> tuple:  # type: ignore[override]
        return (*index_shape, self.units)
