"""How each kind of model is made. The module named after a kind holds its `Recipe`."""

import abc
import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cloze.data.store import Store
from cloze.models import saved
from cloze.settings import Settings
from cloze.training.devices import Devices


@dataclasses.dataclass(frozen=True)
class Finished:
    """A row that has been made and scored."""

    key: str
    model: Path
    probabilities: list[np.ndarray]
    minutes: float


@dataclasses.dataclass
class BaseRecipe(abc.ABC):
    settings: Settings
    store: Store
    devices: Devices
    finished: Mapping[str, Finished]
    """The experiment's earlier rows, by name."""

    distributed = False
    """Whether every worker takes part in `fit`, and not just the chief."""

    @abc.abstractmethod
    def asked(self) -> dict[str, Any]:
        """The settings that affect this kind of model."""

    def resolved(self) -> dict[str, Any]:
        """The same, with `auto` replaced by what it means on this machine."""
        return self.asked()

    def inputs(self) -> dict[str, Any]:
        """Prepares the data, and describes it by size and content. With `resolved`, this identifies a run."""
        return {}

    def fit(self, run: Path) -> dict[str, Any]:
        """Trains, with checkpoints and logs in `run`, and returns facts about the training."""
        return {}

    def save(self, folder: Path) -> None:  # noqa: B027 (some models have no files)
        """Writes what the model's `load` needs besides its settings."""

    def score(self, model: Path, split: str) -> list[np.ndarray]:
        return saved.load(model).score(self.store.splits[split])
