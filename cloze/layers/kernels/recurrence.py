"""One direction of a GRU as a compiled loop with its own gradient.

The equations are Keras' and cuDNN's (reset_after): with x the projected input and p = h U + b, split in three,

    z = sigmoid(x_z + p_z)    r = sigmoid(x_r + p_r)    c = tanh(x_c + r p_c)    h' = z h + (1 - z) c

The loops do only what must go step by step. U's gradient is one large product after the backward loop. The state is
always float32; everything else has the type of the weights.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from keras import ops

from cloze.layers.kernels.fusion import compiled


def recurrence(table: Any, index: Any, mask: Any, kernel: Any, bias: Any, *, backwards: bool, training: bool) -> Any:
    """The states, (window, batch, units), zero at the padding.

    Args:
        table: the projected vector of each distinct word, (words, 3 * units).
        index: rows of `table`, (window, batch).
        mask: float32, (window, batch, 1); 0 at the padding, which must be on the right.
        kernel: U, (units, 3 * units).
        bias: the input's bias, then b; float32, (2, 3 * units).
        backwards: whether to read from the right.
        training: whether a gradient will be asked for.
    """
    if not training:
        return _forward(table, index, mask, kernel, bias, backwards, False)[0]

    @tf.custom_gradient
    def run(table: Any, kernel: Any, bias: Any) -> tuple[Any, Callable[..., Any]]:
        table, kernel, bias = map(tf.stop_gradient, (table, kernel, bias))  # or an eager tape would trace the loop
        states, *saved = _forward(table, index, mask, kernel, bias, backwards, True)

        def gradient(upstream: Any) -> tuple[Any, Any, Any]:
            d_table, d_products, d_bias = _backward(upstream, table, index, mask, kernel, saved, backwards)
            previous_states = tf.reshape(saved[0], (-1, kernel.shape[0]))
            d_products = tf.reshape(d_products, (-1, kernel.shape[1]))
            return d_table, tf.matmul(previous_states, d_products, transpose_a=True), d_bias

        return states, gradient

    return run(table, kernel, bias)


def _float32(value: Any) -> Any:
    return tf.cast(value, tf.float32)


def _scan(step: Callable[..., Any], carry: Any, shapes: list[tuple], dtype: Any, steps: int, backwards: bool) -> Any:
    """Calls step(time, carry) -> (carry, outputs) at each time, and returns the last carry and the stacked outputs."""

    def body(count: Any, carry: Any, arrays: list[tf.TensorArray]) -> Any:
        time = steps - 1 - count if backwards else count
        carry, outputs = step(time, carry)
        written = [array.write(time, tf.cast(output, dtype)) for array, output in zip(arrays, outputs, strict=True)]
        return count + 1, carry, written

    arrays = [tf.TensorArray(dtype, steps, element_shape=shape) for shape in shapes]
    _, carry, arrays = tf.while_loop(lambda count, *_: count < steps, body, (0, carry, arrays))
    return carry, [array.stack() for array in arrays]


@compiled
def _forward(table: Any, index: Any, mask: Any, kernel: Any, bias: Any, backwards: bool, training: bool) -> list[Any]:
    steps, batch = ops.shape(index)
    units = kernel.shape[0]

    def step(time: Any, state: Any) -> Any:
        x = _float32(tf.gather(table, index[time])) + bias[0]
        p = _float32(tf.matmul(tf.cast(state, kernel.dtype), kernel)) + bias[1]
        x_z, x_r, x_c = tf.split(x, 3, axis=1)
        p_z, p_r, p_c = tf.split(p, 3, axis=1)
        z = tf.sigmoid(x_z + p_z)
        r = tf.sigmoid(x_r + p_r)
        c = tf.tanh(x_c + r * p_c)
        new = (c + z * (state - c)) * mask[time]
        return new, [new, state, z, r, c, p_c] if training else [new]

    shapes = [(index.shape[1], units)] * (6 if training else 1)
    return _scan(step, tf.zeros((batch, units)), shapes, kernel.dtype, steps, backwards)[1]


@compiled
def _backward(upstream: Any, table: Any, index: Any, mask: Any, kernel: Any, saved: Any, backwards: bool) -> Any:
    steps, batch = ops.shape(index)
    units = kernel.shape[0]
    transposed = tf.transpose(kernel)

    def step(time: Any, carry: Any) -> Any:
        d_state, d_table = carry
        previous, z, r, c, p_c = (_float32(value[time]) for value in saved)
        d_new = (d_state + _float32(upstream[time])) * mask[time]
        d_c = d_new * (1 - z) * (1 - c * c)
        d_z = d_new * (previous - c) * z * (1 - z)
        d_r = d_c * p_c * r * (1 - r)
        d_products = tf.concat([d_z, d_r, d_c * r], 1)
        d_table = tf.tensor_scatter_nd_add(d_table, index[time][:, None], tf.concat([d_z, d_r, d_c], 1))
        d_state = d_new * z + _float32(tf.matmul(tf.cast(d_products, kernel.dtype), transposed))
        return (d_state, d_table), [d_products]

    zeros = (tf.zeros((batch, units)), tf.zeros(tf.shape(table)))
    (_, d_table), (d_products,) = _scan(step, zeros, [(index.shape[1], 3 * units)], kernel.dtype, steps, not backwards)
    d_bias = tf.stack([tf.reduce_sum(d_table, 0), tf.reduce_sum(_float32(d_products), (0, 1))])  # bfloat16 sums stall
    return tf.cast(d_table, table.dtype), d_products, d_bias
