"""The dilated convolutions, with batch norm, ReLU and masking as one pass over the data."""

from typing import Any

import tensorflow as tf

from cloze.layers.perspectives.dilated_convolution import DilatedConvolution
from cloze.layers.tuned.fusion import compiled, fused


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


class TunedConvolution(DilatedConvolution):
    def pooled(self, features: Any, real: Any, training: bool) -> Any:
        features, mask = tf.expand_dims(features, 1), tf.cast(real, tf.float32)[:, None, :, None]
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            kernel, rates = tf.expand_dims(convolution.kernel, 0), (1, *convolution.dilation_rate)
            features = tf.nn.conv2d(features, kernel, 1, "SAME", dilations=rates)
            if training:
                features, mean, variance = _normalise(features, mask, norm.gamma, norm.beta, norm.epsilon)
                for moving, current in ((norm.moving_mean, mean), (norm.moving_variance, variance)):
                    moving.assign(moving * norm.momentum + current * (1 - norm.momentum))
            else:
                scale = norm.gamma * tf.math.rsqrt(norm.moving_variance + norm.epsilon)
                features = _activate(features, mask, scale, norm.beta - norm.moving_mean * scale)
        return _maximum(features)
