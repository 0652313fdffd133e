"""Refuses flags that would make a table say what is not so: those that do nothing, and those that make two rows one."""

import dataclasses
import itertools
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from cloze.commands.common.assignments import Assignment, latest
from cloze.errors import ClozeError
from cloze.experiment.definition import Row, with_parts
from cloze.models import kinds


@dataclasses.dataclass(frozen=True)
class WrittenRow:
    row: Row
    assignments: Sequence[Assignment]
    """What the row itself sets."""
    texts_without_overrides: Mapping[str, str]
    texts: Mapping[str, str]


def refuse_unread(written: Sequence[WrittenRow], assignments: Sequence[Assignment], *, is_search: bool) -> None:
    """A flagfile without rows is a preset for several kinds of model, so it is enough that some of it is read."""
    rows = [entry.row for entry in written]
    files_with_rows = {row.flagfiles[-1] for row in assignments if row.name in ("row", "vary") and row.flagfiles}
    settings = [flag for flag in assignments if flag.name not in ("row", "vary", "dataset")]
    typed = {flag.name for flag in settings if not flag.flagfiles}
    if {"seed", "seeds"} <= typed:
        raise ClozeError("Give --seed or --seeds, not both")
    typed_flags = bool(typed)  # one of these may leave a written setting without effect, which is no mistake

    presets: dict[Path, list[str]] = {}
    for assignment in settings:
        if is_search and assignment.name == "seed":
            continue
        if assignment.flagfiles and assignment.flagfiles[-1] not in files_with_rows:
            presets.setdefault(assignment.flagfiles[0], []).append(assignment.name)
        elif not _is_read(assignment.name, rows, leniently=typed_flags and bool(assignment.flagfiles)):
            raise ClozeError(f"No row of this experiment reads --{assignment.name}. {_why_not(assignment.name, rows)}")
    for flagfile, names in presets.items():
        if flagfile not in files_with_rows and not any(_is_read(name, rows, leniently=True) for name in names):
            raise ClozeError(f"No row of this experiment reads any setting of {flagfile.name}")

    for entry in written:
        for assignment in entry.assignments:
            is_exempt = assignment.flagfiles or assignment.name == "dataset"
            if not is_exempt and not _is_read(assignment.name, [entry.row], leniently=typed_flags):
                reason = _why_not(assignment.name, [entry.row])
                raise ClozeError(f"The row {entry.row.name!r} does not read {assignment.name}. {reason}")


def _is_read(name: str, rows: Sequence[Row], *, leniently: bool) -> bool:
    name = "seed" if name == "seeds" else name
    return any(name in (row.settings.all_values() if leniently else row.settings.values()) for row in rows)


def _why_not(name: str, rows: Sequence[Row]) -> str:
    name = "seed" if name == "seeds" else name
    if _is_read(name, rows, leniently=True):
        return "The other settings leave it without any effect."
    readers = [kind_name for kind_name, kind in kinds.KINDS.items() if name in kind.settings_type.declarations()]
    return f"It is a setting of model={', '.join(readers)}."


def without_twins(
    written: Sequence[WrittenRow], overrides: Sequence[Assignment], selected: Collection[str], against: str
) -> list[WrittenRow]:
    """A flag for every row may undo what told two rows apart. One of them is left out if --rows does not want it."""
    rows = [entry.row for entry in written]
    wanted = {row.name for row in with_parts(rows, [*selected, against])} if selected else {row.name for row in rows}
    overridden = set(latest(overrides))
    if overridden & {"seed", "seeds"}:
        overridden |= {"seed", "seeds"}
    unwanted = set()
    for first, second in itertools.combinations(written, 2):
        before = first.texts_without_overrides, second.texts_without_overrides
        undone = sorted(name for name in overridden if before[0].get(name) != before[1].get(name))
        if undone and _what_is_run(first.row) == _what_is_run(second.row):
            names = {first.row.name, second.row.name}
            if names <= wanted:
                raise ClozeError(
                    f"--{undone[0]} applies to every row, so it makes {first.row.name!r} and {second.row.name!r} the "
                    "same run. Leave it out, or choose one of them with --rows."
                )
            unwanted |= names - wanted
    for row in rows:
        if unwanted.intersection(row.parts):
            unwanted.add(row.name)
    return [entry for entry in written if entry.row.name not in unwanted]


def _what_is_run(row: Row) -> tuple:
    return row.kind, row.settings.values(), row.seeds
