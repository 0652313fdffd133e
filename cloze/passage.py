"""Passage and Blank: what readers make and scorers take."""

import dataclasses
import re
import string
from collections.abc import Sequence

from cloze.errors import ClozeError

LETTERS = string.ascii_uppercase
LEVELS = ("middle", "high", "last_half")
NO_WORD = ("/", "\\", "-", "--", "–", "—", "×", "Ø", "ø", "∅", "不填")
"""How exams write the option of leaving a blank empty."""
_PART_SEPARATORS = (";", r"\.(?: ?\.)+", ",", " / ", " [-–—]+ ", r"(?<=\w)/ ?(?=\w)", " ", r"(?<=\w)[-–—]+ ?(?=\w)")


@dataclasses.dataclass(frozen=True)
class Blank:
    """One question. `number` is the one printed in the exam, and `answer` indexes `options` if the key is known."""

    number: int
    options: tuple[str, ...]
    answer: int | None = None
    gaps: int = 1
    """More than 1 if each option fills several gaps in the text, as "an; the" does."""
    shares: tuple[float, ...] | None = None
    """The share of people who chose each option, if that is known."""

    def __post_init__(self) -> None:
        if not 2 <= len(self.options) <= len(LETTERS):
            raise ClozeError(f"blank {self.number} needs 2 to {len(LETTERS)} options, but has {len(self.options)}")
        if not all(option.strip() for option in self.options):
            raise ClozeError(f"blank {self.number} has an empty option; write / for no word")
        if not all(parts_of(option, self.gaps) for option in self.options):
            raise ClozeError(
                f"question {self.number} has {self.gaps} blanks, but an option that does not fill them all"
            )
        if self.answer is not None and not 0 <= self.answer < len(self.options):
            raise ClozeError(f"the answer to blank {self.number} is not one of its {len(self.options)} options")


@dataclasses.dataclass(frozen=True)
class Passage:
    """A text with blanks. `segments` is the text before, between and after them."""

    name: str
    segments: tuple[str, ...]
    blanks: tuple[Blank, ...]
    level: str | None = None
    """CLOTH's "middle" or "high", or MSR's "last_half", on which nothing is tuned."""
    word_bank: bool = False
    """Whether the blanks share one list of options, each of which fills one blank at most."""

    def __post_init__(self) -> None:
        if self.word_bank:
            self._check_word_bank()
        if len(self.segments) != sum(blank.gaps for blank in self.blanks) + 1:
            raise ClozeError(f"the text has {len(self.segments) - 1} blanks, but {len(self.blanks)} sets of options")

    def _check_word_bank(self) -> None:
        if len({blank.options for blank in self.blanks}) != 1:
            raise ClozeError("the blanks of a passage with a word bank must all have the same options")
        words = self.blanks[0].options
        if len(words) < len(self.blanks):
            raise ClozeError(f"the word bank has {len(words)} words for {len(self.blanks)} blanks")

    def single_gaps(self) -> Passage:
        """The same text with a blank for each gap, which is what models read."""
        if len(self.segments) == len(self.blanks) + 1:
            return self
        blanks = []
        for blank in self.blanks:
            parts = (parts_of(option, blank.gaps) for option in blank.options)
            blanks += [Blank(blank.number, options, blank.answer) for options in zip(*parts, strict=True)]
        return dataclasses.replace(self, blanks=tuple(blanks))

    def filled(self) -> str:
        """The text with the key's answers put back."""
        single = self.single_gaps()
        parts = [self.segments[0]]
        for blank, answer, after in zip(single.blanks, answers([single]), self.segments[1:], strict=True):
            parts += [spoken(blank.options[answer]), after]
        return "".join(parts)


def parts_of(option: str, gaps: int) -> list[str]:
    """What an option puts in each gap. The list is empty if the option does not have that many parts."""
    if gaps == 1:
        return [option]
    for separator in _PART_SEPARATORS:
        parts = [part.strip() for part in re.split(separator, option)]
        if len(parts) == gaps and all(parts):
            return parts
    return []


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
