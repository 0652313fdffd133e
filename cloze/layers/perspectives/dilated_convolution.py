"""Iterative dilated convolution (section 2.1)."""

from typing import Any

import keras
from keras import ops

from cloze.layers.perspectives import Perspective


class DilatedConvolution(Perspective):
    """p_idc: convolutions with batch norm and ReLU, then each filter's maximum over the window.

    Padding is zeroed after every layer and left out of the batch statistics, so it acts just like the text's edge.
    """

    def build(self, states_shape: tuple) -> None:
        settings = self.settings
        self.convolutions = []
        self.norms = []
        channels = states_shape[-1]
        for number, rate in enumerate(settings.dilation_rates, 1):
            # Batch norm would cancel a bias.
            convolution = keras.layers.Conv1D(
                settings.filters, settings.filter_width, padding="same", dilation_rate=rate, use_bias=False
            )
            convolution.build((None, None, channels))
            self.convolutions.append(convolution)
            channels = settings.filters

            is_last = number == len(settings.dilation_rates)
            scale = keras.initializers.Constant(settings.initial_scale if is_last else 1)
            norm = keras.layers.BatchNormalization(gamma_initializer=scale)
            norm.build((None, None, channels))
            self.norms.append(norm)

    def call(self, states: Any, mask: Any, positions: Any, training: bool = False) -> Any:
        pooled = self.pooled(states, mask, training)
        return ops.broadcast_to(pooled[:, None], (*ops.shape(positions), self.settings.filters))

    def pooled(self, features: Any, mask: Any, training: bool) -> Any:
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            features = convolution(features)
            features = norm(features, mask=mask, training=training)
            features = ops.relu(features)
            features = ops.where(mask[:, :, None], features, 0)
        return ops.max(features, axis=1)

    def compute_output_shape(self, states_shape: tuple, positions_shape: tuple) -> tuple:
        return (*positions_shape, self.settings.filters)
