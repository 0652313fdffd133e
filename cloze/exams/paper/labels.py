"""The second stage of reading a paper: says what each line is."""

import re
from collections.abc import Sequence

from cloze.exams import blanks, directions, prose
from cloze.exams.characters import is_foreign
from cloze.exams.lines import Line
from cloze.exams.paper import furniture, keys, lists, options, rubrics
from cloze.exams.paper.rows import UNNUMBERED_LEAD, Kind, Lead, Row, next_row, row_of

_NAMED_BLANK = re.compile(r"(?i:blank|gap|space)(?: (?i:no\.?|number))? ?[(\[#]?(\d{1,4})\b|^\W*(\d{1,4})\W*$")
_OPENS_SENTENCE = re.compile(r"""[A-Z"“‘'—–_(\[-]|\.{3}""")


def labelled(lines: Sequence[Line]) -> list[Row]:
    rows = rows_with_options(lines)
    keys.label(rows)
    rows = _with_numbers_on_options([row for row in rows if not options.is_only_labels(row)])
    rows = list(rubrics.directions_on_own_row(rows))
    rubrics.label(rows)
    rows = [row for row in rows if not _is_translation(row)]
    _label_stems(rows)
    return rows


def rows_with_options(lines: Sequence[Line]) -> list[Row]:
    rows: list[Row] = []
    for line in furniture.without_furniture(lines):
        for before_key in keys.key_on_own_line(line):
            for part in options.one_question_a_line(before_key):
                row = row_of(part)
                if row.kind is not Kind.EMPTY or (rows and rows[-1].kind is not Kind.EMPTY):
                    rows.append(row)
    keys.label_plain_keys(rows)
    return lists.label(options.label(rows))


def _is_translation(row: Row) -> bool:
    is_item = row.lead is not None or blanks.has_blank(row.text)
    return (
        row.kind is Kind.TEXT
        and not is_item
        and is_foreign(row.text)
        and not re.search(r"[a-z]+ [a-z]+ [a-z]+[.?!]", row.text)
    )


def _with_numbers_on_options(rows: Sequence[Row]) -> list[Row]:
    """Options take the number that stands above them, alone or in "Choose the word for blank 3"."""
    kept: list[Row] = []
    is_in_stem = False
    for index, row in enumerate(rows):
        below = next_row(rows, index)
        number = None
        if below and below.kind is Kind.OPTIONS and not below.lead:
            number = _number_for_options(row, is_in_stem)
        if below and number is not None:
            below.lead = Lead(number, 0, row.lead.key if row.lead else "", is_marked=True)
            continue
        kept.append(row)
        if row.kind is Kind.OPTIONS:
            is_in_stem = False
        elif row.kind is Kind.TEXT and row.lead and row.lead.is_marked:
            is_in_stem = True
    return kept


def _number_for_options(row: Row, is_in_stem: bool) -> int | None:
    if row.kind is Kind.NUMBER and row.lead:
        is_page_number = is_in_stem and not row.lead.is_marked
        return None if is_page_number else row.number
    if row.kind is not Kind.TEXT:
        return None
    named = _NAMED_BLANK.search(row.body)
    if named and (named[2] or directions.term_count(row.body) > 1 or len(row.body.split()) <= 3):
        return int(named[1] or named[2]) if row.lead or named[1] else None
    is_only_a_rule = not row.body.strip("_.() ")
    return row.number if is_only_a_rule else None


def _label_stems(rows: Sequence[Row]) -> None:
    """A number begins a question if it is the next one, or if no sentence is running on to it."""
    previous: Row | None = None
    last_number = 0
    for index, row in enumerate(rows):
        text_above = previous.text if previous and previous.kind in (Kind.TEXT, Kind.STEM) else ""
        if row.kind is Kind.TEXT:
            is_stem = _is_stem(row, text_above, last_number)
        else:
            is_stem = row.kind is Kind.NUMBER and _is_lone_stem(row, text_above, next_row(rows, index), last_number)
        if is_stem:
            row.kind = Kind.STEM
        if row.lead and row.kind in (Kind.STEM, Kind.OPTIONS):
            last_number = row.lead.number
        if row.kind is not Kind.NUMBER:
            previous = row


def _is_stem(row: Row, text_above: str, last_number: int) -> bool:
    if not row.lead:
        return bool(UNNUMBERED_LEAD.match(row.text))
    is_next = row.number == last_number + 1
    if not row.lead.is_marked:
        opens_sentence = bool(_OPENS_SENTENCE.match(row.body)) and row.text[row.lead.end - 1] == " "
        return opens_sentence and (is_next or (not text_above and row.lead.number < 1000))
    if is_next or not text_above:
        return True
    is_year = 1000 <= row.lead.number <= 2100
    is_after_end = prose.ends_sentence(text_above) or rubrics.is_title(text_above) or blanks.has_blank(text_above[-12:])
    return is_after_end and not is_year


def _is_lone_stem(row: Row, text_above: str, below: Row | None, last_number: int) -> bool:
    """A number on a line of its own, over its question. A page's number is out of step, or has no text under it."""
    if not row.lead or not below or below.kind not in (Kind.TEXT, Kind.DIRECTIONS):
        return False
    if below.lead and below.lead.is_marked:
        return False
    is_next = row.number == last_number + 1
    if text_above and not rubrics.is_title(text_above):
        return row.lead.is_marked and is_next and prose.ends_sentence(text_above)
    return row.lead.is_marked or is_next or row.number == 1 or not last_number
