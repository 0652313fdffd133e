"""A passage as sub-word tokens. They hold the space before a word, so each blank's spacing has to be decided."""

import dataclasses
import re
from collections.abc import Callable, Sequence

from cloze.models.scorer import SPACE_BEFORE_MARK
from cloze.passage import Passage, spoken

_SENTENCE_START = re.compile(r"""(?:^|(?<!\bMr)(?<!\bMrs)(?<!\.\.)(?<!\b\w\.\w)[.?!]\s*"?)\s*$""")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.?!])(?=[A-Z])|(?<=[A-Za-z][,;])(?=[A-Za-z])")


@dataclasses.dataclass(frozen=True)
class Layout:
    ids: list[int]
    """With one mask for each blank."""
    places: list[int]
    options: list[list[tuple[int, ...]]]
    """For each blank, the tokens of each option; none for "no word"."""

    @classmethod
    def of(cls, passage: Passage, encode: Callable[[str], list[int]], mask: int) -> "Layout":
        def tokens(text: str) -> list[int]:
            return encode(SPACE_BEFORE_MARK.sub("", text))

        ids, places, options, quotes = list[int](), [], [], 0
        for number, segment in enumerate(passage.segments):
            text = _MISSING_SPACE.sub(" ", " ".join(segment.translate(_STRAIGHT_QUOTES).split()))
            closes = quotes % 2 and text.startswith('"')
            quotes += text.count('"')
            ids += tokens(f" {text}" if number and text and not closes else text)
            if number < len(passage.blanks):
                opens = text.endswith("(") or (quotes % 2 and text.endswith('"'))
                space = "" if opens or not ids else " "
                words = _cased(passage.blanks[number].options, text if text or not number else "_")
                options.append([tuple(tokens(space + word)) if word else () for word in words])
                places.append(len(ids))
                ids.append(mask)
        return cls(ids, places, options)


def _cased(options: Sequence[str], before: str) -> list[str]:
    """Exams may print options in lower case even where they begin a sentence."""
    words = [" ".join(spoken(option).translate(_STRAIGHT_QUOTES).split()) for option in options]
    if _SENTENCE_START.search(before[-12:]):
        return [word[:1].upper() + word[1:] for word in words]
    return words
