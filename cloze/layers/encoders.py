"""The input layer's two GRUs. With their defaults and right-padded masks, both meet cuDNN's conditions."""

import warnings
from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from cloze.settings import Arithmetic
from cloze.text.corpus import BOUNDARY

# Keras' GRUs apply the mask that they are given, and then warn that they do not pass it on. Masks here are explicit.
warnings.filterwarnings("ignore", r"Layer '\w+' \(of type (GRU|Bidirectional)\) was passed an input with a mask")


class ContextEncoder(keras.layers.Layer):
    """Eq 1, and dropout on its output."""

    def __init__(self, units: int, dropout: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.rate = units, dropout
        self.bigru = keras.layers.Bidirectional(keras.layers.GRU(units, return_sequences=True))
        self.dropout = keras.layers.Dropout(dropout)

    def build(self, vectors_shape: tuple) -> None:
        self.bigru.build((None, None, vectors_shape[-1]))

    def call(self, vectors: Any, real: Any, training: bool = False) -> Any:
        """(batch, window, dimensions), bool (batch, window) -> (batch, window, 2 * units), zero at the padding."""
        return self.dropout(self.bigru(vectors, mask=real), training=training)

    def compute_output_shape(self, vectors_shape: tuple, real_shape: tuple) -> tuple:
        return (*real_shape, 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "dropout": self.rate}


def encode_context(embed: Callable[[Any], Any], words: Any, units: int, dropout: float, arithmetic: Arithmetic) -> Any:
    """Applies a new ContextEncoder, with the kernels that are asked for."""
    real = ops.not_equal(words, BOUNDARY)
    if arithmetic.kernels != "tuned":
        return ContextEncoder(units, dropout, name="context")(embed(words), real)
    from cloze.layers.kernels.encoders import DistinctWords, TunedContextEncoder

    distinct, index = DistinctWords()(words)
    return TunedContextEncoder(units, dropout, dtype=arithmetic.policy, name="context")(embed(distinct), real, index)


class Beside(keras.layers.Layer):
    """For each position: the forward state before it and the backward state after it, which have not seen its word."""

    def call(self, states: Any, positions: Any) -> Any:
        (batch, window, width), units = ops.shape(states), states.shape[-1] // 2
        halves, places = ops.reshape(states, (-1, units)), positions[..., None] + ops.array([-1, 1])
        rows = 2 * (ops.arange(batch)[:, None, None] * window + ops.clip(places, 0, window - 1)) + ops.array([0, 1])
        inside = ops.cast((places >= 0) & (places < window), states.dtype)
        return ops.reshape(ops.take(halves, rows, axis=0) * inside[..., None], (batch, -1, width))

    def compute_output_shape(self, states_shape: tuple, positions_shape: tuple) -> tuple:
        return (*positions_shape, states_shape[-1])


class CandidateEncoder(keras.layers.Layer):
    """u_i: the last state of a GRU over an option's words."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.gru = keras.layers.GRU(units)

    def build(self, vectors_shape: tuple) -> None:
        self.gru.build((None, None, vectors_shape[-1]))

    def call(self, vectors: Any, real: Any) -> Any:
        """(..., words, dimensions), bool (..., words) -> (..., units)."""
        *outer, length, dimensions = ops.shape(vectors)
        # cuDNN refuses an empty sequence, so an option that is only padding counts as one word.
        mask = ops.logical_or(ops.reshape(real, (-1, length)), ops.equal(ops.arange(length), 0))
        return ops.reshape(self.gru(ops.reshape(vectors, (-1, length, dimensions)), mask=mask), (*outer, self.units))

    def compute_output_shape(self, vectors_shape: tuple, real_shape: tuple) -> tuple:
        return (*real_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
