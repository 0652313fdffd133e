"""The aggregation modules. Each file here holds one Perspective, and the file's name is its name in --perspectives."""

import importlib
import inspect
import pkgutil
import types
from collections.abc import Mapping
from typing import Any

import keras

from cloze.errors import ClozeError, require_known
from cloze.import_paths import import_class, is_import_path
from cloze.layers.masks import MaskedLayer

INPUTS = ("states", "mask", "positions", "candidates", "counts", "words", "options")


class Perspective(MaskedLayer):
    """One view of a question. The names of `call`'s parameters choose its inputs from these:

        states      h_i, (batch, window, 2 * hidden_units); zero at the padding
        mask        bool, (batch, window); false at the padding
        positions   int32, (batch, blanks): where the blanks are
        candidates  u_i, (batch, blanks, options, candidate_units or hidden_units)
        counts      (batch, blanks, options, 15): the n-grams that cover each option
        words       int32, (batch, window): rows of the embedding
        options     int32, (batch, blanks, options, words): the same, padded with 0

    It returns (batch, blanks, width), which joins P_ctx, or (batch, blanks, options, width), which joins C_i.
    `self.settings` has the network's settings, such as `hidden_units`.
    """

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        keras.saving.register_keras_serializable(cls.__module__.partition(".")[0])(cls)

    def __init__(self, settings: Mapping[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = types.SimpleNamespace(**settings)

    @classmethod
    def input_names(cls) -> list[str]:
        return [name for name in inspect.signature(cls.call).parameters if name in INPUTS]

    def view(self, tensors: Mapping[str, Any]) -> Any:
        """Calls the layer with those of the `tensors` that it asks for."""
        return self(**{name: tensors[name] for name in self.input_names()})

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"settings": dict(vars(self.settings))}


def find(name: str) -> type[Perspective]:
    """One of the package's own by its name, or a user's by its import path."""
    perspective = import_class(name, "perspective") if is_import_path(name) else _built_in(name)
    if not issubclass(perspective, Perspective):
        raise ClozeError(f"The perspective {name!r} must be a subclass of cloze.layers.Perspective")
    _, *parameters = inspect.signature(perspective.call).parameters.values()
    for parameter in parameters:
        if parameter.name not in (*INPUTS, "training") and parameter.default is parameter.empty:
            known = ", ".join(INPUTS)
            raise ClozeError(f"The perspective {name!r} asks for {parameter.name!r}. `call` may take any of: {known}")
    return perspective


def _built_in(name: str) -> type:
    require_known("perspective", name, [module.name for module in pkgutil.iter_modules(__path__)])
    module = importlib.import_module(f"{__name__}.{name}")
    classes = [value for _, value in inspect.getmembers(module, inspect.isclass) if value.__module__ == module.__name__]
    return next(value for value in classes if issubclass(value, Perspective))
