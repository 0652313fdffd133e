"""The two GRUs, working on each distinct word or option of a batch once."""

import math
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
        flat_options = tf.reshape(options, (-1, tf.shape(options)[-1]))
        distinct, index = tf.raw_ops.UniqueV2(x=flat_options, axis=[0])
        words_by_step = tf.transpose(tf.ensure_shape(distinct, (None, None)))
        is_first_step = tf.range(tf.shape(words_by_step)[0]) == 0
        steps = tf.where((words_by_step != BOUNDARY) | is_first_step[:, None])
        words = tf.gather_nd(words_by_step, steps)
        return words, tf.cast(steps, tf.int32), tf.reshape(index, tf.shape(options)[:-1])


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
            kernel = tf.convert_to_tensor(cell.recurrent_kernel)
            bias = tf.cast(cell.bias, tf.float32)
            states = recurrence(table, index, mask, kernel, bias, backwards=gru.go_backwards, training=training)
            directions.append(states)
        forward, backward = directions
        if not training or not self.rate:
            return _join(forward, backward, None, 0)
        steps, batch, units = forward.shape
        noise = _random_bytes((batch, steps, 2 * units), self.dropout.seed_generator.next())
        return _join(forward, backward, noise, round(256 * self.rate))

    def compute_output_shape(self, vectors_shape: tuple, index_shape: tuple) -> tuple:  # type: ignore[override]
        return (*index_shape, 2 * self.units)


def _random_bytes(shape: tuple[int, ...], seed: Any) -> Any:
    size = math.prod(shape)
    integers = tf.random.stateless_uniform((math.ceil(size / 4),), seed, None, None, tf.uint32)
    flat_bytes = tf.reshape(tf.bitcast(integers, tf.uint8), [-1])
    return tf.reshape(flat_bytes[:size], shape)


def _join(forward: Any, backward: Any, noise: Any, threshold: int) -> Any:
    """Both directions as (batch, window, 2 * units), without the values whose `noise` is under the threshold."""

    @tf.custom_gradient
    def run(forward: Any, backward: Any) -> Any:
        return _joined(forward, backward, noise, threshold), lambda upstream: _parted(upstream, noise, threshold)

    return run(forward, backward)


def _drop(values: Any, noise: Any, threshold: int) -> Any:
    if noise is None:
        return values
    return tf.where(noise >= threshold, values * (256 / (256 - threshold)), 0)


@compiled
def _joined(forward: Any, backward: Any, noise: Any, threshold: int) -> Any:
    by_time = tf.concat([forward, backward], 2)
    return _drop(tf.transpose(by_time, (1, 0, 2)), noise, threshold)


@compiled
def _parted(upstream: Any, noise: Any, threshold: int) -> Any:
    by_time = tf.transpose(_drop(upstream, noise, threshold), (1, 0, 2))
    return tf.split(by_time, 2, axis=2)


@keras.saving.register_keras_serializable("cloze")
class TunedCandidateEncoder(CandidateEncoder):
    """Most options are one word, so each later step takes only those that go on."""

    def call(self, vectors: Any, steps: Any, index: Any) -> Any:  # type: ignore[override]
        """Takes what DistinctOptions gives, with vectors in the place of words."""
        cell = self.gru.cell
        option_count = tf.reduce_max(index) + 1
        first_words, later_words = tf.split(vectors, [option_count, -1])
        word_of, option_of = tf.unstack(steps[option_count:], 2, axis=1)

        def step(word: Any, states: Any) -> tuple[Any, Any]:
            going_on = tf.where(word_of == word)
            rows = tf.gather(option_of, going_on)
            advanced, _ = cell.call(tf.gather_nd(later_words, going_on), [tf.gather_nd(states, rows)])
            return word + 1, tf.tensor_scatter_nd_update(states, rows, advanced)

        states, _ = cell.call(first_words, [tf.zeros((1, self.units))])
        _, states = tf.while_loop(lambda word, _: word <= tf.reduce_max(word_of), step, (1, states))
        return tf.gather(states, index)

    def compute_output_shape(self, vectors_shape: tuple, index_shape: tuple) -> tuple:  # type: ignore[override]
        return (*index_shape, self.units)
