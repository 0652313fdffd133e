"""What a kind of model is given: its settings, a Job to train, and a SavedModel to open."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from cloze import storage
from cloze.models.scorer import Scorer
from cloze.settings import Settings

if TYPE_CHECKING:
    from cloze.data.store import Store
    from cloze.training.devices import Devices

DESCRIPTION = "model.json"
"""The file of a saved model that names its kind and its settings."""


@dataclasses.dataclass(frozen=True)
class KindSettings(Settings):
    """All the settings of one kind. A run's key follows from them."""

    distributed: ClassVar[bool] = False
    """Whether every device and worker takes part in training."""
    trains_on_questions: ClassVar[bool] = False
    """Whether it learns the passages of the training split, which makes it unfit to be a part of a stack."""
    learns_from_parts: ClassVar[bool] = False
    """Whether it learns on the training split how far to trust its parts, which must not have seen that split."""

    def part_rows(self) -> dict[str, str]:
        """The earlier rows that it is made from, each under the name of its folder in the saved model."""
        return {}

    def import_paths(self) -> list[str]:
        """The user's own classes that the model needs."""
        return []

    def modules(self) -> list[str]:
        """The modules that these settings name, and that decide the result."""
        return [path.rpartition(".")[0] for path in self.import_paths()]

    def check(self) -> None:
        """Refuses settings that cannot be trained, before any data is prepared."""

    def cut_short(self, steps: int) -> Self | None:
        """Settings under which a run of `steps` is the beginning of this one, if there are any."""
        schedule = getattr(self, "schedule", None)
        if schedule is None or steps > schedule.max_steps:
            return None
        return self.replace(**schedule.first_steps(steps).all_values())


@dataclasses.dataclass(frozen=True)
class Job[S: KindSettings]:
    """One run to train."""

    settings: S
    store: Store
    """The dataset's `splits`, and the corpora."""
    devices: Devices
    run: Path
    """For checkpoints and logs. It outlasts an interruption."""
    model: Path
    """An empty folder, for what `load` will need. Only the chief writes there."""
    parts: Sequence[Scorer]
    validate: Callable[[Scorer], Mapping[str, Any]]
    """Gives a scorer's accuracy and loss on the validation split."""

    def share(self, folder: Path, name: str) -> None:
        """Puts a folder of prepared data in the model."""
        if self.devices.is_chief:
            storage.share(folder, self.model / name)


@dataclasses.dataclass(frozen=True)
class SavedModel[S: KindSettings]:
    folder: Path
    settings: S
    parts: Sequence[Scorer] = ()
    cache_dir: Path | None = None
