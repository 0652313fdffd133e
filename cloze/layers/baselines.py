"""The layers that only Table 2's baselines use."""

from typing import Any

import keras
from keras import ops

from cloze.layers.pointer import IMPOSSIBLE


class Surroundings(keras.layers.Layer):
    """r_i: the forward state at i - 1 and the backward state at i + 1, which have not seen word i."""

    def call(self, states: Any) -> Any:
        forward, backward = ops.split(ops.pad(states, ((0, 0), (1, 1), (0, 0))), 2, axis=-1)
        return ops.concatenate([forward[:, :-2], backward[:, 2:]], axis=-1)


class BilinearAttention(keras.layers.Layer):
    """The Stanford Attentive Reader: each blank's state attends over the passage."""

    def build(self, blanks_shape: tuple) -> None:
        self.query = keras.layers.Dense(blanks_shape[-1], use_bias=False)
        self.query.build(blanks_shape)

    def call(self, blanks: Any, states: Any, real: Any) -> Any:
        logits = ops.einsum("bkd,btd->bkt", self.query(blanks), states)
        return ops.matmul(ops.softmax(ops.where(real[:, None], logits, IMPOSSIBLE)), states)


class MeanVectorScores(keras.layers.Layer):
    """An option's logit is the mean of its word vectors times the blank's vector."""

    def call(self, blanks: Any, vectors: Any, real: Any) -> Any:
        """(batch, blanks, d), (batch, blanks, options, words, d), bool (batch, blanks, options, words) -> logits."""
        weights = ops.cast(real, "float32")
        means = ops.sum(vectors * weights[..., None], -2) / ops.maximum(ops.sum(weights, -1, keepdims=True), 1)
        return ops.where(real[..., 0], ops.sum(means * blanks[:, :, None], -1), IMPOSSIBLE)


def word_log_probabilities(predicted: Any, table: Any, words: Any) -> Any:
    """A softmax over the whole vocabulary, tied to its vectors: (n, d), (vocabulary, d), int32 (n,) -> (n,)."""
    logits = ops.einsum("nd,vd->nv", predicted, table)
    return -ops.sparse_categorical_crossentropy(words, logits, from_logits=True)
