"""Follows the labels of one question's options, along their line and down the next ones."""

import dataclasses
import functools
import re
from collections.abc import Sequence

from cloze.exams import blanks, prose
from cloze.exams.lines import Line
from cloze.exams.paper import rubrics
from cloze.exams.paper.rows import Kind, Row, following, next_row
from cloze.passage import LETTERS

_ALPHABETS = {"A": LETTERS, "a": LETTERS.lower(), "F": "FGHJK", "1": "12345678", "ア": "アイウエオ"}
LONGEST_OPTION = 400  # characters of an option
_MOST_WRAPPED_LINES = 5
USUAL_COUNT = 4

TICKS = "*✓✔√☑✅☒●◉"
_BULLET = r"(?:(?:[-•◦○◯□☐▪·o]|\[ ?\]) ++)?"
_TICK = rf"(?P<tick>[{TICKS}=] ?|\[[xX*]\] )?"
_MARKED = r"(?P<open>[(\[])?(?P<label>%s)(?P<close>\*?[.)](?<=\*.)| ?\.(?![a-z]\.|\.)|[)\]]\.?|:|/(?= )| ?[-–](?= ))"
_BARE = r"(?P<open>)(?P<label>%s)(?P<close>),?(?= |$)"
_STARTS_WORD = r"(?:(?<![\w'’.-])|(?<=\d[.)]))"
_FORMS = {
    "marked": rf"{_TICK}{_STARTS_WORD}{_MARKED}",
    "glued": rf"(?P<tick>)(?<=[a-z.\d\u4e00-\u9fff])(?<![A-Z]\.)(?=[A-Z][.)]){_MARKED}",
    "spaced": rf"(?<!\S){_TICK}{_MARKED}",
    "wide": rf"(?<=  ){_TICK}{_BARE}",
    "after sentence": rf"(?<=[.?!] ){_TICK}{_BARE}",
    "bare": rf"(?:(?<!\S)|(?<=\d[.)])){_TICK}{_BARE}",
    "marked first": rf" *+{_BULLET}{_TICK}{_MARKED}",
    "bare first": rf" *+{_BULLET}{_TICK}{_BARE}",
}
INITIAL = re.compile(r"\b(?:Mrs?|Ms|Dr)\b|\b[A-Z]\. ?[A-Z]\.|[A-Z][a-z]+ [A-Z]\. [A-Z]")
RULE = re.compile(r"__|(?<!\S)_(?!\S)|(?<!\S)-{4}|\( +\)|\.{7}")


@dataclasses.dataclass(slots=True)
class Piece:
    """An option while it is being read."""

    label: re.Match[str]
    line: Line
    end: int
    wrapped: list[str] = dataclasses.field(default_factory=list)

    @property
    def text(self) -> str:
        return prose.unwrapped("\n".join([self.line.text[self.label.end() : self.end], *self.wrapped])).replace(
            "\n", " "
        )


@functools.cache
def label_pattern(form: str, labels: str) -> re.Pattern[str]:
    no_decimal = r"(?!\d|[.,:]\d)" if labels[0].isdigit() else ""
    return re.compile(_FORMS[form] % f"[{labels}]{no_decimal}")


class LabelReader:
    """Reads on from a first label, along its line and down the next ones."""

    def __init__(self, rows: Sequence[Row], index: int, first: re.Match[str], digit_count: int) -> None:
        self.rows = rows
        self.index = index
        """Of the last row that was taken."""
        self.first = first
        self.alphabet = _ALPHABETS[first["label"]]
        self.is_digits = first["label"] == "1"
        self.digit_count = digit_count
        self.pieces: list[Piece] = []
        self._unused = self.alphabet

    def read(self) -> None:
        self._take_line(self.first)
        while self._unused and self._take_next_line():
            pass
        if len(self.pieces) > 1:
            self._take_wrapped_end()

    def _take_line(self, first: re.Match[str]) -> None:
        line = self.rows[self.index].line
        label: re.Match[str] | None = first
        while label:
            self._unused = self._unused.replace(self._in_own_case(label["label"]), "")
            piece = Piece(label, line, len(line.text))
            self.pieces.append(piece)
            label = self._label_after(line.text, label.end(), self._in_own_case(label["label"]))
            if label:
                piece.end = label.start()

    def _in_own_case(self, label: str) -> str:
        return label if label in self.alphabet else label.swapcase()

    def _label_after(self, text: str, start: int, current: str) -> re.Match[str] | None:
        """The next label in a line. One with no stop may be a word ("Plan B"), so it is the last resort."""
        later = "".join(label for label in self._unused if label > current)
        if not later:
            return None
        expected = later[0]
        is_bare = not self.first["close"]
        searches = [("marked", expected), ("glued", expected), ("wide", expected)]
        if self.is_digits:
            searches = [("wide", expected)] if is_bare else [("spaced", expected)]
        elif expected.isascii():
            searches.append(("spaced", expected.swapcase()))
        could_be_bare = is_bare or (expected.isupper() and len(self.pieces) < USUAL_COUNT)
        if could_be_bare and expected not in "Ii" and not self._next_line_begins_with(expected):
            searches.append(("bare", expected))
        if later[1:]:  # options in columns, or a letter that was skipped
            searches.append(("wide" if is_bare else "spaced", later[1:]))

        for form, labels in searches:
            for match in label_pattern(form, labels).finditer(text, start, start + LONGEST_OPTION):
                if self._is_label(match, text, start, is_expected=labels.upper() == expected.upper()):
                    return match
        return None

    def _is_label(self, match: re.Match[str], text: str, start: int, *, is_expected: bool) -> bool:
        if match["close"].strip() in ("-", "–", "/", ":") and match["close"].strip() != self.first["close"].strip():
            return False
        has_text_before = bool(text[start : match.start()].strip())
        has_text_after = bool(text[match.end() : match.end() + 20].strip())
        if not match["close"] or not is_expected:
            is_initial = INITIAL.search(text[max(start, match.start() - 12) : match.end() + 2])
            return (
                has_text_before
                and (has_text_after or (is_expected and self._is_wrapped_after(match)))
                and not is_initial
            )
        return True

    def _is_wrapped_after(self, label: re.Match[str]) -> bool:
        """Whether a letter at the end of a line is a label whose option went on to the next line."""
        below = next_row(self.rows, self.index)
        is_after_gap = label.string[: label.start()].endswith("  ") or len(self.pieces) == USUAL_COUNT - 1
        is_words_below = below is not None and _could_be_option(below) and len(below.text.split()) < 7
        return is_after_gap and is_words_below and not self.first["close"]

    def _next_line_begins_with(self, label: str) -> bool:
        row = next_row(self.rows, self.index)
        return row is not None and self._label_at_start(row, label) is not None

    def _label_at_start(self, row: Row, labels: str) -> re.Match[str] | None:
        if row.kind not in (Kind.TEXT, Kind.NUMBER):
            return None
        marked = label_pattern("marked first", labels + labels.swapcase()).match(row.text)
        match = marked or label_pattern("bare first", labels).match(row.text)
        if not match:
            return None
        if self.is_digits:
            is_alike = (match["open"] or "", match["close"]) == (self.first["open"] or "", self.first["close"])
            is_full = len(self.pieces) == self.digit_count >= USUAL_COUNT - 1
            return match if is_alike and not is_full and row.kind is Kind.TEXT else None
        if not marked and (row.text.strip() == match["label"] or match["label"] == "I") and self.first["close"]:
            return None
        return match

    def _take_next_line(self) -> bool:
        """Goes on to the line of the next label. The lines on the way are the rest of a long option."""
        wrapped: list[str] = []
        expected = self._unused[0]
        for index in following(self.rows, self.index, _MOST_WRAPPED_LINES):
            row = self.rows[index]
            if row.kind is Kind.NUMBER and _could_be_option(row):
                wrapped += [] if self.pieces[-1].text or wrapped else [row.text]  # else it is a page number
                continue
            label = self._label_at_start(row, expected)
            if not label and not wrapped and self.first["close"] and not self.is_digits and len(self.pieces) > 1:
                skipped = label_pattern("marked first", self._unused[1:2] or expected).match(row.text)
                label = skipped if skipped and skipped["close"] == self.first["close"] else None
            if row.kind is not Kind.TEXT or RULE.search(row.text) or self._begins_part(row, label):
                return False
            label = label or self._label_after_wrapped_words(row, expected)
            if label:
                self.pieces[-1].wrapped += [*wrapped, row.text[: label.start()]]
                self.index = index
                self._take_line(label)
                return True
            if self._begins_question(row) or (len(self.pieces) >= USUAL_COUNT and not self._has_long_options()):
                return False
            wrapped.append(row.text)
        return False

    def _label_after_wrapped_words(self, row: Row, expected: str) -> re.Match[str] | None:
        """The next label, in a line that begins with the rest of an option."""
        if row.lead:
            return None
        form = "spaced" if self.first["close"] else "wide"
        label = label_pattern(form, expected).search(row.text, 0, LONGEST_OPTION)
        if not label or row.text.lstrip()[0].islower():
            return label
        is_set_off = row.text[: label.start()].endswith("  ") or not self.pieces[-1].text
        is_same_series = len(self.pieces) > 1 and not self._begins_question(row) and not blanks.has_blank(row.text)
        return label if is_set_off and is_same_series else None

    def _begins_part(self, row: Row, label: re.Match[str] | None) -> bool:
        if label and len(self.pieces) < USUAL_COUNT and self.rows[self.index + 1] is row and len(row.text.split()) < 4:
            return False  # "C. Reading" may well be an option
        is_sentence_option = label is not None and self._has_long_options()
        return (
            rubrics.is_rubric(row.text) and not is_sentence_option and (label is None or bool(row.text[label.end() :]))
        )

    def _has_long_options(self) -> bool:
        return any(piece.end - piece.label.end() > 30 for piece in self.pieces)

    def _begins_question(self, row: Row) -> bool:
        is_numbered = row.lead is not None and (row.lead.is_marked or not row.body[:1].islower())
        begins_options = label_pattern("marked first", "Aa").match(row.text) or label_pattern("bare first", "A").match(
            row.text
        )
        return is_numbered or bool(begins_options)

    def _take_wrapped_end(self) -> None:
        """Takes the lines that finish the last option."""
        last = self.pieces[-1]
        for index in range(self.index + 1, min(len(self.rows), self.index + _MOST_WRAPPED_LINES)):
            row = self.rows[index]
            if not last.text:
                belongs = _could_be_option(row)
            else:
                is_text = row.kind is Kind.TEXT and not self._begins_question(row) and not blanks.has_blank(row.text)
                belongs = is_text and self._finishes(last, row, next_row(self.rows, index))
            if not belongs:
                return
            last.wrapped.append(row.text)
            self.index = index

    def _finishes(self, last: Piece, row: Row, after: Row | None) -> bool:
        text = row.text.strip()
        if prose.ends_sentence(last.text) or rubrics.is_rubric(text) or re.match(r"\W*\w+( \w+)? ?:", text):
            return False
        if all(prose.ends_sentence(piece.text) for piece in self.pieces[:-1]) and len(last.text) > 20:
            return True
        is_few_words = len(text.split()) <= 6 and bool(re.fullmatch(r"[A-Za-z'’ ,;-]+", text))
        if text[0].islower():
            return len(text.split()) <= 6 or len(last.text) > 25
        is_before_options = after is not None and after.lead is not None and bool(re.match(r"\(?A[.)]", after.body))
        return is_few_words and is_before_options and len(last.text.split()) + len(text.split()) <= 6


def _could_be_option(row: Row) -> bool:
    is_numbered = row.lead is not None and (row.lead.is_marked or row.body[:1].isupper())
    return row.kind in (Kind.TEXT, Kind.NUMBER) and not is_numbered and not blanks.has_blank(row.text)
