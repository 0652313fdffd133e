"""The second stage of reading a paper: says what each line is."""

import re
from collections.abc import Sequence

from cloze.exams import blanks, directions, prose
from cloze.exams.characters import is_foreign, one_line
from cloze.exams.lines import Line, joined
from cloze.exams.paper import furniture, keys, lists, numbering, options, rubrics, side_by_side
from cloze.exams.paper.rows import UNNUMBERED_LEAD, Kind, Lead, Row, next_row, own_options, row_of

_NAMED_BLANK = re.compile(r"(?i:blank|gap|space)(?: (?i:no\.?|number))? ?[(\[#]?(\d{1,4})\b|^\W*(\d{1,4})\W*$")
_YEARS = range(1000, 2101)
_OPENS_SENTENCE = re.compile(r"""[A-Z"“‘'—–_(\[-]|\.{3}""")


def labelled(lines: Sequence[Line]) -> list[Row]:
    rows = rows_with_options(lines)
    keys.label(rows)
    rows = _with_wrapped_numbers_joined(rows)
    rows = _with_numbers_on_options([row for row in rows if not options.is_only_labels(row)])
    rows = list(rubrics.directions_on_own_row(rows))
    rubrics.label(rows)
    rows = [row for row in rows if not _is_translation(row)]
    _label_stems(rows)
    options.flag_lost_options(rows)
    return rows


def rows_with_options(lines: Sequence[Line]) -> list[Row]:
    rows: list[Row] = []
    lines = side_by_side.in_one_column(furniture.without_furniture(lines))
    for line in options.without_answer_brackets(numbering.with_plain_numbers(lines)):
        for before_key in keys.key_on_own_line(line):
            for part in options.one_question_a_line(before_key):
                row = row_of(part)
                if row.kind is not Kind.EMPTY or (rows and rows[-1].kind is not Kind.EMPTY):
                    rows.append(row)
    rows = keys.without_empty_prompts(rows)
    keys.label_plain_keys(rows)
    return lists.label(options.label(rows))


def _with_wrapped_numbers_joined(rows: Sequence[Row]) -> list[Row]:
    """A sentence that ends in a number may leave it on a line of its own, where it looks like a question's."""
    kept: list[Row] = []
    stem_number = None
    for row in rows:
        if kept and _finishes_sentence(row, kept[-1], stem_number):
            above = kept.pop()
            kept.append(row_of(joined([above.line, row.line], " ", above.place)))
            continue
        kept.append(row)
        if row.kind is not Kind.TEXT:
            stem_number = None
        elif row.lead and row.lead.is_marked:
            stem_number = row.number
    return kept


def _finishes_sentence(row: Row, above: Row, stem_number: int | None) -> bool:
    if row.number is None or row.kind is Kind.KEY or row.text.strip() != f"{row.number}.":
        return False
    if above.kind is not Kind.TEXT or not above.text.rstrip()[-1].islower():
        return False
    if stem_number is None:
        return row.number in _YEARS or rubrics.ends_open(above.text)
    return row.number not in (1, stem_number, stem_number + 1)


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
    index = 0
    while index < len(rows):
        row = rows[index]
        options_index = own_options(rows, index, 3 if row.body else 1) if row.kind in (Kind.TEXT, Kind.NUMBER) else None
        if options_index is not None:
            number = _number_for_options(rows[index:options_index], is_in_stem)
            if number is not None:
                rows[options_index].lead = Lead(number, 0, row.lead.key if row.lead else "", is_marked=True)
                index = options_index
                continue
        kept.append(row)
        if row.kind is Kind.OPTIONS:
            is_in_stem = False
        elif row.kind is Kind.TEXT and row.lead and row.lead.is_marked:
            is_in_stem = True
        index += 1
    return kept


def _number_for_options(rows: Sequence[Row], is_in_stem: bool) -> int | None:
    first = rows[0]
    if first.kind is Kind.NUMBER and first.lead:
        is_page_number = is_in_stem and not first.lead.is_marked
        return None if is_page_number else first.number
    if not first.lead and (is_in_stem or len(rows) > 1):
        return None
    text = one_line(" ".join([first.body, *(row.text for row in rows[1:])]))
    if not text.strip("_.() "):
        return first.number
    named = _NAMED_BLANK.search(text)
    if not named or (named[2] and not first.lead) or blanks.has_blank(text[: named.start()]):
        return None
    is_only_a_pointer = named[2] or len(text.split()) <= 3 or directions.strength(text) > 1
    return int(named[1] or named[2]) if is_only_a_pointer else None


def _label_stems(rows: Sequence[Row]) -> None:
    """A number begins a question if it is the next one, or if no sentence is running on to it."""
    previous: Row | None = None
    last_number = 0
    for index, row in enumerate(rows):
        text_above = previous.text if previous and previous.kind in (Kind.TEXT, Kind.STEM) else ""
        if row.kind is Kind.TEXT:
            is_stem = _is_stem(row, text_above, last_number) or _is_set_off(rows, index, text_above)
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
    is_first = row.number == 1 and row.body[:1].isupper()
    if is_next or is_first or not text_above:
        return True
    is_after_end = prose.ends_sentence(text_above) or rubrics.is_title(text_above) or blanks.has_blank(text_above[-12:])
    return is_after_end and row.lead.number not in _YEARS


def _is_set_off(rows: Sequence[Row], index: int, text_above: str) -> bool:
    """A number with no stop and out of step still begins a question, if a tab follows it and it has options."""
    row = rows[index]
    has_tab = row.lead is not None and row.text[: row.lead.end].endswith("  ") and bool(_OPENS_SENTENCE.match(row.body))
    is_after_end = prose.ends_sentence(text_above)
    return has_tab and is_after_end and "  " not in row.body.strip()[:20] and own_options(rows, index, 3) is not None


def _is_lone_stem(row: Row, text_above: str, below: Row | None, last_number: int) -> bool:
    """A number on a line of its own, over its question. A page's number is out of step, or has no text under it."""
    if not row.lead or row.body or not below or below.kind not in (Kind.TEXT, Kind.DIRECTIONS):
        return False
    if below.lead and below.lead.is_marked:
        return False
    is_next = row.number == last_number + 1
    if text_above and not rubrics.is_title(text_above):
        return row.lead.is_marked and is_next and prose.ends_sentence(text_above) and below.text.lstrip()[0].isupper()
    return row.lead.is_marked or is_next or row.number == 1 or not last_number
