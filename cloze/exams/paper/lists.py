"""Options that have no labels: "3. sold / owed / offered", the rows of a grid, and bullets."""

import itertools
import re
from collections.abc import Sequence

from cloze.exams import blanks, prose
from cloze.exams.characters import one_line
from cloze.exams.paper import rubrics
from cloze.exams.paper.options import is_only_labels, shared_styles
from cloze.exams.paper.rows import Kind, Option, Row, following, next_row

_MOST_OPTIONS = 8
_MOST_WORDS = 6
_LABEL = re.compile(r"(?:^|[\s,;/]++)\(?[A-Ha-h][.)] *+")
_SEPARATORS = (r"\|", " / ", "/", r"\n", " {2,}")
_FEW_WORDS = re.compile(r"[A-Za-z'’-]++(?: [A-Za-z'’-]++){0,3}")
_BULLET = re.compile(r" *+(?:(?:[-*+] )?\[(?P<box>[ xX*]?)\]|\((?P<round>[ xX*])\)|(?P<dot>[-+*•◦○◯●◉□☐☑☒▪])) ++(?=\S)")


def split(text: str) -> list[str]:
    """Options written in a row: with labels, or parted by bars, slashes or wide gaps."""
    text = text.strip()
    labelled = _LABEL.split(one_line(text))
    if len(labelled) > 2 and not labelled[0]:
        return labelled[1:]
    separator = next((mark for mark in _SEPARATORS if re.search(mark, text)), _SEPARATORS[0])
    return [one_line(option) for option in re.split(separator, text)]


def label(rows: Sequence[Row]) -> list[Row]:
    labelled: list[Row] = []
    index = 0
    column_count = 0  # of the grid whose head is above
    while index < len(rows):
        row = rows[index]
        if row.kind is not Kind.EMPTY and not row.lead:
            column_count = len(re.findall(r"\b[A-H]\b", row.text)) if is_only_labels(row) else 0
        is_after_blank = any(other.kind is Kind.TEXT and blanks.has_blank(other.text) for other in labelled[-3:])
        is_under_stem = is_after_blank and _is_under_stem(labelled)
        below = _bullets(rows, index) if is_after_blank else []
        below = below or (_bare_lines(rows, index) if is_under_stem else [])
        if len(below) > 1:
            labelled.append(Row(Kind.OPTIONS, row.line, options=tuple(below)))
            index += len(below)
            continue
        if is_under_stem and row.kind is Kind.TEXT and not row.lead and _ends_item(rows, index) and _is_parted(row):
            labelled.append(Row(Kind.OPTIONS, row.line, options=_listed(row)))
            index += 1
            continue
        index += 1
        is_numbered_text = row.kind is Kind.TEXT and row.lead
        could_be_list = is_numbered_text and not is_only_labels(row) and not rubrics.is_heading(row.text)
        options = _listed(row) if could_be_list and not _has_options_below(rows, index - 1) else ()
        if options and not re.search(r"[/|]", row.body) and not _is_in_grid(row, labelled, next_row(rows, index - 1)):
            options = ()
        if could_be_list and not options and re.fullmatch(" ".join([r"[A-Za-z'’-]++"] * column_count), row.body or "."):
            options = tuple(Option("", word) for word in row.body.split())
        labelled.append(Row(Kind.OPTIONS, row.line, row.lead, options) if options else row)
    return labelled


def _is_under_stem(above: Sequence[Row]) -> bool:
    """Whether the row above is a whole numbered sentence with a blank."""
    stem = above[-1]
    is_numbered = stem.lead is not None or (len(above) > 1 and above[-2].kind is Kind.NUMBER)
    is_sentence = stem.kind is Kind.TEXT and is_numbered and prose.ends_sentence(stem.text.rstrip(" *"))
    is_in_list = len(above) > 1 and above[-2].kind is Kind.TEXT and above[-2].lead is not None  # so a word bank follows
    return is_sentence and blanks.has_blank(stem.text) and not is_in_list


def _ends_item(rows: Sequence[Row], index: int) -> bool:
    below = next_row(rows, index)
    return below is None or below.lead is not None or below.kind is Kind.KEY or rubrics.is_rubric(below.text)


def _is_parted(row: Row) -> bool:
    return bool(re.search(r"[/|]|\S {2,}\S+ {2,}", row.text) and _listed(row))


def _bare_lines(rows: Sequence[Row], index: int) -> list[Option]:
    """A few words on each line, as a web form is copied."""

    def is_few_words(row: Row) -> bool:
        return (
            row.kind is Kind.TEXT and bool(_FEW_WORDS.fullmatch(row.text.strip())) and not rubrics.is_heading(row.text)
        )

    taken = list(itertools.takewhile(is_few_words, rows[index : index + _MOST_OPTIONS]))
    if not 3 <= len(taken) <= 5 or not _ends_item(rows, index + len(taken) - 1):
        return []
    return [Option("", row.text.strip(), text_styles=shared_styles(row.line, 0, len(row.text))) for row in taken]


def _listed(row: Row) -> tuple[Option, ...]:
    body = row.body.strip()
    if (
        len(body) > 300
        or (row.number or 0) >= 1000
        or re.search(r"^[,.;]|[_()]|\.{3}|[.?!]$|\d/\d", body)
        or blanks.has_blank(body)
    ):
        return ()
    texts = split(body)
    if len(texts) == 1 and len(body.split()) <= 2 * (body.count(",") + 1):
        texts = [text.strip() for text in body.split(",")]
    if not 2 <= len(texts) <= _MOST_OPTIONS or not all(0 < len(text.split()) <= _MOST_WORDS for text in texts):
        return ()
    if any(re.match(r"\d+(?:[.)]|$| [A-Z]\b)", text) for text in texts[1:]) and not texts[0][0].isdigit():
        return ()  # several answers of a key
    options = []
    position = len(row.text) - len(row.body)
    for text in texts:
        start = max(position, row.text.find(text, position))
        position = start + len(text)
        options.append(Option("", text, text_styles=shared_styles(row.line, start, position)))
    return tuple(options)


def _is_in_grid(row: Row, above: Sequence[Row], below: Row | None) -> bool:
    """Wide gaps alone may be a passage's spacing, unless the rows around are options too."""
    if below is None or below.kind is Kind.KEY or (below.number == (row.number or 0) + 1 and _listed(below)):
        return True
    previous = next((other for other in reversed(above[-2:]) if other.kind is not Kind.EMPTY), None)
    return previous is not None and (is_only_labels(previous) or previous.kind is Kind.OPTIONS)


def _has_options_below(rows: Sequence[Row], index: int) -> bool:
    """Whether a numbered row is a sentence, in which wide spaces are the blank."""
    for other in following(rows, index, 3):
        if rows[other].lead:
            return False
        if rows[other].kind is Kind.OPTIONS:
            return True
    return False


def _bullets(rows: Sequence[Row], index: int) -> list[Option]:
    options = []
    for row in rows[index : index + _MOST_OPTIONS + 1]:
        bullet = _BULLET.match(row.text) if row.kind is Kind.TEXT else None
        text = one_line(row.text[bullet.end() :]) if bullet else ""
        if not bullet or blanks.has_blank(text) or len(text.split()) > _MOST_WORDS:
            break
        if bullet["dot"] == "-" and text.endswith((".", "?", "!")):  # a turn in a dialogue
            break
        is_ticked = (bullet["box"] or bullet["round"] or " ") != " " or bullet["dot"] in ("●", "◉", "☑", "☒")
        is_ticked = is_ticked or bullet["dot"] == "+"
        styles = shared_styles(row.line, bullet.end(), len(row.text))
        options.append(Option("", text, is_ticked, text_styles=styles))
    is_a_list_in_the_text = len(options) > _MOST_OPTIONS or _has_options_below(rows, index + len(options) - 1)
    return [] if is_a_list_in_the_text else options
