"""The output layer."""

from typing import Any

import keras
from keras import ops

IMPOSSIBLE = -1e9
"""The logit of padding."""


class GatedPointer(keras.layers.Layer):
    """A one-step pointer network over gated candidates: Eq 3, and Eq 4 up to its softmax."""

    def __init__(self, initial_scale: float = 1.0, **kwargs: Any) -> None:
        """W_o starts at `initial_scale` times Keras' default."""
        super().__init__(**kwargs)
        self.initial_scale = initial_scale

    def build(self, context_shape: tuple, candidates_shape: tuple) -> None:
        width, policy = candidates_shape[-1], self.dtype_policy
        self.context_gate = keras.layers.Dense(width, dtype=policy)  # W_1, b
        self.candidate_gate = keras.layers.Dense(width, use_bias=False, dtype=policy)  # W_2
        glorot = keras.initializers.VarianceScaling(self.initial_scale**2, "fan_avg", "uniform")
        self.query = keras.layers.Dense(width, kernel_initializer=glorot, dtype=policy)  # W_o, b_o
        self.context_gate.build(context_shape)
        self.candidate_gate.build(candidates_shape)
        self.query.build(context_shape)

    def call(self, context: Any, candidates: Any, real: Any) -> Any:
        """Float32 logits, (batch, blanks, options).

        Args:
            context: P_ctx, (batch, blanks, width).
            candidates: C_i, (batch, blanks, options, another width).
            real: bool, (batch, blanks, options); false for padding.
        """
        logits = self.point(
            candidates, self.candidate_gate(candidates), self.context_gate(context), self.query(context)
        )
        return ops.where(real, logits, IMPOSSIBLE)

    @staticmethod
    def point(candidates: Any, own_gate: Any, context_gate: Any, query: Any) -> Any:
        candidates, own_gate, context_gate, query = (
            ops.cast(value, "float32") for value in (candidates, own_gate, context_gate, query)
        )
        gated = candidates * ops.sigmoid(own_gate + ops.expand_dims(context_gate, 2))  # Eq 3
        return ops.sum(gated * ops.expand_dims(query, 2), axis=-1)  # Eq 4

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"initial_scale": self.initial_scale}
