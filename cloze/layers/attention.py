"""Attention over the states of a text, which Eq 2 and the Stanford Attentive Reader share."""

from typing import Any

from keras import ops

from cloze.layers.masks import IMPOSSIBLE


def attention_weights(queries: Any, states: Any, mask: Any) -> Any:
    """(batch, queries, width), (batch, window, width), bool (batch, window) -> float32 (batch, queries, window)."""
    logits = ops.einsum("bqd,btd->bqt", queries, states)
    logits = ops.where(mask[:, None], ops.cast(logits, "float32"), IMPOSSIBLE)
    return ops.softmax(logits)


def weighted_sum(weights: Any, states: Any) -> Any:
    return ops.matmul(ops.cast(weights, states.dtype), states)
