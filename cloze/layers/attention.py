"""Attention over the states of a text, which Eq 2 and the Stanford Attentive Reader share."""

from typing import Any

from keras import ops

from cloze.layers.pointer import IMPOSSIBLE


def attention(queries: Any, states: Any, real: Any) -> Any:
    """(batch, queries, width), (batch, window, width), bool (batch, window) -> float32 (batch, queries, window)."""
    logits = ops.cast(ops.einsum("bqd,btd->bqt", queries, states), "float32")
    return ops.softmax(ops.where(real[:, None], logits, IMPOSSIBLE))


def weighted(weights: Any, states: Any) -> Any:
    return ops.matmul(ops.cast(weights, states.dtype), states)
