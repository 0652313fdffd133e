"""Masks are explicit: a layer is given its mask as an argument, and Keras attaches none to tensors."""

from typing import Any

import keras
from keras import ops

from cloze.text.corpus import BOUNDARY

IMPOSSIBLE = -1e9
"""The logit of padding."""


def padding_mask(ids: Any) -> Any:
    """False where word ids are padding."""
    return ops.not_equal(ids, BOUNDARY)


class MaskedLayer(keras.layers.Layer):
    """A layer that takes a `mask`, and passes none on."""

    def compute_mask(self, inputs: Any, previous_mask: Any) -> None:
        return None
