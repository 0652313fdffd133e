"""Lines with a label that says what each is."""

import bisect
import dataclasses
import enum
import itertools
import re
from collections.abc import Iterator, Sequence

from cloze.exams.lines import Line


class Kind(enum.Enum):
    EMPTY = enum.auto()
    TEXT = enum.auto()
    NUMBER = enum.auto()
    """A number alone: that of a page, a question or a blank."""
    STEM = enum.auto()
    """Text that begins with a question's number."""
    OPTIONS = enum.auto()
    HEADING = enum.auto()
    DIRECTIONS = enum.auto()
    KEY = enum.auto()
    """Answers or their explanation."""


RUBRIC = (Kind.HEADING, Kind.DIRECTIONS)

LEAD = (
    r"(?:(?:[(\[] *+(?P<key>[A-Ha-h])? *+[)\]]|_++ *+(?P<ruled_key>[A-H])? *+_*+|(?P<bare_key>[A-H]) (?= *+\d++[.)]))"
    r" *+(?=[(\[]?\d|Q))?"
    r"(?P<word>(?i:question|q|câu|cau|item|no|blank|gap|soal|pregunta)\.? ?(?i:no\.? ?|#)?"
    r"|\[? *+(?:小题|第|問|问题) *+)?"
    r"(?P<open>[(\[] ?)?(?P<number>\d{1,5})(?!\d)(?:题| ?\((?:NB|TH|VDC?)\))?"
    r"(?: ?(?P<stop>[.):\]]++|[-–/](?= +[A-Z_“\"]|[A-Z][a-z ])))?"
)
"""A question's number. Brackets or a rule before it are for the pupil's letter, and may hold the key."""
UNNUMBERED_LEAD = re.compile(r" *+(?:Question|Q) ?: *+")
_NUMBERS_UNDER_BLANKS = re.compile(r"(?: *+\d{3}\.){2,9} *+")
_LEAD_AT_START = re.compile(rf" *+{LEAD}(?![\d%]|[,:/-]\d) *+")


@dataclasses.dataclass(frozen=True, slots=True)
class Lead:
    number: int
    end: int
    key: str
    is_marked: bool
    """Whether a stop, brackets or a word such as "Question" set it apart from a number in a sentence."""


@dataclasses.dataclass(frozen=True, slots=True)
class Option:
    label: str
    text: str
    is_ticked: bool = False
    label_styles: int = 0
    text_styles: int = 0
    """The styles that all of it has."""


@dataclasses.dataclass(frozen=True, slots=True)
class Entry:
    """One answer of a key. Without a number, its position says which question it is for."""

    number: int | None
    key: str
    place: str


@dataclasses.dataclass(slots=True)
class Row:
    kind: Kind
    line: Line
    lead: Lead | None = None
    options: tuple[Option, ...] = ()
    fault: str = ""
    entries: tuple[Entry, ...] = ()
    is_key_title: bool = False

    @property
    def text(self) -> str:
        return self.line.text

    @property
    def place(self) -> str:
        return self.line.place

    @property
    def body(self) -> str:
        """The text after the question's number."""
        if self.lead:
            return self.text[self.lead.end :]
        unnumbered = UNNUMBERED_LEAD.match(self.text)
        return self.text[unnumbered.end() :] if unnumbered else self.text

    def without_lead(self) -> Row:
        return Row(self.kind, self.line.part(len(self.text) - len(self.body)))

    @property
    def number(self) -> int | None:
        return self.lead.number if self.lead else None


def lead_of(text: str) -> Lead | None:
    match = _LEAD_AT_START.match(text)
    if not match:
        return None
    if match["stop"] == "." and text[match.end("stop") : match.end("stop") + 1].isdigit():  # 3.5
        return None
    if text.lstrip().startswith("_") and not match["stop"]:  # __3__ is a blank
        return None
    key = match["key"] or match["ruled_key"] or match["bare_key"] or ""
    if key and not match["word"] and (not match["stop"] or (match["open"] and match.end() == len(text))):
        return None  # an option that is a number: "(A) 15 minutes"
    return Lead(int(match["number"]), match.end(), key, bool(match["stop"] or match["word"]))


def row_of(line: Line) -> Row:
    if not line.text.strip():
        return Row(Kind.EMPTY, line)
    lead = lead_of(line.text)
    is_alone = lead is not None and lead.end == len(line.text) and lead.number < 1000
    is_alone = is_alone or bool(_NUMBERS_UNDER_BLANKS.fullmatch(line.text))
    return Row(Kind.NUMBER if is_alone else Kind.TEXT, line, lead)


def following(rows: Sequence[Row], index: int, most: int) -> Iterator[int]:
    """The indexes of the next few rows that are not empty."""
    ahead = range(index + 1, min(len(rows), index + 1 + 3 * most))
    return itertools.islice((other for other in ahead if rows[other].kind is not Kind.EMPTY), most)


def next_row(rows: Sequence[Row], index: int) -> Row | None:
    return next((rows[other] for other in following(rows, index, 1)), None)


def own_options(rows: Sequence[Row], index: int, most: int) -> int | None:
    """The index of the unnumbered options that follow a numbered row, with only text between."""
    for other in following(rows, index, most):
        row = rows[other]
        if row.kind is Kind.OPTIONS:
            return None if row.lead else other
        if row.kind is Kind.KEY or (row.lead and row.lead.is_marked):
            break
    return None


def source_of(rows: Sequence[Row]) -> str:
    return "\n".join(row.text.rstrip() for row in rows if row.kind is not Kind.EMPTY)


class Text:
    """Some rows as one string, in which each position has its place in the file."""

    def __init__(self, rows: Sequence[Row], texts: Sequence[str]) -> None:
        self.string = "\n".join(texts)
        self._rows = rows
        self._starts = list(itertools.accumulate((len(text) + 1 for text in texts), initial=0))

    def place_of(self, position: int) -> str:
        index = bisect.bisect(self._starts, position) - 1
        return self._rows[min(index, len(self._rows) - 1)].place
