"""The settings of Eq 8."""

import dataclasses

from cloze.errors import ClozeError
from cloze.models.interface import KindSettings
from cloze.settings import setting


@dataclasses.dataclass(frozen=True)
class InterpolationSettings(KindSettings):
    """Eq 8: two earlier rows' probabilities, mixed."""

    parts: tuple[str, ...] = setting((), "The two earlier rows.")
    beta: float = setting(0.5, "Beta of Eq 8: the weight of the first.", least=0, most=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.parts) != 2:
            raise ClozeError("An interpolation needs parts=FIRST,SECOND: two earlier rows")

    def part_rows(self) -> dict[str, str]:
        return {"first": self.parts[0], "second": self.parts[1]}
