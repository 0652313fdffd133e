"""The input layer's two GRUs. Both meet cuDNN's conditions, if the padding is on the right."""

import warnings
from typing import Any

import keras
from keras import ops

from cloze.layers.masks import MaskedLayer

# Keras' GRUs apply the mask that they are given, and then warn that they do not pass it on.
warnings.filterwarnings("ignore", r"Layer '\w+' \(of type (GRU|Bidirectional)\) was passed an input with a mask")


def _never_empty(mask: Any) -> Any:
    """cuDNN refuses a sequence that is all padding, so such a one counts as one word."""
    is_first = ops.equal(ops.arange(ops.shape(mask)[-1]), 0)
    return ops.logical_or(mask, is_first)


@keras.saving.register_keras_serializable("cloze")
class ContextEncoder(MaskedLayer):
    """Eq 1, and dropout on its output."""

    def __init__(self, units: int, dropout: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.rate = dropout
        self.bigru = keras.layers.Bidirectional(keras.layers.GRU(units, return_sequences=True))
        self.dropout = keras.layers.Dropout(dropout)

    def build(self, vectors_shape: tuple) -> None:
        self.bigru.build((None, None, vectors_shape[-1]))

    def call(self, vectors: Any, mask: Any, training: bool = False) -> Any:
        """(batch, window, dimensions), bool (batch, window) -> (batch, window, 2 * units), zero at the padding."""
        states = self.bigru(vectors, mask=_never_empty(mask))
        states = ops.where(mask[:, :, None], states, 0)
        return self.dropout(states, training=training)

    def compute_output_shape(self, vectors_shape: tuple) -> tuple:
        return (*vectors_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "dropout": self.rate}


@keras.saving.register_keras_serializable("cloze")
class CandidateEncoder(MaskedLayer):
    """u_i: the last state of a GRU over an option's words."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.gru = keras.layers.GRU(units)

    def build(self, vectors_shape: tuple) -> None:
        self.gru.build((None, None, vectors_shape[-1]))

    def call(self, vectors: Any, mask: Any) -> Any:
        """(..., words, dimensions), bool (..., words) -> (..., units)."""
        *outer, length, dimensions = ops.shape(vectors)
        vectors = ops.reshape(vectors, (-1, length, dimensions))
        mask = ops.reshape(mask, (-1, length))
        last_states = self.gru(vectors, mask=_never_empty(mask))
        return ops.reshape(last_states, (*outer, self.units))

    def compute_output_shape(self, vectors_shape: tuple) -> tuple:
        return (*vectors_shape[:-2], self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}


@keras.saving.register_keras_serializable("cloze")
class NeighbouringStates(keras.layers.Layer):
    """For each position: the forward state before it and the backward state after it, which have not seen its word."""

    def call(self, states: Any, positions: Any) -> Any:
        """(batch, window, 2 * units), (batch, targets) -> (batch, targets, 2 * units); zero past the window's edge."""
        batch, window, width = ops.shape(states)
        halves = ops.reshape(states, (-1, states.shape[-1] // 2))  # a forward state, a backward state, and so on
        neighbours = positions[..., None] + ops.array([-1, 1])
        tokens = ops.arange(batch)[:, None, None] * window + ops.clip(neighbours, 0, window - 1)
        taken = ops.take(halves, 2 * tokens + ops.array([0, 1]), axis=0)
        is_inside = ops.cast((neighbours >= 0) & (neighbours < window), states.dtype)
        return ops.reshape(taken * is_inside[..., None], (batch, -1, width))

    def compute_output_shape(self, states_shape: tuple, positions_shape: tuple) -> tuple:
        return (*positions_shape, states_shape[-1])
