"""Tries a user's perspective on a tiny batch, so that a mistake in it shows before any data is prepared."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np

from cloze.errors import ClozeError
from cloze.layers import perspectives
from cloze.layers.kernels.stock import Kernels
from cloze.ngrams.index import CONTEXTS

_BATCH, _BLANKS, _OPTIONS, _OPTION_WORDS, _WINDOW = 2, 3, 5, 7, 11  # all different, so that a mixed-up axis shows


def try_perspective(name: str, settings: Mapping[str, Any], kernels: Kernels) -> None:
    units = settings["hidden_units"]
    arrays = {
        "states": np.ones((_BATCH, _WINDOW, 2 * units), np.float32),
        "mask": np.ones((_BATCH, _WINDOW), bool),
        "positions": np.ones((_BATCH, _BLANKS), np.int32),
        "candidates": np.ones((_BATCH, _BLANKS, _OPTIONS, settings["candidate_units"] or units), np.float32),
        "counts": np.ones((_BATCH, _BLANKS, _OPTIONS, len(CONTEXTS)), np.float32),
        "words": np.ones((_BATCH, _WINDOW), np.int32),
        "options": np.ones((_BATCH, _BLANKS, _OPTIONS, _OPTION_WORDS), np.int32),
    }
    symbolic = {}  # as the network gives them: only the widths are known
    for input_name, array in arrays.items():
        width = array.shape[-1] if array.dtype == np.float32 else None
        symbolic[input_name] = keras.KerasTensor((*[None] * (array.ndim - 1), width), str(array.dtype))

    perspective_type = perspectives.find(name)
    try:
        perspective = kernels.layer(perspective_type, settings, name=name)
        width = perspective.view(symbolic).shape[-1]
        shape = tuple(perspective.view(keras.tree.map_structure(keras.ops.convert_to_tensor, arrays)).shape)
    except Exception as error:  # the user's layer may raise anything
        cause = str(error).partition("Arguments received")[0].replace("\x1b[1m", "").replace("\x1b[0m", "")
        raise ClozeError(f"The perspective {name!r} fails on a trial batch: {' '.join(cause.split())}") from error

    if shape not in ((_BATCH, _BLANKS, width), (_BATCH, _BLANKS, _OPTIONS, width)):
        raise ClozeError(
            f"The perspective {name!r} must return (batch, blanks, width) or (batch, blanks, options, width), "
            f"with a fixed width. For a batch of {_BATCH} windows of {_WINDOW} words, with {_BLANKS} blanks of "
            f"{_OPTIONS} options, it returns {shape}."
        )
