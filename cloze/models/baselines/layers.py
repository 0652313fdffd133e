"""The layers that only Table 2's baselines use."""

from typing import Any

import keras
from keras import ops

from cloze.layers.attention import attention, weighted
from cloze.layers.pointer import IMPOSSIBLE


class BilinearAttention(keras.layers.Layer):
    """The Stanford Attentive Reader: each blank's state attends over the passage."""

    def build(self, blanks_shape: tuple) -> None:
        self.query = keras.layers.Dense(blanks_shape[-1], use_bias=False, dtype=self.dtype_policy)
        self.query.build(blanks_shape)

    def call(self, blanks: Any, states: Any, real: Any) -> Any:
        return weighted(attention(self.query(blanks), states, real), states)


class MeanVectorScores(keras.layers.Layer):
    """An option's logit is the mean of its word vectors times the blank's vector."""

    def call(self, blanks: Any, vectors: Any, real: Any) -> Any:
        """(batch, blanks, d), (batch, blanks, options, words, d), bool (batch, blanks, options, words) -> logits."""
        weights = ops.cast(real, "float32")
        means = ops.sum(vectors * weights[..., None], -2) / ops.maximum(ops.sum(weights, -1, keepdims=True), 1)
        return ops.where(real[..., 0], ops.sum(means * blanks[:, :, None], -1), IMPOSSIBLE)
