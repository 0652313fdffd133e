"""The attentive reader (section 2.1)."""

from typing import Any

import keras
from keras import ops

from cloze.layers.attention import attention_weights, weighted_sum
from cloze.layers.perspectives import Perspective


class AttentiveReader(Perspective):
    """Eq 2. p_ar: the states, weighted by how well each matches the candidate."""

    def build(self, states_shape: tuple, candidates_shape: tuple) -> None:
        self.query = keras.layers.Dense(states_shape[-1], dtype=self.dtype_policy)  # W_ar, b_ar
        self.query.build(candidates_shape)

    def attention(self, states: Any, mask: Any, candidates: Any) -> Any:
        """Alpha: float32, (batch, blanks * options, window)."""
        queries = self.query(candidates)
        queries = ops.reshape(queries, (ops.shape(states)[0], -1, states.shape[-1]))
        return attention_weights(queries, states, mask)

    def call(self, states: Any, mask: Any, candidates: Any) -> Any:
        views = weighted_sum(self.attention(states, mask, candidates), states)
        return ops.reshape(views, (*ops.shape(candidates)[:-1], states.shape[-1]))
