"""An exam while it is being written. It is plain data, so that a page can keep it."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import Any, Self

from cloze.errors import ClozeError, require_known
from cloze.passage import Blank, Passage
from cloze.writing import story

DIFFICULTIES = ("easier", "normal", "harder")
GRAMMAR, VOCABULARY = "grammar", "vocabulary"
OPTIONS = 4
MOST_BLANKS = 99


@dataclasses.dataclass(frozen=True)
class Request:
    """What a teacher asks for."""

    blanks: int | None = None
    """By default, the marked and listed words if there are any, and otherwise one for 20 words, up to 20."""
    difficulty: str = "normal"
    words: tuple[str, ...] = ()
    """Words to blank, in any of their forms."""
    seed: int = 0

    def __post_init__(self) -> None:
        require_known("difficulty", self.difficulty, DIFFICULTIES)
        if self.blanks is not None and not 1 <= self.blanks <= MOST_BLANKS:
            raise ClozeError(f"An exam can have 1 to {MOST_BLANKS} blanks, not {self.blanks}")
        if self.seed < 0:
            raise ClozeError("The seed cannot be negative")


@dataclasses.dataclass(frozen=True)
class Item:
    """One blank, which takes the place of `text[start:end]`."""

    start: int
    end: int
    options: tuple[str, ...]
    answer: int
    tests: str = VOCABULARY
    rejected: tuple[str, ...] = ()
    """Options that were swapped out, and are not offered again."""
    concerns: tuple[str, ...] = ()
    """What the check found after an edit. `write` keeps no item that has any."""

    @property
    def word(self) -> story.Word:
        return story.Word(self.start, self.end, self.options[self.answer])


@dataclasses.dataclass(frozen=True)
class Draft:
    text: str
    items: tuple[Item, ...]
    """In the order of the text."""
    notes: tuple[str, ...] = ()
    """For the teacher: what was asked for and could not be done."""
    request: Request = Request()

    def passage(self, name: str = "exam") -> Passage:
        """The exam with its key."""
        segments = story.segments_around(self.text, [(item.start, item.end) for item in self.items])
        blanks = (Blank(number, item.options, item.answer) for number, item in enumerate(self.items, 1))
        return Passage(name, segments, tuple(blanks))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`, also after a trip through JSON."""
        try:
            items = tuple(Item(**_with_tuples(item)) for item in stored["items"])
            request = Request(**_with_tuples(stored.get("request", {})))
            draft = cls(stored["text"], items, tuple(stored.get("notes", ())), request)
            story.require_usable(draft.text)
            is_whole = draft._is_whole()
        except AttributeError, IndexError, KeyError, TypeError:
            is_whole = False
        if not is_whole:
            raise ClozeError("The draft is damaged. Write the exam again.")
        return draft

    def _is_whole(self) -> bool:
        words = set(story.words_of(self.text))
        numbers = [self.request.seed, *(number for item in self.items for number in (item.start, item.end))]
        return (
            len(self.items) <= MOST_BLANKS
            and all(isinstance(number, int) for number in numbers)
            and all(item.word in words and item.answer >= 0 and len(item.options) == OPTIONS for item in self.items)
            and all(option.strip() for item in self.items for option in (*item.options, *item.rejected))
            and all(first.end < second.start for first, second in itertools.pairwise(self.items))
        )


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
