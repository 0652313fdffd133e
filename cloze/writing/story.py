"""The text that an exam is written from: its paragraphs, its words, and those that a teacher has marked."""

import dataclasses
import itertools
import re
import unicodedata
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.text.english import is_english

FEWEST_WORDS = 40
MOST_WORDS = 3000
MOST_CHARACTERS = 20 * MOST_WORDS

Span = tuple[int, int]

_WORD = re.compile(r"\w+(?:(?:[-'’@/]|\.(?=[a-z]))\w+)*")
_MARKED = re.compile(r"\[([^\W\d_]+(?:[-'’ ][^\W\d_]+){0,3})\]")
_BLANK = re.compile(r"_{2,}")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u202a-\u202e\u2066-\u2069\u200b\u2060\ufeff]")
_SENTENCE_END = re.compile(r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)[.!?]['"’”)]*(?:\s|$)|\n""")
_BEFORE_SENTENCE = re.compile(r"""(?:^|\n|(?<!\bMr)(?<!\bMrs)(?<!\bDr)[.!?]['"’”)]* ?|[,:] ['"‘“])['"‘“(]*$""")
_ENDS_IN_MARK = re.compile(r"""[.!?:…]['"’”)]*$""")
_WRAPPED_FROM = 45  # characters in a line that was broken to fit a page


@dataclasses.dataclass(frozen=True)
class Word:
    start: int
    end: int
    text: str

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def has_capital(self) -> bool:
        return self.text[:1].isupper()


def words_of(text: str) -> list[Word]:
    return [Word(match.start(), match.end(), match[0]) for match in _WORD.finditer(text)]


def segments_around(text: str, spans: Sequence[Span]) -> tuple[str, ...]:
    """The text before, between and after these spans, which are in order."""
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return tuple(text[start:end] for start, end in zip(starts, ends, strict=True))


def prepare(typed: str) -> tuple[str, list[Span]]:
    """The text with one paragraph a line and no marks, and where its [marked] words are."""
    if len(typed) > 10 * MOST_CHARACTERS:
        raise ClozeError(f"The text is too long: the most is {MOST_WORDS:,} words. Write an exam from each part.")
    cleaned = _INVISIBLE.sub("", unicodedata.normalize("NFC", typed))
    text, marked = "", []
    for number, piece in enumerate(_MARKED.split(_paragraphs(cleaned))):
        if number % 2:
            marked.append((len(text), len(text) + len(piece)))
        text += piece
    require_usable(text)
    return text, marked


def require_usable(text: str) -> None:
    words = words_of(text)
    if len(words) > MOST_WORDS or len(text) > MOST_CHARACTERS:
        raise ClozeError(f"The text is too long: the most is {MOST_WORDS:,} words. Write an exam from each part.")
    if not is_english(text):
        raise ClozeError("The text is not English, and cloze writes exams only in English.")
    if len(words) < FEWEST_WORDS:
        raise ClozeError(f"The text is too short: an exam needs {FEWEST_WORDS} words or more, and it has {len(words)}.")
    if _BLANK.search(text):
        raise ClozeError("The text already has blanks (__). Give the whole text, and mark words to blank [like] this.")


def _paragraphs(text: str) -> str:
    """Joins the lines that were broken only to fit a page."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    is_wrapped = any(previous and line[:1].islower() for previous, line in itertools.pairwise(lines))
    width = max(map(len, lines), default=0)
    paragraphs: list[str] = []
    for previous, line in itertools.pairwise(["", *lines]):
        was_full = is_wrapped and len(f"{previous} {line.partition(' ')[0]}") > width
        is_unfinished = len(previous) >= _WRAPPED_FROM and not _ENDS_IN_MARK.search(previous)
        if line and previous and (line[0].islower() or was_full or is_unfinished):
            paragraphs[-1] += f" {line}"
        elif line:
            paragraphs.append(line)
    return "\n".join(paragraphs)


def opening_end(text: str) -> int:
    """Where the title and the first sentence end. Teachers leave those whole, so that the reader finds the thread."""
    ends = (match.end() for match in _SENTENCE_END.finditer(text) if match[0] != "\n")
    return min(next(ends, 0), len(text) // 5)


def starts_sentence(text: str, word: Word) -> bool:
    return bool(_BEFORE_SENTENCE.search(text, max(0, word.start - 8), word.start))


def word_before(text: str, word: Word) -> str:
    """In lower case, and with any mark that follows it."""
    return "".join(text[max(0, word.start - 40) : word.start].lower().split()[-1:]).lstrip("\"'‘“(")


def word_after(text: str, word: Word) -> str:
    """In lower case. If a mark comes first, that mark."""
    following = re.search(r"\w+|\S", text[word.end : word.end + 40])
    return following[0].lower() if following else ""
