"""The layers of Multi-View Regression."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

_CONSTANT = 0.3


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

    def products(self, view_weights: Any, words: Any, target_index: Any, index: Any, positions: Any) -> Any:
        """The product of each target's views with its word's weights, (batch, targets), without making the views.

        Args:
            view_weights: for each of `words`, a weight for each value of L, or of L and R.
            words: the distinct words.
            target_index: which of them each target is, (batch, targets).
            index: which of them stands where, (batch, window).
            positions: where the targets are, (batch, targets).
        """
        dimensions = self.vectors.shape[1]
        smooths = view_weights.shape[1] // dimensions
        count = ops.shape(words)[0]
        vectors = ops.take(self.vectors, words, axis=0)
        pairs = ops.matmul(ops.reshape(view_weights, (-1, dimensions)), ops.transpose(vectors))
        pairs = ops.reshape(ops.swapaxes(ops.reshape(pairs, (count, smooths, count)), 1, 2), (-1, smooths))
        terms = ops.take(pairs, count * target_index[:, :, None] + index[:, None, :], axis=0)
        decay = self._weights_by_position(index.shape[1])[:, :smooths].swapaxes(1, 2)
        return ops.sum(terms * ops.take(decay, positions, axis=0), axis=(2, 3))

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
        self._scale = (sides * directions) ** -0.5

    def call(self, views: Any) -> Any:
        sides = zip(ops.split(views, 2, axis=-1), ops.unstack(self.directions), strict=False)
        state = ops.concatenate([ops.matmul(view, directions) for view, directions in sides], axis=-1) - self.centre
        constant = _CONSTANT * ops.ones_like(state[..., :1])
        return ops.concatenate([self._scale * state, constant], axis=-1)

    def pull_back(self, weights: Any) -> tuple[Any, Any]:
        """From weights over the state, (words, width), to the weights over the views and the biases that equal them."""
        state_weights = self._scale * weights[:, :-1]
        sides = zip(ops.split(state_weights, self.directions.shape[0], -1), ops.unstack(self.directions), strict=True)
        view_weights = [ops.matmul(side, ops.transpose(directions)) for side, directions in sides]
        biases = _CONSTANT * weights[:, -1] - ops.sum(state_weights * self.centre, axis=-1)
        return ops.concatenate(view_weights, axis=-1), biases
