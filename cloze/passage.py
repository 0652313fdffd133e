"""Passage and Blank: what readers make and scorers take."""

import dataclasses
import string
from collections.abc import Sequence

from cloze.errors import ClozeError

LETTERS = string.ascii_uppercase
NO_WORD = ("/", "\\")
"""How exams write the option of leaving a blank empty."""


@dataclasses.dataclass(frozen=True)
class Blank:
    """One question. `number` is the one printed in the exam, and `answer` indexes `options` if the key is known."""

    number: int
    options: tuple[str, ...]
    answer: int | None = None

    def __post_init__(self) -> None:
        if not 2 <= len(self.options) <= len(LETTERS):
            raise ClozeError(f"blank {self.number} needs 2 to {len(LETTERS)} options, but has {len(self.options)}")
        if not all(option.strip() for option in self.options):
            raise ClozeError(f"blank {self.number} has an empty option; write / for no word")
        if self.answer is not None and not 0 <= self.answer < len(self.options):
            raise ClozeError(f"the answer to blank {self.number} is not one of its {len(self.options)} options")


@dataclasses.dataclass(frozen=True)
class Passage:
    """A text with blanks. `segments` is the text before, between and after them."""

    name: str
    segments: tuple[str, ...]
    blanks: tuple[Blank, ...]
    level: str | None = None
    """CLOTH's "middle" or "high"."""

    def __post_init__(self) -> None:
        if len(self.segments) != len(self.blanks) + 1:
            raise ClozeError(f"the text has {len(self.segments) - 1} blanks, but {len(self.blanks)} sets of options")

    def filled(self) -> str:
        """The text with the key's answers put back."""
        parts = [self.segments[0]]
        for blank, answer, after in zip(self.blanks, answers([self]), self.segments[1:], strict=True):
            parts += [spoken(blank.options[answer]), after]
        return "".join(parts)


def spoken(option: str) -> str:
    """What an option adds to the text."""
    return "" if option.strip() in NO_WORD else option


def blanks_of(passages: Sequence[Passage]) -> list[Blank]:
    return [blank for passage in passages for blank in passage.blanks]


def answers(passages: Sequence[Passage]) -> list[int]:
    """The key of every blank, in order."""
    key = []
    for passage in passages:
        for blank in passage.blanks:
            if blank.answer is None:
                raise ClozeError(f"{passage.name}: blank {blank.number} has no answer in the key")
            key.append(blank.answer)
    return key
