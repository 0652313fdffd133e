"""Finds each question's options, and makes them one row."""

import dataclasses
import functools
import itertools
import operator
import re
import statistics
from collections.abc import Iterator, Sequence

from cloze.exams import blanks, prose
from cloze.exams.characters import one_line, without_glosses
from cloze.exams.lines import Line
from cloze.exams.paper import rubrics
from cloze.exams.paper.rows import LEAD, RUBRIC, Kind, Option, Row, following, next_row, row_of
from cloze.passage import LETTERS

_ALPHABETS = {"A": LETTERS, "a": LETTERS.lower(), "F": "FGHJK", "1": "12345678", "ア": "アイウエオ"}
_LONGEST = 400  # characters of an option
_MOST_WRAPPED_LINES = 5
_USUAL_COUNT = 4

_TICKS = "*✓✔√☑✅☒"
_BULLET = r"(?:(?:[-•◦○●□☐▪·o]|\[ ?\]) ++)?"
_TICK = rf"(?P<tick>[{_TICKS}=] ?|\[[xX*]\] )?"
_MARKED = r"(?P<open>[(\[])?(?P<label>%s)(?P<close>\*?[.)](?<=\*.)| ?\.(?![a-z]\.|\.)|[)\]]\.?|:|/(?= )| ?[-–](?= ))"
_BARE = r"(?P<open>)(?P<label>%s)(?P<close>),?(?= |$)"
_STARTS_WORD = r"(?:(?<![\w'’.-])|(?<=\d[.)]))"
_FORMS = {
    "marked": rf"{_TICK}{_STARTS_WORD}{_MARKED}",
    "glued": rf"(?P<tick>)(?<=[a-z.\d\u4e00-\u9fff])(?<![A-Z]\.)(?=[A-Z][.)]){_MARKED}",
    "spaced": rf"(?<!\S){_TICK}{_MARKED}",
    "wide": rf"(?<=  ){_TICK}{_BARE}",
    "bare": rf"(?:(?<!\S)|(?<=\d[.)])){_TICK}{_BARE}",
    "marked first": rf" *+{_BULLET}{_TICK}{_MARKED}",
    "bare first": rf" *+{_BULLET}{_TICK}{_BARE}",
}
_MAY_BEGIN = re.compile(r"(?<![A-Za-z])[AaFア1](?![A-Za-z\d])|A[.)]")
_TICKED_TEXT = re.compile(
    rf"^[{_TICKS}] ?(?=\w)|(?<=[^*]) ?(?:[{_TICKS}]|[(\[](?i:correct(?: answer)?|[x*✓✔])[)\]]"
    r"|(?:<-+|←|<=+) ?(?i:correct|right)? ?(?i:answer)?)$"
)
_CROSSED = re.compile(r"(?<=\S) ?(?:[✗✘❌]|\((?i:wrong|incorrect)\))$")
_LABEL_INSIDE = re.compile(r"(?:^| )\(?[A-H][.)] ?\S")
_INITIAL = re.compile(r"\b(?:Mrs?|Ms|Dr)\b|\b[A-Z]\. ?[A-Z]\.|[A-Z][a-z]+ [A-Z]\. [A-Z]")
_RULE = re.compile(r"__|(?<!\S)_(?!\S)|(?<!\S)-{4}|\( +\)|\.{7}")
_NEXT_QUESTION = re.compile(rf"(?:(?<= )|(?<=[a-z])(?=\d+\.)){LEAD} *+(?=\S)")
_LABEL_IN_LINE = re.compile(r"(?<![A-Z])(?:([A-H])[.):]|(?<!\S)\(?([a-h])\)|(?<!\S)([A-H])(?= ))")
_ONLY_LABELS = re.compile(r"(?:(?i:no\.?|question|item|gap|blank|\d+\.?) ++)?\(?A[ .()]++B(?:[ .()]++[C-H])*+[.)]?")
_LOOSE = re.compile(r"(?:^ ?|  )\(?(?P<label>[C-Ec-e])[.)] ")
_PUPILS_BRACKETS = re.compile(r"(?:[(\[] *+[)\]]|_++)? *+")


@dataclasses.dataclass(slots=True)
class _Piece:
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
def _pattern(form: str, labels: str) -> re.Pattern[str]:
    no_decimal = r"(?!\d|[.,:]\d)" if labels[0].isdigit() else ""
    return re.compile(_FORMS[form] % f"[{labels}]{no_decimal}")


def is_only_labels(row: Row) -> bool:
    """Whether a row is the head of a grid, or a row of an answer sheet."""
    return row.kind is Kind.TEXT and bool(_ONLY_LABELS.fullmatch(row.text.strip()))


def one_question_a_line(line: Line) -> Iterator[Line]:
    """Cuts a line where another question begins: "... D. lucky 22. A. put up with"."""
    text = line.text
    start = 0
    if len(text) > 20 and _MAY_BEGIN.search(text, 8):
        for lead in _NEXT_QUESTION.finditer(text, 6):
            if not lead["bare_key"] and _begins_question(text, start, lead):
                yield line.part(start, lead.start())
                start = lead.start()
    yield line.part(start) if start else line


def _begins_question(text: str, start: int, lead: re.Match[str]) -> bool:
    before = text[max(start, lead.start() - _LONGEST) : lead.start()]
    labels_before = list(_LABEL_IN_LINE.finditer(before))
    labels_after = list(itertools.islice(_LABEL_IN_LINE.finditer(text, lead.end(), lead.end() + _LONGEST), 2))
    letters_after = "".join(label[label.lastindex or 0].upper() for label in labels_after)
    if letters_after != "AB":
        return False
    is_at_options = labels_after[0].start() <= lead.end() + 1
    if len(labels_before) > 1 and before[labels_before[-1].end() :].strip():
        is_after_options = labels_before[-1][labels_before[-1].lastindex or 0].upper() != "A"
        return is_after_options and (is_at_options or bool(lead["stop"]))
    return is_at_options and bool(lead["stop"]) and bool(re.search(r"[a-z_ ][.?!\"”]+ *$", before[-9:]))


def label(rows: Sequence[Row]) -> list[Row]:
    """The rows, with those that hold one question's options joined."""
    labelled: list[Row] = []
    digit_count = 0  # of the last options that were labelled 1, 2, 3
    index = 0
    while index < len(rows):
        row = rows[index]
        group = _group_at(rows, index, labelled, digit_count) if row.kind is Kind.TEXT else None
        if group is None:
            labelled.append(row)
            index += 1
            continue
        new_rows, index = group
        labelled += new_rows
        if labelled[-1].options[0].label == "1":
            digit_count = len(labelled[-1].options)
    return labelled


def _group_at(rows: Sequence[Row], index: int, above: Sequence[Row], digit_count: int) -> tuple[list[Row], int] | None:
    """The row of options that begins in this row, after any text before it; and the index of the next row."""
    row = rows[index]
    if not _MAY_BEGIN.search(row.text) or is_only_labels(row):
        return None
    for first in _first_labels(row):
        reader = _Reader(rows, index, first, digit_count)
        reader.read()
        before = row.text[: first.start()]
        has_lead = row.lead is not None and 0 < row.lead.end <= first.start() + 1
        has_lead = has_lead and bool(_PUPILS_BRACKETS.fullmatch(before[row.lead.end if row.lead else 0 :]))
        if not _is_group(reader, before, has_lead, above):
            continue
        source = "\n".join(other.text for other in rows[index : reader.index + 1] if other.text.strip())
        has_text_before = not has_lead and bool(re.search(r"[\w)]", before.removeprefix("o ")))
        line = Line(source[first.start() :] if has_text_before else source, row.place)
        options = _options(reader.pieces, reader.alphabet)
        group = Row(Kind.OPTIONS, line, row.lead if has_lead else None, options, _fault(options, reader.alphabet))
        text_rows = [row_of(row.line.part(0, first.start()))] if has_text_before else []
        return [*text_rows, group], reader.index + 1
    return None


def _first_labels(row: Row) -> list[re.Match[str]]:
    """Where the first option could begin, the likeliest first."""
    text = row.text
    start = row.lead.end if row.lead else 0
    marked = [*_pattern("marked", "Aa").finditer(text), *_pattern("glued", "A").finditer(text)]
    letters = sorted(marked, key=lambda match: match.start())[-20:]
    letters += list(_pattern("bare", "A").finditer(text))[-20:]
    others = [
        _pattern("marked first", "Fア1").match(text, start),
        _pattern("bare first", "Fア1a").match(text, start),
        _pattern("marked first", "1").match(text) if start else None,
        _pattern("bare first", "1").match(text) if start else None,
        _pattern("spaced", "1").search(text, start + 1) if blanks.has_blank(text) else None,
    ]
    return letters + [match for match in others if match]


class _Reader:
    """Reads on from a first label, along its line and down the next ones."""

    def __init__(self, rows: Sequence[Row], index: int, first: re.Match[str], digit_count: int) -> None:
        self.rows = rows
        self.index = index
        """Of the last row that was taken."""
        self.first = first
        self.alphabet = _ALPHABETS[first["label"]]
        self.is_digits = first["label"] == "1"
        self.digit_count = digit_count
        self.pieces: list[_Piece] = []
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
            piece = _Piece(label, line, len(line.text))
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
        could_be_bare = is_bare or (expected.isupper() and len(self.pieces) < _USUAL_COUNT)
        if could_be_bare and expected not in "Ii" and not self._next_line_begins_with(expected):
            searches.append(("bare", expected))
        if later[1:]:  # options in columns, or a letter that was skipped
            searches.append(("wide" if is_bare else "spaced", later[1:]))

        for form, labels in searches:
            for match in _pattern(form, labels).finditer(text, start, start + _LONGEST):
                if self._is_label(match, text, start, is_expected=labels.upper() == expected.upper()):
                    return match
        return None

    def _is_label(self, match: re.Match[str], text: str, start: int, *, is_expected: bool) -> bool:
        if match["close"].strip() in ("-", "–", "/", ":") and match["close"].strip() != self.first["close"].strip():
            return False
        has_text_before = bool(text[start : match.start()].strip())
        has_text_after = bool(text[match.end() : match.end() + 20].strip())
        if not match["close"] or not is_expected:
            is_initial = _INITIAL.search(text[max(start, match.start() - 12) : match.end() + 2])
            return (
                has_text_before
                and (has_text_after or (is_expected and self._is_wrapped_after(match)))
                and not is_initial
            )
        return True

    def _is_wrapped_after(self, label: re.Match[str]) -> bool:
        """Whether a letter at the end of a line is a label whose option went on to the next line."""
        below = next_row(self.rows, self.index)
        is_after_gap = label.string[: label.start()].endswith("  ") or len(self.pieces) == _USUAL_COUNT - 1
        is_words_below = below is not None and _could_be_option(below) and len(below.text.split()) < 7
        return is_after_gap and is_words_below and not self.first["close"]

    def _next_line_begins_with(self, label: str) -> bool:
        row = next_row(self.rows, self.index)
        return row is not None and self._label_at_start(row, label) is not None

    def _label_at_start(self, row: Row, labels: str) -> re.Match[str] | None:
        if row.kind not in (Kind.TEXT, Kind.NUMBER):
            return None
        marked = _pattern("marked first", labels + labels.swapcase()).match(row.text)
        match = marked or _pattern("bare first", labels).match(row.text)
        if not match:
            return None
        if self.is_digits:
            is_alike = (match["open"] or "", match["close"]) == (self.first["open"] or "", self.first["close"])
            is_full = len(self.pieces) == self.digit_count >= _USUAL_COUNT - 1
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
                skipped = _pattern("marked first", self._unused[1:2] or expected).match(row.text)
                label = skipped if skipped and skipped["close"] == self.first["close"] else None
            if row.kind is not Kind.TEXT or _RULE.search(row.text) or self._begins_part(row, label):
                return False
            if not label and not row.lead and row.text.lstrip()[0].islower():
                label = _pattern("spaced" if self.first["close"] else "wide", expected).search(row.text, 0, _LONGEST)
            if label:
                self.pieces[-1].wrapped += [*wrapped, row.text[: label.start()]]
                self.index = index
                self._take_line(label)
                return True
            if self._begins_question(row) or (len(self.pieces) >= _USUAL_COUNT and not self._has_long_options()):
                return False
            wrapped.append(row.text)
        return False

    def _begins_part(self, row: Row, label: re.Match[str] | None) -> bool:
        if label and len(self.pieces) < _USUAL_COUNT and self.rows[self.index + 1] is row and len(row.text.split()) < 4:
            return False  # "C. Reading" may well be an option
        is_sentence_option = label is not None and self._has_long_options()
        return (
            rubrics.is_rubric(row.text) and not is_sentence_option and (label is None or bool(row.text[label.end() :]))
        )

    def _has_long_options(self) -> bool:
        return any(piece.end - piece.label.end() > 30 for piece in self.pieces)

    def _begins_question(self, row: Row) -> bool:
        is_numbered = row.lead is not None and (row.lead.is_marked or not row.body[:1].islower())
        begins_options = _pattern("marked first", "Aa").match(row.text) or _pattern("bare first", "A").match(row.text)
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

    def _finishes(self, last: _Piece, row: Row, after: Row | None) -> bool:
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


def _is_group(reader: _Reader, before: str, has_lead: bool, above: Sequence[Row]) -> bool:
    """Tells options from dialogue, initials, numbered questions and directions that list the labels."""
    first, pieces = reader.first, reader.pieces
    texts = [piece.text for piece in pieces]
    if len(pieces) < 2 or any(_RULE.search(text) for text in texts) or not any(texts):
        return False
    if before.rstrip().endswith(("(", "[")) or (first["open"] and first["close"].strip() in (".", ":")):
        return False  # the options are in the sentence
    if not has_lead and (texts[0] in ("", ",") or texts[0].startswith(", ")):
        return False
    if any(re.search(r"(?<!\S)\d+[.)]$", text) and len(text) > 4 for text in texts[:-1]) and not first["close"]:
        return False  # a key: "1. A (go) 2. B (bed)"
    if first["close"] == ":" and len(pieces) < 3 and re.search(r"[.?!]", "".join(texts)):
        return False

    line_count = len({id(piece.line) for piece in pieces})
    is_spread = line_count == len(pieces) or any("  " in piece.line.text[piece.end - 2 : piece.end] for piece in pieces)
    is_line_start = not re.search(r"\w", before)
    if reader.is_digits:
        return _are_numbered_options(reader, texts, has_lead, before, above)
    if not first["close"]:
        if _pattern("marked", "A").search(texts[0]) or (len(pieces) < 3 and not is_spread):
            return False
        if sorted(piece.label["label"].upper() for piece in pieces) != list(reader.alphabet.upper()[: len(pieces)]):
            return has_lead and len(pieces) > 2  # else the capitals are words: "A man and I"
        if first["label"] == "a" and not (is_spread and len(pieces) > 2):
            return False
        return has_lead or is_line_start or (len(pieces) > 2 and bool(re.search(r"(?: {2}|[.?!_] )$", before)))
    is_apart = has_lead or is_line_start or bool(re.search(r"(?: {2}|[.?!\"”_)] ?) *$", before[-20:]))
    return is_apart or len(pieces) > 2


def _are_numbered_options(
    reader: _Reader, texts: Sequence[str], has_lead: bool, before: str, above: Sequence[Row]
) -> bool:
    """Options labelled 1, 2, 3 look like questions, so their surroundings must show what they are."""
    if not all(texts) or any(re.search(r"(?:^| )\(?[Aa][.)] ?\S| / |\S {3,}\S", text) for text in texts):
        return False
    if any(re.search(r"\S {3,}\S", piece.line.text[piece.label.end() : piece.end].strip()) for piece in reader.pieces):
        return False
    after = next_row(reader.rows, reader.index)
    if after and not after.lead and _pattern("marked first", "Aa").match(after.text):
        return False
    if has_lead:
        return len(texts) > 2
    stem = list(itertools.takewhile(_could_be_in_stem, reversed(above[-30:])))
    stem_text = "\n".join([*(row.text for row in reversed(stem)), before])
    if len(texts) == reader.digit_count and any(row.lead for row in stem):
        return True
    is_short = all(len(text.split()) <= 6 and not text.endswith(("?", ".")) for text in texts)
    has_stem = any(row.lead for row in stem[:8]) or bool(re.search(r"(?im)^ *(?:question|q) ?:", stem_text))
    is_one_line = reader.pieces[0].line is reader.pieces[-1].line and len(texts) > 2
    first_label = reader.first[0].strip()
    has_other_shape = any(row.lead and row.text[: row.lead.end].strip()[-1] != first_label[-1] for row in stem[:4])
    if has_stem and is_short and (is_one_line or (has_other_shape and len(texts) > 2)):
        return True
    has_gap = blanks.has_blank(stem_text) or bool(re.search(r"[a-z] {3,}[a-z.]", stem_text))
    numbers = {mark.number for mark in blanks.clear_marks(stem_text) if not mark.rule}
    is_bare = not reader.first["close"]
    return has_gap and not {1, 2} <= numbers and (is_short or (has_stem and (is_bare or len(texts) == _USUAL_COUNT)))


def flag_lost_options(rows: Sequence[Row]) -> None:
    """A question with fewer options than those around it is at fault, if its next label is loose in the paper."""
    texts = [
        row.text for row in rows if row.kind in (Kind.TEXT, Kind.STEM) or (row.kind in RUBRIC and "  " in row.text)
    ]
    loose = {match["label"].upper() for text in texts if (match := _LOOSE.search(text))}
    groups = [row for row in rows if row.kind is Kind.OPTIONS]
    for index, row in enumerate(groups):
        counts = [len(other.options) for other in groups[max(0, index - 2) : index + 3]]
        if len(row.options) < statistics.median_high(counts) <= _USUAL_COUNT + 1 and row.options[0].label in ("A", "a"):
            missing = LETTERS[len(row.options)]
            if missing in loose or f" {missing} " in f"{row.options[-1].text} ":
                row.fault = row.fault or f"its option {missing} seems to be out of place"


def _could_be_in_stem(row: Row) -> bool:
    return row.kind not in (Kind.OPTIONS, Kind.KEY) and not rubrics.is_heading(row.text)


def _options(pieces: Sequence[_Piece], alphabet: str) -> tuple[Option, ...]:
    is_bulleted = all(piece.label["tick"] for piece in pieces)
    options = [_option(piece, alphabet, is_bulleted) for piece in pieces]
    options.sort(key=lambda option: option.label)
    texts = _without_separators([option.text for option in options])
    return tuple(dataclasses.replace(option, text=text) for option, text in zip(options, texts, strict=True))


def _option(piece: _Piece, alphabet: str, is_bulleted: bool) -> Option:
    label = piece.label["label"]
    text = one_line(without_glosses(piece.text)) or piece.text.strip("()")
    text, tick_count = _TICKED_TEXT.subn("", _CROSSED.sub("", text))
    is_ticked = tick_count or "*" in piece.label["close"] or (piece.label["tick"] and not is_bulleted)
    return Option(
        label=label if label in alphabet else label.swapcase(),
        text=text.strip(),
        is_ticked=bool(is_ticked),
        label_styles=shared_styles(piece.line, *piece.label.span("label")),
        text_styles=shared_styles(piece.line, piece.label.end(), piece.end),
    )


def shared_styles(line: Line, start: int, end: int) -> int:
    characters = zip(line.text[start:end], line.styles[start:end], strict=False)
    styles = [style for character, style in characters if character.isalnum()]
    return functools.reduce(operator.and_, styles) if styles else 0


def _without_separators(texts: list[str]) -> list[str]:
    """Drops the commas of "A. go, B. ran, C. sat". If the last option has one too, they are what is tested."""
    for separator in ",;":
        if all(text.endswith(separator) for text in texts[:-1]) and not texts[-1].endswith((",", ";", ":")):
            bare = [text.removesuffix(separator).rstrip() for text in texts[:-1]] + [texts[-1].removesuffix(".")]
            words = {re.sub(r"\W", "", text) for text in bare}
            return bare if len(words) == len(bare) else texts
    return texts


def _fault(options: Sequence[Option], alphabet: str) -> str:
    for option, expected in zip(options, alphabet, strict=False):
        if option.label != expected:
            return f"the letters of the options are out of order at {f'{option.label}. {option.text}'[:40]!r}"
        if _LABEL_INSIDE.search(option.text) and not _INITIAL.search(option.text) and len(option.text) < 80:
            return f"the letters of the options are out of order at {option.text!r}"
    return ""
