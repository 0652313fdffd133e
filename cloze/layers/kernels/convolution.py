"""The dilated convolutions, with batch norm, ReLU and masking as one pass over the data."""

from typing import Any

import tensorflow as tf

from cloze.layers.kernels.fusion import compiled, fused
from cloze.layers.perspectives.dilated_convolution import DilatedConvolution


@compiled
def _activate(inputs: tf.Tensor, mask: tf.Tensor, scale: tf.Tensor, shift: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.nn.relu(tf.cast(inputs, tf.float32) * scale + shift) * mask, inputs.dtype)


@fused
def _normalise(inputs: tf.Tensor, mask: tf.Tensor, gamma: tf.Tensor, beta: tf.Tensor, epsilon: tf.Tensor) -> Any:
    mask = tf.stop_gradient(mask)
    values, size = tf.cast(inputs, tf.float32) * mask, tf.reduce_sum(mask)
    mean = tf.reduce_sum(values, (0, 1, 2)) / size
    variance = tf.maximum(tf.reduce_sum(values * values, (0, 1, 2)) / size - mean * mean, 0)
    scale = gamma * tf.math.rsqrt(variance + epsilon)
    return _activate.python_function(inputs, mask, scale, beta - mean * scale), mean, variance


@fused
def _maximum(features: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(features, (1, 2))


def _convolve(inputs: tf.Tensor, kernel: tf.Tensor, rate: int) -> tf.Tensor:
    """A "same" convolution of (batch, 1, window, channels). oneDNN's own gradient for the kernel is slow."""

    @tf.custom_gradient
    def run(inputs: tf.Tensor, kernel: tf.Tensor) -> Any:
        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            span = (kernel.shape[1] - 1) * rate
            taps = [_tap_gradient(inputs, upstream, place - span // 2) for place in range(0, span + 1, rate)]
            # Conv2DBackpropInput takes a dilation only under oneDNN, which many processors go without.
            mirrored = tf.transpose(tf.reverse(kernel, [1]), (0, 1, 3, 2))
            padding = [(0, 0), (0, 0), (span - span // 2, span // 2), (0, 0)]
            d_inputs = tf.nn.conv2d(upstream, mirrored, 1, padding, dilations=(1, rate))
            return d_inputs, tf.stack(taps)[None]

        return tf.nn.conv2d(inputs, kernel, 1, "SAME", dilations=(1, rate)), gradient

    return run(inputs, kernel)


def _tap_gradient(inputs: tf.Tensor, upstream: tf.Tensor, shift: int) -> tf.Tensor:
    """The sum over windows and times t of the outer product of inputs[t + shift] and upstream[t]."""

    def product(left: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
        return tf.matmul(_rows(left), _rows(right), transpose_a=True)

    if shift < 0:
        return tf.transpose(_tap_gradient(upstream, inputs, -shift))
    if shift == 0:
        return product(inputs, upstream)
    if shift >= inputs.shape[2]:
        return tf.zeros((inputs.shape[-1], upstream.shape[-1]), inputs.dtype)
    # Shifting all windows as one long text needs no copy. The pairs that then span two windows are taken off again.
    whole = product(_rows(inputs)[shift:], _rows(upstream)[:-shift])
    return whole - product(inputs[1:, :, :shift], upstream[:-1, :, -shift:])


def _rows(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, (-1, values.shape[-1]))


class TunedConvolution(DilatedConvolution):
    def pooled(self, features: Any, mask: Any, training: bool) -> Any:
        features = tf.expand_dims(features, 1)
        mask = tf.cast(mask, tf.float32)[:, None, :, None]
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            features = _convolve(features, tf.expand_dims(convolution.kernel, 0), *convolution.dilation_rate)
            if training:
                features, mean, variance = _normalise(features, mask, norm.gamma, norm.beta, norm.epsilon)
                for moving, current in ((norm.moving_mean, mean), (norm.moving_variance, variance)):
                    moving.assign(moving * norm.momentum + current * (1 - norm.momentum))
            else:
                scale = norm.gamma * tf.math.rsqrt(norm.moving_variance + norm.epsilon)
                features = _activate(features, mask, scale, norm.beta - norm.moving_mean * scale)
        return _maximum(features)
