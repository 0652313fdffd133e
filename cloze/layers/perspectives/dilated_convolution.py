"""Iterative dilated convolution (section 2.1)."""

from typing import Any

import keras
from keras import ops

from cloze.layers.perspectives import Perspective


class DilatedConvolution(Perspective):
    """p_idc: convolutions with batch norm and ReLU, then each filter's maximum over the window.

    Padding is zeroed after every layer and left out of the batch statistics, so it acts just like the text's edge.
    """

    faster = "convolution"

    def build(self, states_shape: tuple) -> None:
        settings, channels = self.settings, states_shape[-1]
        self.convolutions, self.norms = [], []
        for number, rate in enumerate(settings.dilation_rates, 1):
            # Batch norm would cancel a bias.
            convolution = keras.layers.Conv1D(
                settings.filters, settings.filter_width, padding="same", dilation_rate=rate, use_bias=False
            )
            scale = settings.initial_scale if number == len(settings.dilation_rates) else 1
            norm = keras.layers.BatchNormalization(gamma_initializer=keras.initializers.Constant(scale))
            convolution.build((None, None, channels))
            norm.build((None, None, channels := settings.filters))
            self.convolutions.append(convolution)
            self.norms.append(norm)

    def call(self, states: Any, real: Any, positions: Any, training: bool = False) -> Any:
        pooled = self.pooled(states, real, training)
        return ops.broadcast_to(pooled[:, None], (*ops.shape(positions), self.settings.filters))

    def pooled(self, features: Any, real: Any, training: bool) -> Any:
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            features = ops.relu(norm(convolution(features), mask=real, training=training))
            features = ops.where(real[:, :, None], features, 0)
        return ops.max(features, axis=1)

    def compute_output_shape(self, states_shape: tuple, positions_shape: tuple) -> tuple:
        return (*positions_shape, self.settings.filters)
