"""Cuts a sheet's cells into a header and rows."""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.exams.formats.cells import MOST_CELLS
from cloze.exams.sheets import headings, responses
from cloze.exams.sheets.headings import Heading, Role
from cloze.passage import Blank

_HEADER_WITHIN = 30  # rows that are not empty
_GAP_IN_LINE = re.compile(r" {2,}|: +")

Line = tuple[str, Sequence[str]]
"""A row or a column of the file: its place, such as "row 3", and its cells."""


@dataclasses.dataclass(frozen=True)
class Column:
    heading: Heading
    cells: Sequence[str]
    """One for each row of the table."""

    @functools.cached_property
    def counts(self) -> collections.Counter[str]:
        return collections.Counter(self.cells)

    @functools.cached_property
    def filled_counts(self) -> dict[str, int]:
        return {cell: count for cell, count in self.counts.items() if not responses.is_empty(cell)}


@dataclasses.dataclass(frozen=True)
class Table:
    """A table's rows are pupils, even if they are columns in the file."""

    columns: Sequence[Column]
    places: Sequence[str]
    faults: Sequence[str] = ()
    """Why it cannot be marked, if it turns out to be the table that was meant."""

    def with_role(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.heading.role in roles]


def rows_of(cells: Sequence[Sequence[str]]) -> list[Line]:
    return [(f"row {number}", row) for number, row in enumerate(cells, 1) if "".join(row).strip()]


def with_lines_cut(cells: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """A list that has no delimiter, such as "Ann Lee: ABDC", is cut into a name and a string."""
    if any(len(row) > 1 for row in cells):
        return cells
    lines = ("".join(row).strip() for row in cells)
    return [_GAP_IN_LINE.split(line) if _GAP_IN_LINE.search(line) else line.rsplit(" ", 1) for line in lines]


def columns_of(cells: Sequence[Sequence[str]]) -> list[Line]:
    """The sheet on its side, without the titles above it."""
    rows = [row for _, row in rows_of(cells)]
    rows = list(itertools.dropwhile(lambda row: sum(bool(cell.strip()) for cell in row) < 2, rows))
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows[:_HEADER_WITHIN]]
    top = next((index for index, width in enumerate(widths) if 2 * width > max(widths)), 0)
    columns = enumerate(_transposed(rows[top:]), 1)
    return [(f"column {number}", column) for number, column in columns if "".join(column).strip()]


def table_of(lines: Sequence[Line], blanks: Sequence[Blank]) -> Table:
    options = responses.any_option(blanks)
    top = _header_index([cells for _, cells in lines[:_HEADER_WITHIN]], blanks, options)
    header: Sequence[str] = []
    body = list(lines)
    if top is not None:
        header = _with_upper_row(lines[top][1], lines[top - 1][1] if top else [])
        keys_above = [line for line in lines[:top] if _holds_answers(line[1], blanks, options)]
        body = keys_above + [line for line in lines[top + 1 :] if line[1] != lines[top][1] or _is_numbers(line[1])]

    faults = [
        f"{place} has more cells than the header. Put quotes around a name that holds a comma"
        for place, cells in body
        if header and any(responses.clean(cell) in options for cell in cells[len(header) : len(header) + 1])
    ]
    columns = [
        Column(headings.heading_of(cells[0]), cells[1:])
        for cells in _transposed([header, *(cells for _, cells in body)])
    ]
    return Table(columns, [place for place, _ in body], faults)


def _transposed(rows: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    if len(rows) * max(map(len, rows), default=0) > MOST_CELLS:
        raise ClozeError(f"it is over the limit of {MOST_CELLS:,} cells")
    return list(itertools.zip_longest(*rows, fillvalue=""))


def _header_index(rows: Sequence[Sequence[str]], blanks: Sequence[Blank], options: frozenset[str]) -> int | None:
    """The row above the pupils that numbers the questions, or else the fullest. None if the pupils start at once."""
    numbers = {blank.number for blank in blanks}
    positions = set(range(1, len(blanks) + 1))
    ranks = {}
    for index, row in enumerate(rows):
        row_headings = [headings.heading_of(cell) for cell in row if not responses.is_empty(cell)]
        row_numbers = {heading.number for heading in row_headings}
        has_numbers = numbers <= row_numbers or positions <= row_numbers
        has_name = any(heading.role in (Role.NAME, Role.NAME_PART) for heading in row_headings)
        if _holds_answers(row, blanks, options) and not (has_numbers and has_name):
            if any(map(headings.is_key_label, row)):
                continue
            break
        if len(row_headings) > 1:
            ranks[index] = (has_numbers and len(blanks) > 1, len(row_headings), has_name)
            if has_numbers and has_name:
                return index
    return max(ranks, key=ranks.__getitem__, default=None)


def _holds_answers(row: Sequence[str], blanks: Sequence[Blank], options: frozenset[str]) -> bool:
    cells = [responses.clean(cell) for cell in row]
    if 2 * sum(cell in options for cell in cells) >= len(blanks):
        return True
    strings = (cell.replace(" ", "") for cell in cells if headings.heading_of(cell).role is Role.ANSWERS)
    return any(len(string) == len(blanks) and set(string) <= options for string in strings)


def _is_numbers(row: Sequence[str]) -> bool:
    """A row of option numbers may happen to equal the header."""
    return all(cell.isdigit() for cell in row if cell)


def _with_upper_row(header: Sequence[str], upper: Sequence[str]) -> list[str]:
    """Where a header has two rows, "Name" is often in the upper one alone."""
    merged = list(header)
    for index, cell in enumerate(upper[: len(header)]):
        if not merged[index].strip() and headings.heading_of(cell).role is not Role.ANSWERS:
            merged[index] = cell
    return merged
