"""A passage as sub-word tokens. They hold the space before a word, so each blank's spacing has to be decided."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Mapping, Sequence

from cloze.models.capitals import capitalised, starts_sentence
from cloze.models.scorer import SPACE_BEFORE_MARK
from cloze.passage import Passage, spoken

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.?!])(?=[A-Z])|(?<=[A-Za-z][,;])(?=[A-Za-z])")
_NUMBER = re.compile(r" ?\(?(?<![\d,:])(\d\d?)[.)]?$")
_EITHER_ARTICLE = re.compile(r" ?\ba ?(?:\( ?a?n ?\)|/ ?an)$", re.IGNORECASE)
_STRAY_MARKS = re.compile(r"^\.(?=[a-z])|(?<=[a-z]{2})[.,?|\\]$")
_ONE_FOR_L = re.compile(r"^1(?=[aeiouy][a-z])")

Tokens = tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Layout:
    ids: list[int]
    """With one mask for each blank."""
    places: list[int]
    options: list[list[Tokens]]
    """For each blank, the tokens of each option; none for "no word"."""

    @classmethod
    def of(cls, passage: Passage, encode: Callable[[str], list[int]], mask: int) -> "Layout":
        def tokens(text: str) -> Tokens:
            return tuple(encode(SPACE_BEFORE_MARK.sub("", text))) if text.strip() else ()

        ids, places, options, quotes = list[int](), [], [], 0
        for number, whole in enumerate(_unnumbered(list(map(_plain, passage.segments)))):
            text = _MISSING_SPACE.sub(" ", whole)
            text, hedged = _EITHER_ARTICLE.subn("", text) if number < len(passage.blanks) else (text, 0)
            closes = quotes % 2 and text.startswith('"')
            quotes += text.count('"')
            ids += [*tokens(f" {text}" if number and not closes else text), *[mask] * hedged]
            if number < len(passage.blanks):
                opens = not hedged and (text.endswith("(") or (quotes % 2 and text.endswith('"')))
                space = "" if opens or not ids else " "
                words = _mended([_plain(spoken(option)) for option in passage.blanks[number].options], tokens)
                if starts_sentence(whole, is_first=not number):
                    words = [capitalised(word) for word in words]
                options.append([tokens(space + word) for word in words])
                places.append(len(ids))
                ids.append(mask)
        return cls(ids, places, options)

    def filled(self, choices: Mapping[int, int]) -> "Layout":
        """The text with these options in these blanks, and only the other blanks left."""
        ids, places, start = list[int](), [], 0
        for number, at in enumerate(self.places):
            ids += self.ids[start:at]
            places += [] if number in choices else [len(ids)]
            ids += self.options[number][choices[number]] if number in choices else [self.ids[at]]
            start = at + 1
        left = [own for number, own in enumerate(self.options) if number not in choices]
        return Layout(ids + self.ids[start:], places, left)


def _plain(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT_QUOTES).split())


def _unnumbered(segments: Sequence[str]) -> Sequence[str]:
    """Without the questions' numbers, where they were left standing before the blanks."""
    found = [int(match[1]) for segment in segments[:-1] if (match := _NUMBER.search(segment[-8:]))]
    running = sum(0 < later - earlier < 4 for earlier, later in itertools.pairwise(found))
    if running < max(2, len(segments) // 3):
        return segments
    return [*(_NUMBER.sub("", segment) for segment in segments[:-1]), segments[-1]]


def _mended(words: Sequence[str], tokens: Callable[[str], Tokens]) -> Sequence[str]:
    """Without a typist's slip in one option: a stray mark, 1 for l, or a capital on a common word."""

    def mend(word: str) -> str:
        word = _ONE_FOR_L.sub("l", _STRAY_MARKS.sub("", word))
        forms = (word, word[:1].lower() + word[1:]) if capitals == 1 and len(words) > 2 else (word,)
        return min(forms, key=lambda form: (len(ids := tokens(f" {form}")), ids))

    capitals = sum(word[:1].isupper() for word in words)
    mended = list(map(mend, words))
    slips = sum(map(str.__ne__, words, mended))
    return mended if 2 * slips <= len(words) and len(set(mended)) == len(set(words)) else words
