"""Selective copying (section 2.1)."""

from typing import Any

from keras import ops

from cloze.layers.perspectives import Perspective


class SelectiveCopying(Perspective):
    """p_sc: the BiGRU's state at the blank."""

    def call(self, states: Any, positions: Any) -> Any:
        is_blank = ops.one_hot(positions, ops.shape(states)[1], dtype=states.dtype)
        return ops.matmul(is_blank, states)
