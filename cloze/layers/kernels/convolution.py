"""The dilated convolutions, with batch norm, ReLU and masking as one pass over the data."""

from typing import Any

import tensorflow as tf

from cloze.layers.kernels import winograd
from cloze.layers.kernels.fusion import compiled, fused
from cloze.layers.perspectives.dilated_convolution import DilatedConvolution

_FEWEST_WINOGRAD_FILTERS = 64  # with fewer, its transforms cost more than its products save


class TunedConvolution(DilatedConvolution):
    def pooled(self, features: Any, mask: Any, training: bool) -> Any:
        mask = tf.expand_dims(tf.cast(mask, tf.float32), -1)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            (rate,) = convolution.dilation_rate
            features = _convolve(features, tf.convert_to_tensor(convolution.kernel), rate)
            if training:
                features, mean, variance = _normalise(features, mask, norm.gamma, norm.beta, norm.epsilon)
                for moving, current in ((norm.moving_mean, mean), (norm.moving_variance, variance)):
                    moving.assign(moving * norm.momentum + current * (1 - norm.momentum))
            else:
                scale = norm.gamma * tf.math.rsqrt(norm.moving_variance + norm.epsilon)
                shift = norm.beta - norm.moving_mean * scale
                features = _activate(features, mask, scale, shift)
        return _maximum(features)


@compiled
def _activate(inputs: tf.Tensor, mask: tf.Tensor, scale: tf.Tensor, shift: tf.Tensor) -> tf.Tensor:
    activated = tf.nn.relu(tf.cast(inputs, tf.float32) * scale + shift)
    return tf.cast(activated * mask, inputs.dtype)


@fused
def _normalise(inputs: tf.Tensor, mask: tf.Tensor, gamma: tf.Tensor, beta: tf.Tensor, epsilon: tf.Tensor) -> Any:
    """Batch norm and ReLU, and the batch's mean and variance, all without the padding."""
    mask = tf.stop_gradient(mask)
    values = tf.cast(inputs, tf.float32) * mask
    size = tf.reduce_sum(mask)
    mean = tf.reduce_sum(values, (0, 1)) / size
    mean_square = tf.reduce_sum(values * values, (0, 1)) / size
    variance = tf.maximum(mean_square - mean * mean, 0)
    scale = gamma * tf.math.rsqrt(variance + epsilon)
    return _activate.python_function(inputs, mask, scale, beta - mean * scale), mean, variance


@fused
def _maximum(features: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(features, 1)


def _convolve(inputs: tf.Tensor, kernel: tf.Tensor, rate: int) -> tf.Tensor:
    """A "same" convolution: (batch, window, channels), (width, channels, filters) -> (batch, window, filters)."""
    width, _, filters = kernel.shape
    has_fixed_window = inputs.shape[1] is not None
    suits_winograd = inputs.dtype == tf.float32 and width == winograd.WIDTH and filters >= _FEWEST_WINOGRAD_FILTERS
    if has_fixed_window and suits_winograd:
        return winograd.convolve(inputs, kernel, rate)
    return _convolve_directly(inputs, kernel, rate)


def _convolve_directly(inputs: tf.Tensor, kernel: tf.Tensor, rate: int) -> tf.Tensor:
    """It has its own gradients. oneDNN's is slow for the kernel, and only oneDNN's takes a dilation for the inputs."""
    span = (kernel.shape[0] - 1) * rate
    before = span // 2
    after = span - before

    def slide(values: tf.Tensor, taps: tf.Tensor, padding: tuple[int, int]) -> tf.Tensor:
        as_image = tf.expand_dims(values, 1)
        paddings = [(0, 0), (0, 0), padding, (0, 0)]
        return tf.squeeze(tf.nn.conv2d(as_image, tf.expand_dims(taps, 0), 1, paddings, dilations=(1, rate)), 1)

    @tf.custom_gradient
    def run(inputs: tf.Tensor, kernel: tf.Tensor) -> Any:
        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            mirrored = tf.transpose(tf.reverse(kernel, [0]), (0, 2, 1))
            d_taps = [_tap_gradient(inputs, upstream, shift) for shift in range(-before, after + 1, rate)]
            return slide(upstream, mirrored, (after, before)), tf.stack(d_taps)

        return slide(inputs, kernel, (before, after)), gradient

    return run(inputs, kernel)


def _tap_gradient(inputs: tf.Tensor, upstream: tf.Tensor, shift: int) -> tf.Tensor:
    """The sum over windows and times t of the outer product of inputs[t + shift] and upstream[t]."""

    def product(left: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
        return tf.matmul(_rows(left), _rows(right), transpose_a=True)

    if shift < 0:
        return tf.transpose(_tap_gradient(upstream, inputs, -shift))
    if shift == 0:
        return product(inputs, upstream)
    if shift >= inputs.shape[1]:
        return tf.zeros((inputs.shape[-1], upstream.shape[-1]), inputs.dtype)
    # Shifting all windows as one long text needs no copy. The pairs that then span two windows are taken off again.
    whole = product(_rows(inputs)[shift:], _rows(upstream)[:-shift])
    return whole - product(inputs[1:, :shift], upstream[:-1, -shift:])


def _rows(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, (-1, values.shape[-1]))
