"""Rereading's settings."""

import dataclasses

from cloze.errors import ClozeError
from cloze.models.interface import KindSettings
from cloze.models.pretrained.choice import PretrainedChoice
from cloze.settings import setting


@dataclasses.dataclass(frozen=True)
class RereadingSettings(KindSettings):
    """A pretrained decoder revises the doubtful blanks of an earlier row."""

    parts: tuple[str, ...] = setting((), "The earlier row.")
    choice: PretrainedChoice = dataclasses.field(default_factory=PretrainedChoice)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.parts) != 1:
            raise ClozeError("Rereading needs parts=NAME: one earlier row")

    def part_rows(self) -> dict[str, str]:
        return {"part": self.parts[0]}
