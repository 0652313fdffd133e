"""Finds each question's options, and makes them one row."""

import dataclasses
import functools
import itertools
import operator
import re
import statistics
from collections.abc import Iterator, Sequence

from cloze.exams import blanks
from cloze.exams.characters import one_line, without_glosses
from cloze.exams.lines import Line
from cloze.exams.paper import rubrics
from cloze.exams.paper.option_labels import (
    INITIAL,
    LONGEST_OPTION,
    RULE,
    TICKS,
    USUAL_COUNT,
    LabelReader,
    Piece,
    label_pattern,
)
from cloze.exams.paper.rows import LEAD, RUBRIC, Kind, Option, Row, next_row, row_of
from cloze.passage import LETTERS

_MAY_BEGIN = re.compile(r"(?<![A-Za-z])[AaFア1](?![A-Za-z\d])|A[.)]")
_TICKED_TEXT = re.compile(
    rf"^[{TICKS}] ?(?=\w)|(?<=[^*]) ?(?:[{TICKS}]|[(\[](?i:correct(?: answer)?|[x*✓✔])[)\]]"
    r"|(?:<-+|←|<=+) ?(?i:correct|right)? ?(?i:answer)?)$"
)
_CROSSED = re.compile(r"(?<=\S) ?(?:[✗✘❌]|\((?i:wrong|incorrect)\))$")
_LABEL_INSIDE = re.compile(r"(?:^| )\(?[A-H][.)] ?\S")
_NEXT_QUESTION = re.compile(rf"(?:(?<= )|(?<=[a-z])(?=\d+\.)){LEAD} *+(?=\S)")
_LABEL_IN_LINE = re.compile(r"(?<![A-Z])(?:([A-H])[.):]|(?<!\S)\(?([a-h])\)|(?<!\S)([A-H])(?= ))")
_ONLY_LABELS = re.compile(r"(?:(?i:no\.?|question|item|gap|blank|\d+\.?) ++)?\(?A[ .()]++B(?:[ .()]++[C-H])*+[.)]?")
_LOOSE = re.compile(r"(?:^ ?|  )\(?(?P<label>[C-Ec-e])[.)] ")
_PUPILS_BRACKETS = re.compile(r"(?:[(\[] *+[)\]]|_++)? *+")
_OPTION_LINE = re.compile(r" *+\(?(?P<label>[1-5A-Ea-e])[.)] [^_]{1,200}?(?P<brackets> ++[(\[] *+[)\]] *+)?$")


def without_answer_brackets(lines: Sequence[Line]) -> Iterator[Line]:
    """Drops the brackets for the pupil's answer, where they follow the last of three or more options."""
    labels = ""
    for line in lines:
        option = _OPTION_LINE.match(line.text) if len(line.text) < LONGEST_OPTION else None
        labels = labels[-4:] + option["label"].upper() if option else ""
        is_last = option and option["brackets"] and labels.endswith(("123", "1234", "ABC", "ABCD", "ABCDE"))
        yield line.part(0, option.start("brackets")) if option and is_last else line
        if option and option["brackets"]:
            labels = ""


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
    before = text[max(start, lead.start() - LONGEST_OPTION) : lead.start()]
    labels_before = list(_LABEL_IN_LINE.finditer(before))
    labels_after = list(itertools.islice(_LABEL_IN_LINE.finditer(text, lead.end(), lead.end() + LONGEST_OPTION), 2))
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
        reader = LabelReader(rows, index, first, digit_count)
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
    marked = [*label_pattern("marked", "Aa").finditer(text), *label_pattern("glued", "A").finditer(text)]
    letters = sorted(marked, key=lambda match: match.start())[-20:]
    letters += list(label_pattern("bare", "A").finditer(text))[-20:]
    others = [
        label_pattern("wide", "a").search(text, start + 1) if blanks.has_blank(text) else None,
        label_pattern("after sentence", "a").search(text, start + 1) if blanks.has_blank(text) else None,
        label_pattern("marked first", "Fア1").match(text, start),
        label_pattern("bare first", "Fア1a").match(text, start),
        label_pattern("marked first", "1").match(text) if start else None,
        label_pattern("bare first", "1").match(text) if start else None,
        label_pattern("spaced", "1").search(text, start + 1) if blanks.has_blank(text) else None,
    ]
    return letters + [match for match in others if match]


def _is_group(reader: LabelReader, before: str, has_lead: bool, above: Sequence[Row]) -> bool:
    """Tells options from dialogue, initials, numbered questions and directions that list the labels."""
    first, pieces = reader.first, reader.pieces
    texts = [piece.text for piece in pieces]
    if len(pieces) < 2 or any(RULE.search(text) for text in texts) or not any(texts):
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
        if label_pattern("marked", "A").search(texts[0]) or (len(pieces) < 3 and not is_spread):
            return False
        if sorted(piece.label["label"].upper() for piece in pieces) != list(reader.alphabet.upper()[: len(pieces)]):
            return has_lead and len(pieces) > 2  # else the capitals are words: "A man and I"
        if first["label"] == "a" and len(pieces) < 3:
            return False
        return has_lead or is_line_start or (len(pieces) > 2 and bool(re.search(r"(?: {2}|[.?!_] )$", before)))
    is_apart = has_lead or is_line_start or bool(re.search(r"(?: {2}|[.?!\"”_)] ?) *$", before[-20:]))
    return is_apart or len(pieces) > 2


def _are_numbered_options(
    reader: LabelReader, texts: Sequence[str], has_lead: bool, before: str, above: Sequence[Row]
) -> bool:
    """Options labelled 1, 2, 3 look like questions, so their surroundings must show what they are."""
    if not all(texts) or any(re.search(r"(?:^| )\(?[Aa][.)] ?\S| / |\S {3,}\S", text) for text in texts):
        return False
    if any(re.search(r"\S {3,}\S", piece.line.text[piece.label.end() : piece.end].strip()) for piece in reader.pieces):
        return False
    after = next_row(reader.rows, reader.index)
    if after and not after.lead and label_pattern("marked first", "Aa").match(after.text):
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
    return has_gap and not {1, 2} <= numbers and (is_short or (has_stem and (is_bare or len(texts) == USUAL_COUNT)))


def flag_lost_options(rows: Sequence[Row]) -> None:
    """A question with fewer options than those around it is at fault, if its next label is loose in the paper."""
    texts = [
        row.text for row in rows if row.kind in (Kind.TEXT, Kind.STEM) or (row.kind in RUBRIC and "  " in row.text)
    ]
    loose = {match["label"].upper() for text in texts if (match := _LOOSE.search(text))}
    groups = [row for row in rows if row.kind is Kind.OPTIONS]
    for index, row in enumerate(groups):
        counts = [len(other.options) for other in groups[max(0, index - 2) : index + 3]]
        if len(row.options) < statistics.median_high(counts) <= USUAL_COUNT + 1 and row.options[0].label in ("A", "a"):
            missing = LETTERS[len(row.options)]
            if missing in loose or f" {missing} " in f"{row.options[-1].text} ":
                row.fault = row.fault or f"its option {missing} seems to be out of place"


def _could_be_in_stem(row: Row) -> bool:
    return row.kind not in (Kind.OPTIONS, Kind.KEY) and not rubrics.is_heading(row.text)


def _options(pieces: Sequence[Piece], alphabet: str) -> tuple[Option, ...]:
    is_bulleted = all(piece.label["tick"] for piece in pieces)
    options = [_option(piece, alphabet, is_bulleted) for piece in pieces]
    options.sort(key=lambda option: option.label)
    texts = _without_separators([option.text for option in options])
    return tuple(dataclasses.replace(option, text=text) for option, text in zip(options, texts, strict=True))


def _option(piece: Piece, alphabet: str, is_bulleted: bool) -> Option:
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
        if _LABEL_INSIDE.search(option.text) and not INITIAL.search(option.text) and len(option.text) < 80:
            return f"the letters of the options are out of order at {option.text!r}"
    return ""
