"""The aggregation modules. Each file here holds one Perspective, and the file's name is its name in --perspectives."""

import importlib
import pkgutil
from typing import Any, ClassVar

import keras

from cloze.errors import require_known
from cloze.settings import Network, flatten


class Perspective(keras.layers.Layer):
    """One view of a question. The names of `call`'s parameters choose its inputs from these:

        states      h_i, (batch, window, 2 * hidden_units); zero at the padding
        real        bool, (batch, window); false at the padding
        positions   int32, (batch, blanks): where the blanks are
        candidates  u_i, (batch, blanks, options, hidden_units)
        counts      (batch, blanks, options, 15): the n-grams that cover each option
        words       int32, (batch, window): rows of the embedding
        options     int32, (batch, blanks, options, words): the same, padded with 0

    It returns (batch, blanks, width), which joins P_ctx, or (batch, blanks, options, width), which joins C_i.
    """

    faster: ClassVar[str | None] = None
    """The module in cloze.layers.kernels that holds a subclass with the same weights and results, if there is one."""

    def __init__(self, settings: Network | dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = settings if isinstance(settings, Network) else Network.pick(settings)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"settings": flatten(self.settings)}


def find(name: str, *, tuned: bool = False) -> type[Perspective]:
    require_known("perspective", name, [module.name for module in pkgutil.iter_modules(__path__)])
    found = _defined_in(f"{__name__}.{name}")
    return _defined_in(f"cloze.layers.kernels.{found.faster}") if tuned and found.faster else found


def _defined_in(module: str) -> type[Perspective]:
    classes = (value for value in vars(importlib.import_module(module)).values() if isinstance(value, type))
    return next(value for value in classes if issubclass(value, Perspective) and value.__module__ == module)
