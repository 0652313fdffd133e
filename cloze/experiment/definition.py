"""An experiment is data: named rows, each with a kind of model, its settings and the paper's figures."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from cloze.errors import ClozeError, require_known
from cloze.settings import Settings


@dataclasses.dataclass(frozen=True)
class Row:
    name: str
    kind: str
    settings: Settings
    paper: tuple[float, ...] = ()
    """The paper's accuracy on all, middle-school and high-school questions, as far as it gives them."""
    paper_row: str = ""
    """Whose figures those are, if this row is a stand-in."""

    @property
    def parts(self) -> tuple[str, ...]:
        return self.settings.mixture.parts if self.kind in ("interpolation", "stack", "rereading") else ()


@dataclasses.dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    note: str
    rows: tuple[Row, ...]
    leak_check: tuple[str, ...]
    also: tuple[str, ...]
    """More tests for every row."""
    against: str
    """The row that the others are compared with, if any."""
    plot: dict[str, Any] | None
    """The "axis" that accuracy is plotted against, and the "paper"'s point."""
    words: dict[str, float]
    """If there are any, the table is of their sampling probabilities; these are the paper's."""

    def __post_init__(self) -> None:
        if len({row.settings.sources.dataset for row in self.rows}) > 1:
            raise ClozeError("All rows of an experiment must have the same dataset")
        earlier: list[str] = []
        for row in self.rows:
            if row.name in earlier:
                raise ClozeError(f"Two rows are called {row.name!r}")
            if row.kind == "interpolation" and len(row.parts) != 2:
                raise ClozeError(f"The row {row.name!r} needs parts=FIRST,SECOND: two earlier rows")
            if row.kind == "rereading" and len(row.parts) != 1:
                raise ClozeError(f"The row {row.name!r} needs parts=NAME: one earlier row")
            for part in row.parts:
                require_known("earlier row", part, earlier)
            earlier.append(row.name)
        if self.against:
            require_known("row", self.against, earlier)

    def select(self, names: Sequence[str]) -> list[Row]:
        """The named rows and those that they are made from; all rows if none is named."""
        for name in names:
            require_known("row", name, [row.name for row in self.rows])
        wanted = set(names)
        for row in reversed(self.rows):
            if row.name in wanted:
                wanted.update(row.parts)
        return [row for row in self.rows if row.name in wanted or not names]
