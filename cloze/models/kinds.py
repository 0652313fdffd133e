"""The one list of the kinds of model, and the interface that each meets."""

import dataclasses
import importlib
import importlib.util
import inspect
from types import ModuleType
from typing import Any

from cloze.errors import ClozeError, require_known
from cloze.import_paths import import_class, is_import_path
from cloze.models.interface import Job, KindSettings, SavedModel
from cloze.models.scorer import Scorer
from cloze.settings import setting
from cloze.tensorflow_setup import import_tensorflow

__all__ = ["KINDS", "Job", "Kind", "KindSettings", "SavedModel", "find", "setting"]


class Kind:
    """A kind of model. A user's own is a subclass, which a row names by its import path."""

    @property
    def settings_type(self) -> type[KindSettings]:
        """The nested dataclass `Settings`, if the kind has any settings."""
        return getattr(self, "Settings", KindSettings)

    @property
    def module(self) -> str:
        """The module or package that holds its code."""
        return type(self).__module__

    def train(self, job: Job) -> dict[str, Any] | None:
        """Fills the folder `job.model`. It may return facts about the training, for the result file."""
        return None

    def load(self, saved: SavedModel) -> Scorer:
        raise NotImplementedError


@dataclasses.dataclass(frozen=True)
class Folder(Kind):
    """A kind in a folder of cloze/models. Each of its files is imported only when it is needed.

    settings.py has its KindSettings, scorer.py has `load`, and training.py, if it learns anything, has `train`.
    """

    package: str
    answers_on_tensorflow: bool = False

    @property
    def settings_type(self) -> type[KindSettings]:
        module = self._import("settings")
        classes = [value for _, value in inspect.getmembers(module, inspect.isclass)]
        return next(cls for cls in classes if issubclass(cls, KindSettings) and cls.__module__ == module.__name__)

    @property
    def module(self) -> str:
        return f"cloze.models.{self.package}"

    def train(self, job: Job) -> dict[str, Any] | None:
        if importlib.util.find_spec(f"{self.module}.training"):
            return self._import("training").train(job)
        return None

    def load(self, saved: SavedModel) -> Scorer:
        if self.answers_on_tensorflow:
            import_tensorflow()
        return self._import("scorer").load(saved)

    def _import(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self.module}.{name}")


KINDS: dict[str, Kind] = {
    "mpnet": Folder("mpnet"),
    "reader": Folder("baselines.reader", answers_on_tensorflow=True),
    "lstm_lm": Folder("baselines.language_model", answers_on_tensorflow=True),
    "random": Folder("baselines.chance"),
    "kneser_ney": Folder("kneser_ney"),
    "mvr": Folder("mvr"),
    "lsa": Folder("lsa"),
    "pmi": Folder("pmi"),
    "gru_predictor": Folder("gru_predictor"),
    "masked": Folder("pretrained.masked"),
    "decoder": Folder("pretrained.decoders"),
    "gpt2": Folder("pretrained.decoders"),
    "interpolation": Folder("interpolation"),
    "rereading": Folder("rereading"),
    "stack": Folder("stack"),
}


def find(name: str) -> Kind:
    """One of the package's own by its name, or a user's by its import path."""
    if not is_import_path(name):
        require_known("model", name, KINDS)
        return KINDS[name]
    kind_type = import_class(name, "model")
    if not issubclass(kind_type, Kind) or kind_type.load is Kind.load:
        raise ClozeError(f"The model {name!r} must be a subclass of cloze.models.kinds.Kind, with a method `load`")
    kind = kind_type()
    if not issubclass(kind.settings_type, KindSettings) or "__dataclass_fields__" not in vars(kind.settings_type):
        raise ClozeError(f"{name}.Settings must be a frozen dataclass, and a subclass of KindSettings")
    return kind
