"""An experiment is data: named rows, each with a kind of model, its settings and the paper's figures."""

import dataclasses
from collections.abc import Mapping, Sequence

from cloze.errors import ClozeError, require_known
from cloze.models.interface import KindSettings
from cloze.reports.results import Paper, Plot


@dataclasses.dataclass(frozen=True)
class Row:
    name: str
    kind: str
    settings: KindSettings
    seeds: tuple[int, ...] = ()
    """Those of --seeds. Without it, the row has one run."""
    paper: Paper = dataclasses.field(default_factory=Paper)
    optional: bool = False
    """Whether the table goes on without this row for a user who has not brought its corpora."""

    @property
    def parts(self) -> list[str]:
        return list(self.settings.part_rows().values())

    def settings_by_seed(self) -> dict[int | None, KindSettings]:
        """A kind that draws no random numbers has the same settings, and so the same run, under every seed."""
        return {seed: self.settings.replace(seed=seed) for seed in self.seeds} or {None: self.settings}


@dataclasses.dataclass(frozen=True)
class Experiment:
    name: str
    dataset: str
    rows: tuple[Row, ...]
    title: str = "Results"
    note: str = ""
    leak_check: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    """More tests for every row."""
    against: str = ""
    """The row that the others are compared with, if any."""
    plot: Plot | None = None
    words: Mapping[str, float] = dataclasses.field(default_factory=dict)
    """If there are any, the table is of their sampling probabilities; these are the paper's."""

    def __post_init__(self) -> None:
        earlier: list[str] = []
        for row in self.rows:
            if row.name in earlier:
                raise ClozeError(f"Two rows are called {row.name!r}")
            for part in row.parts:
                require_known("earlier row", part, earlier)
            earlier.append(row.name)
        if self.against:
            require_known("row", self.against, earlier)

    def select(self, names: Sequence[str]) -> list[Row]:
        """The named rows and those that they are made from; all rows if none is named."""
        for name in names:
            require_known("row", name, [row.name for row in self.rows])
        return with_parts(self.rows, names) if names else list(self.rows)


def with_parts(rows: Sequence[Row], names: Sequence[str]) -> list[Row]:
    wanted = set(names)
    for row in reversed(rows):
        if row.name in wanted:
            wanted.update(row.parts)
    return [row for row in rows if row.name in wanted]


def without_leaks(rows: Sequence[Row]) -> tuple[Row, ...]:
    """A stack learns on the training split how far to trust its parts. So nothing under it may have seen that split."""
    guarded = set()
    for stack in (row for row in rows if row.settings.learns_from_parts):
        for part in with_parts(rows, stack.parts):
            if part.settings.trains_on_questions:
                raise ClozeError(
                    f"The row {part.name!r} cannot be a part of {stack.name!r}: it learns the training passages, "
                    "where it would look better to the stack than it is. Use model=interpolation to mix it in."
                )
            guarded.add(part.name)
        guarded.add(stack.name)
    return tuple(
        dataclasses.replace(row, settings=row.settings.replace(leak_filter="disjoint")) if row.name in guarded else row
        for row in rows
    )
