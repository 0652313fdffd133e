"""The output layer."""

from typing import Any

import keras
from keras import ops

from cloze.layers.masks import IMPOSSIBLE, MaskedLayer


@keras.saving.register_keras_serializable("cloze")
class GatedPointer(MaskedLayer):
    """A one-step pointer network over gated candidates: Eq 3, and Eq 4 up to its softmax."""

    def __init__(self, initial_scale: float = 1.0, **kwargs: Any) -> None:
        """W_o starts at `initial_scale` times Keras' default."""
        super().__init__(**kwargs)
        self.initial_scale = initial_scale

    def build(self, context_shape: tuple, candidates_shape: tuple) -> None:
        width = candidates_shape[-1]
        self.context_gate = keras.layers.Dense(width, dtype=self.dtype_policy)  # W_1, b
        self.candidate_gate = keras.layers.Dense(width, use_bias=False, dtype=self.dtype_policy)  # W_2
        scaled_glorot = keras.initializers.VarianceScaling(self.initial_scale**2, "fan_avg", "uniform")
        self.query = keras.layers.Dense(width, kernel_initializer=scaled_glorot, dtype=self.dtype_policy)  # W_o, b_o
        self.context_gate.build(context_shape)
        self.candidate_gate.build(candidates_shape)
        self.query.build(context_shape)

    def call(self, context: Any, candidates: Any, mask: Any) -> Any:
        """Float32 logits, (batch, blanks, options).

        Args:
            context: P_ctx, (batch, blanks, width).
            candidates: C_i, (batch, blanks, options, another width).
            mask: bool, (batch, blanks, options); false for padding.
        """
        candidate_gate = self.candidate_gate(candidates)
        context_gate = self.context_gate(context)
        logits = self.point(candidates, candidate_gate, context_gate, self.query(context))
        return ops.where(mask, logits, IMPOSSIBLE)

    @staticmethod
    def point(candidates: Any, candidate_gate: Any, context_gate: Any, query: Any) -> Any:
        candidates = ops.cast(candidates, "float32")
        candidate_gate = ops.cast(candidate_gate, "float32")
        context_gate = ops.cast(context_gate, "float32")
        query = ops.cast(query, "float32")
        gated = candidates * ops.sigmoid(candidate_gate + ops.expand_dims(context_gate, 2))  # Eq 3
        return ops.sum(gated * ops.expand_dims(query, 2), axis=-1)  # Eq 4

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"initial_scale": self.initial_scale}
