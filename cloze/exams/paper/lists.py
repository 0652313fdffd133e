"""Options that have no labels: "3. sold / owed / offered", the rows of a grid, and bullets."""

import re
from collections.abc import Sequence

from cloze.exams import blanks
from cloze.exams.characters import one_line
from cloze.exams.paper.options import is_only_labels, shared_styles
from cloze.exams.paper.rows import Kind, Option, Row, following, next_row

_MOST_OPTIONS = 8
_MOST_WORDS = 6
_LABEL = re.compile(r"(?:^|[\s,;/]++)\(?[A-Ha-h][.)] *+")
_SEPARATORS = (r"\|", " / ", "/", r"\n", " {2,}")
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
    while index < len(rows):
        row = rows[index]
        is_after_blank = any(other.kind is Kind.TEXT and blanks.has_blank(other.text) for other in labelled[-3:])
        bullets = _bullets(rows, index) if is_after_blank else []
        if len(bullets) > 1:
            labelled.append(Row(Kind.OPTIONS, row.line, options=tuple(bullets)))
            index += len(bullets)
            continue
        index += 1
        could_be_list = row.kind is Kind.TEXT and row.lead and not is_only_labels(row)
        options = _listed(row) if could_be_list and not _has_options_below(rows, index - 1) else ()
        if options and not re.search(r"[/|]", row.body) and not _is_in_grid(row, labelled, next_row(rows, index - 1)):
            options = ()
        labelled.append(Row(Kind.OPTIONS, row.line, row.lead, options) if options else row)
    return labelled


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
        styles = shared_styles(row.line, bullet.end(), len(row.text))
        options.append(Option("", text, is_ticked, text_styles=styles))
    is_a_list_in_the_text = len(options) > _MOST_OPTIONS or _has_options_below(rows, index + len(options) - 1)
    return [] if is_a_list_in_the_text else options
