"""The layers that only the readers use."""

from typing import Any

import keras
from keras import ops

from cloze.layers.attention import attention_weights, weighted_sum
from cloze.layers.masks import IMPOSSIBLE, MaskedLayer


class BilinearAttention(MaskedLayer):
    """The Stanford Attentive Reader: each blank's state attends over the passage."""

    def build(self, blanks_shape: tuple) -> None:
        self.query = keras.layers.Dense(blanks_shape[-1], use_bias=False, dtype=self.dtype_policy)
        self.query.build(blanks_shape)

    def call(self, blanks: Any, states: Any, mask: Any) -> Any:
        return weighted_sum(attention_weights(self.query(blanks), states, mask), states)


class MeanVectorScores(MaskedLayer):
    """An option's logit is the mean of its word vectors times the blank's vector."""

    def call(self, blanks: Any, vectors: Any, mask: Any) -> Any:
        """(batch, blanks, d), (batch, blanks, options, words, d), bool (batch, blanks, options, words) -> logits."""
        weights = ops.cast(mask, "float32")
        lengths = ops.maximum(ops.sum(weights, -1, keepdims=True), 1)
        means = ops.sum(vectors * weights[..., None], -2) / lengths
        logits = ops.sum(means * blanks[:, :, None], -1)
        return ops.where(mask[..., 0], logits, IMPOSSIBLE)
