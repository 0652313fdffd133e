"""A passage as sub-word tokens. They hold the space before a word, so each blank's spacing has to be decided."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from cloze.models.capitals import capitalised, starts_sentence
from cloze.models.scorer import SPACE_BEFORE_MARK
from cloze.passage import Passage, spoken

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.?!])(?=[A-Z])|(?<=[A-Za-z][,;])(?=[A-Za-z])")
_NUMBER = re.compile(r" ?\(?(?<![\d,:])(\d\d?)[.)]?$")
_EITHER_ARTICLE = re.compile(r" ?\ba ?(?:\( ?a?n ?\)|/ ?an)$", re.IGNORECASE)
_STRAY_MARKS = re.compile(r"^\.(?=[a-z])|(?<=[a-z]{2})[.,?|\\]$")
_ONE_FOR_L = re.compile(r"^1(?=[aeiouy][a-z])")
_SHORTEST_RUN_OF_NUMBERS = 2
_LARGEST_STEP_OF_NUMBERS = 3

Tokens = tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Layout:
    ids: list[int]
    """With one mask for each blank."""
    places: list[int]
    options: list[list[Tokens]]
    """For each blank, the tokens of each option; none for "no word"."""

    @classmethod
    def of(cls, passage: Passage, encode: Callable[[str], list[int]], mask: int) -> Layout:
        def tokens(text: str) -> Tokens:
            return tuple(encode(SPACE_BEFORE_MARK.sub("", text))) if text.strip() else ()

        layout = cls([], [], [])
        in_quotes = False
        segments = _unnumbered([_plain(segment) for segment in passage.segments])
        for number, (segment, blank) in enumerate(itertools.zip_longest(segments, passage.blanks)):
            text = _MISSING_SPACE.sub(" ", segment)
            has_either_article = blank is not None and bool(_EITHER_ARTICLE.search(text))
            if has_either_article:
                text = _EITHER_ARTICLE.sub("", text)
            closes_quotes = in_quotes and text.startswith('"')
            in_quotes ^= text.count('"') % 2 == 1
            layout.ids.extend(tokens(text if number == 0 or closes_quotes else f" {text}"))
            if has_either_article:
                layout.ids.append(mask)
            if blank is None:
                break

            words = _mended([_plain(spoken(option)) for option in blank.options], tokens)
            if starts_sentence(segment, is_first=number == 0):
                words = [capitalised(word) for word in words]
            ends_in_opening = text.endswith("(") or (in_quotes and text.endswith('"'))
            space = "" if not layout.ids or (ends_in_opening and not has_either_article) else " "
            layout.options.append([tokens(space + word) for word in words])
            layout.places.append(len(layout.ids))
            layout.ids.append(mask)
        return layout

    def filled(self, choices: Mapping[int, int]) -> Layout:
        """The text with these options in these blanks, and only the other blanks left."""
        layout = Layout([], [], [])
        start = 0
        for number, place in enumerate(self.places):
            layout.ids.extend(self.ids[start:place])
            if number in choices:
                layout.ids.extend(self.options[number][choices[number]])
            else:
                layout.places.append(len(layout.ids))
                layout.options.append(self.options[number])
                layout.ids.append(self.ids[place])
            start = place + 1
        layout.ids.extend(self.ids[start:])
        return layout

    def contexts(self, choices: Mapping[int, int], reach: int) -> Iterator[tuple[list[int], list[int]]]:
        """Up to `reach` tokens before and after each blank, with these options in the other blanks."""
        text = self.filled(choices).ids
        shift = 0
        for number, place in enumerate(self.places):
            length = len(self.options[number][choices[number]]) if number in choices else 1
            start = place + shift
            end = start + length
            yield text[max(0, start - reach) : start], text[end : end + reach]
            shift += length - 1


def _plain(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT_QUOTES).split())


def _unnumbered(segments: Sequence[str]) -> Sequence[str]:
    """Without the questions' numbers, where they were left standing before the blanks."""
    matches = [_NUMBER.search(segment[-8:]) for segment in segments[:-1]]
    numbers = [int(match[1]) for match in matches if match]
    steps = [later - earlier for earlier, later in itertools.pairwise(numbers)]
    in_sequence = sum(0 < step <= _LARGEST_STEP_OF_NUMBERS for step in steps)
    if in_sequence < max(_SHORTEST_RUN_OF_NUMBERS, len(segments) // 3):
        return segments
    return [*(_NUMBER.sub("", segment) for segment in segments[:-1]), segments[-1]]


def _mended(words: Sequence[str], tokens: Callable[[str], Tokens]) -> Sequence[str]:
    """Without a typist's slip in one option: a stray mark, 1 for l, or a capital on a common word."""
    has_lone_capital = len(words) > 2 and sum(word[:1].isupper() for word in words) == 1

    def rarity(word: str) -> tuple[int, Tokens]:
        ids = tokens(f" {word}")
        return len(ids), ids

    def mend(word: str) -> str:
        word = _ONE_FOR_L.sub("l", _STRAY_MARKS.sub("", word))
        return min(word, word[:1].lower() + word[1:], key=rarity) if has_lone_capital else word

    mended = [mend(word) for word in words]
    slips = sum(old != new for old, new in zip(words, mended, strict=True))
    is_still_distinct = len(set(mended)) == len(set(words))
    return mended if 2 * slips <= len(words) and is_still_distinct else words
