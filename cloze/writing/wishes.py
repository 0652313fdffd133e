"""The words that a teacher asks to have blanked, by marking them in the text or by listing them."""

import collections
import dataclasses
import itertools
from collections.abc import Collection, Iterable, Sequence

from cloze.writing import word_lists
from cloze.writing.lexicon import Lexicon
from cloze.writing.story import Span, Word

_NEVER_BLANKED = frozenset(word_lists.NEVER_BLANKED.split())
_MOST_PLACES = 5  # that are tried for one listed word
_MOST_NAMED = 10


@dataclasses.dataclass(frozen=True)
class Wish:
    """A word or a phrase. It is met if any one of `words` is blanked."""

    name: str
    words: tuple[Word, ...]
    is_marked: bool


def can_blank(word: Word) -> bool:
    """Whether a teacher may ask for this word."""
    has_plain_case = word.text in (word.lower, word.lower.capitalize())
    return word.text.isalpha() and has_plain_case and word.lower not in _NEVER_BLANKED


def marked(text: str, words: Sequence[Word], spans: Sequence[Span]) -> list[Wish]:
    return [
        Wish(text[start:end], tuple(word for word in words if word.start < end and start < word.end), is_marked=True)
        for start, end in spans
    ]


def listed(words: Sequence[Word], entries: Sequence[str], lexicon: Lexicon) -> list[Wish]:
    """An entry matches any form of its first word, and the rest as they are spelt."""
    places = collections.defaultdict(list)
    for place, word in enumerate(words if entries else ()):
        for spelling in {word.lower, *lexicon.lemmas_of(word.lower).values()}:
            places[spelling].append(place)
    wishes = []
    for entry in dict.fromkeys(" ".join(entry.lower().split()) for entry in entries if entry.strip()):
        first, *rest = entry.split()
        phrases = (words[place : place + 1 + len(rest)] for place in places.get(first, []))
        matches = [phrase for phrase in phrases if [word.lower for word in phrase[1:]] == rest]
        wishes.append(Wish(entry, tuple(itertools.chain(*matches[:_MOST_PLACES])), is_marked=False))
    return wishes


def words_of(wishes: Iterable[Wish]) -> set[Word]:
    return {word for wish in wishes for word in wish.words}


def notes(wishes: Sequence[Wish], blanked: Collection[Word], count: int) -> list[str]:
    """Which wishes were not met, and why."""
    is_full = len(blanked) == count and words_of(wishes).issuperset(blanked)
    by_reason = collections.defaultdict(list)
    for wish in wishes:
        if not wish.words:
            by_reason["Not in the text"].append(wish.name)
        elif not any(map(can_blank, wish.words)):
            by_reason["Not blanked, as articles, numbers, contractions and the like never are"].append(wish.name)
        elif not any(word in blanked for word in wish.words):
            reason = f"there are {count} blanks already" if is_full else "no three wrong options are surely wrong there"
            by_reason[f"Not blanked, as {reason}"].append(wish.name)
    return [f"{reason}: {_named(names)}." for reason, names in by_reason.items()]


def _named(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
