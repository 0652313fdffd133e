"""A line of a document: what every format that holds a paper is turned into."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from cloze.errors import ClozeError
from cloze.exams.characters import WIDE_GAP, normalise

PLAIN, BOLD, UNDERLINED, HIGHLIGHTED, COLOURED = 0, 1, 2, 4, 8
MOST_LINES = 200_000

Run = tuple[str, int]
"""Some text, and the sum of its styles."""

_UNDERLINED_KEY = re.compile(r"[\s_]++([A-H])[\s_]++")
_UNDERLINED_BLANK = re.compile(r"[\s_]*+[(（]?(\d{0,3}|[▲?])[)）.]?[\s_]*+")


@dataclasses.dataclass(frozen=True, slots=True)
class Line:
    text: str
    place: str
    """Such as "line 12" or "page 3"."""
    styles: bytes = b""
    """The styles of each character, or nothing if all are plain."""
    cells: tuple[Line, ...] = ()
    """If the line is a row of a table."""
    spans: int = 0
    """If those cells hold several lines each: how many lines follow with the same text, one cell after another."""

    def part(self, start: int, end: int | None = None) -> Line:
        return Line(self.text[start:end], self.place, self.styles[start:end])


def styled_lines(runs: Iterable[Run], place: str) -> list[Line]:
    """A paragraph's lines. Underlined spaces, or an underlined number, become a blank."""
    lines: list[list[Run]] = [[]]
    for text, style in _with_blanks(runs):
        first, *others = text.split("\n")
        lines[-1].append((normalise(first), style))
        lines += [[(normalise(other), style)] for other in others]
    return [_line(line_runs, place) for line_runs in lines]


def _with_blanks(runs: Iterable[Run]) -> Iterator[Run]:
    for is_underlined, group in itertools.groupby((run for run in runs if run[0]), lambda run: run[1] & UNDERLINED):
        neighbours = list(group)
        text = "".join(run[0] for run in neighbours)
        blank = _UNDERLINED_BLANK.fullmatch(text) if is_underlined and text not in (" ", "\n", ".", "?") else None
        if is_underlined and (letter := _UNDERLINED_KEY.fullmatch(text)):
            yield f" __{letter[1]}__ ", PLAIN
        elif blank:
            number = blank[1] if blank[1].isdecimal() else ""
            yield f" __{number}__ ", PLAIN
        else:
            yield from neighbours


def _line(runs: Sequence[Run], place: str) -> Line:
    text = "".join(run[0] for run in runs)
    if not any(style for _, style in runs):
        return Line(text, place)
    return Line(text, place, b"".join(bytes([style]) * len(run_text) for run_text, style in runs))


def joined(lines: Sequence[Line], separator: str, place: str) -> Line:
    text = separator.join(line.text for line in lines)
    if not any(line.styles for line in lines):
        return Line(text, place)
    styles = (line.styles or bytes(len(line.text)) for line in lines)
    return Line(text, place, bytes(len(separator)).join(styles))


def table_row(cells: Sequence[Line], place: str) -> Line:
    return dataclasses.replace(joined(cells, WIDE_GAP, place), cells=tuple(cells))


def limited(lines: Iterable[Line]) -> list[Line]:
    kept = list(itertools.islice(lines, MOST_LINES + 1))
    if len(kept) > MOST_LINES:
        raise ClozeError(f"it is over the limit of {MOST_LINES:,} lines")
    return kept
