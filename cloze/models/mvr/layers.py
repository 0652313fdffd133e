"""The layers of Multi-View Regression."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops


class Smooths(keras.layers.Layer):
    """The two views of a word: exponential smooths of the dictionary's `vectors` before it, and after it.

    For each rate a, L_t = (1 - a) L_(t-1) + a A[w_(t-1)], and R_t likewise from the right. Both start from 0 at the
    window's edge. Each is divided by sqrt(a / (2 - a)), so that one ridge suits every rate.
    """

    def __init__(self, words: int, dimensions: int, rates: Sequence[float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rates = rates
        self.vectors = self.add_weight((words, dimensions), "zeros", trainable=False, name="dictionary")

    def call(self, words: Any, positions: Any) -> Any:
        """(batch, window), (batch, targets) -> L and R, joined: (batch, targets, 2 * rates * dimensions)."""
        batch, targets = ops.shape(positions)
        window = words.shape[1]
        weights = ops.take(self._weights_by_position(window), positions, axis=0)
        vectors = ops.take(self.vectors, words, axis=0)
        smooths = ops.matmul(ops.reshape(weights, (batch, -1, window)), vectors)
        return ops.reshape(smooths, (batch, targets, 2 * len(self.rates) * self.vectors.shape[1]))

    def _weights_by_position(self, window: int) -> np.ndarray:
        """How much each word adds to each smooth at each position: (positions, 2 * rates, words)."""
        rates = np.array(self.rates)[:, None]
        steps_back = np.subtract.outer(np.arange(window), np.arange(window))[:, None]
        sides = []
        for steps in (steps_back, -steps_back):
            decay = (1 - rates) ** np.maximum(steps - 1, 0)
            sides.append((steps > 0) * np.sqrt(rates * (2 - rates)) * decay)
        return np.concatenate(sides, 1).astype(np.float32)


class State(keras.layers.Layer):
    """Z: each view, centred, along its canonical directions. A constant at the end gives the regression its bias."""

    def __init__(self, width: int, directions: int, sides: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.directions = self.add_weight((sides, width, directions), "zeros", trainable=False, name="directions")
        self.centre = self.add_weight((sides * directions,), "zeros", trainable=False, name="centre")

    def call(self, views: Any) -> Any:
        sides = zip(ops.split(views, 2, axis=-1), ops.unstack(self.directions), strict=False)
        state = ops.concatenate([ops.matmul(view, directions) for view, directions in sides], axis=-1) - self.centre
        constant = 0.3 * ops.ones_like(state[..., :1])
        return ops.concatenate([state * self.centre.shape[0] ** -0.5, constant], axis=-1)
