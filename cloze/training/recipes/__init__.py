"""How each kind of model is made. The module named after a kind holds its `Recipe`."""

import abc
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from cloze import storage
from cloze.data.store import Store, content
from cloze.models import saved
from cloze.passage import Passage, blanks_of
from cloze.settings import Settings
from cloze.training.devices import Devices


@dataclasses.dataclass(frozen=True)
class Finished:
    """A row that has been made."""

    recipe: "BaseRecipe"
    key: str
    model: Path
    minutes: float

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """The model's probabilities, which are kept in the run's folder."""
        splits = (split for split, own in self.recipe.store.splits.items() if own is passages)
        path = self.model.with_name(f"{next(splits, None) or storage.digest(list(map(content, passages)))}.npy")
        with filelock.FileLock(self.model.parents[1] / ".locks" / f"{self.key}-{path.stem}"):
            if not path.exists():
                with storage.atomic(path) as scratch, scratch.open("wb") as file:
                    np.save(file, np.concatenate(self.recipe.score(self.model, passages)))
        with storage.reading(path, storage.REMAKE):
            return np.split(np.load(path), np.cumsum([len(blank.options) for blank in blanks_of(passages)])[:-1])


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

    def score(self, model: Path, passages: Sequence[Passage]) -> list[np.ndarray]:
        return saved.load(model).score(passages)
