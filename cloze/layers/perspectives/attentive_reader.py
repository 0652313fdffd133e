"""The attentive reader (section 2.1)."""

from typing import Any

import keras
from keras import ops

from cloze.layers.perspectives import Perspective
from cloze.layers.pointer import IMPOSSIBLE


class AttentiveReader(Perspective):
    """Eq 2. p_ar: the states, weighted by how well each matches the candidate."""

    def build(self, states_shape: tuple, candidates_shape: tuple) -> None:
        self.query = keras.layers.Dense(states_shape[-1], dtype=self.dtype_policy)  # W_ar, b_ar
        self.query.build(candidates_shape)

    def attention(self, states: Any, real: Any, candidates: Any) -> Any:
        """Alpha: float32, (batch, blanks * options, window)."""
        queries = ops.reshape(self.query(candidates), (ops.shape(states)[0], -1, states.shape[-1]))
        logits = ops.cast(ops.einsum("bqd,btd->bqt", queries, states), "float32")
        return ops.softmax(ops.where(real[:, None], logits, IMPOSSIBLE))

    def call(self, states: Any, real: Any, candidates: Any) -> Any:
        weighted = ops.matmul(ops.cast(self.attention(states, real, candidates), states.dtype), states)
        return ops.reshape(weighted, (*ops.shape(candidates)[:-1], states.shape[-1]))
