"""What is on a page of a PDF, in points, with y growing downward."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from cloze.exams import lines
from cloze.exams.characters import normalise


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclasses.dataclass(slots=True)
class Word:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    style: int = lines.PLAIN

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def runs_on_to(self, box: Box) -> bool:
        is_level = abs((box.top + box.bottom) / 2 - self.middle) < self.height / 2
        return is_level and -self.height < box.left - self.right < self.height / 5


@dataclasses.dataclass
class Page:
    box: Box
    words: list[Word]
    shapes: list[Box]
    highlights: list[Box]
    has_pictures: bool


Row = list[Word]
"""Words at one height, from left to right."""


def rows_of(words: Sequence[Word]) -> list[Row]:
    rows: list[Row] = []
    for word in sorted(words, key=lambda word: word.middle):
        first = rows[-1][0] if rows else None
        if first and word.middle - first.middle < 0.45 * max(min(word.height, first.height), 6):
            rows[-1].append(word)
        else:
            rows.append([word])
    for row in rows:
        row.sort(key=lambda word: word.left)
    return rows


def text_of(row: Sequence[Word]) -> str:
    return normalise(" ".join(word.text for word in row))


def gaps_of(row: Row) -> list[float]:
    return [word.left - before.right for before, word in itertools.pairwise(row)]
