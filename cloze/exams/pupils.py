"""A class's answers, as a spreadsheet exports them: one row a pupil, one column a question. Names are not kept."""

import collections
import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Sequence

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.tidy import normalise
from cloze.passage import LETTERS, Blank, Passage, blanks_of

_HEADER_WITHIN = 20  # rows
_QUESTION = re.compile(
    r"(?:(?:q|question|item|blank|gap|no|第)[ ._-]*|[#(])?(\d{1,6})(?:题|(?!\w)(?![/:-]\d).*)", re.DOTALL
)
_NOT_ANSWERS = re.compile(r".*[\[(] ?(?:score|points?|marks?|feedback) ?[\])]", re.DOTALL)
_NOT_A_PUPIL = re.compile(
    r"(?:answer )?key|(?:(?:correct|right) )?answers?|(?:class )?average|mean|total|% correct|答案"
)
_NO_ANSWER = re.compile(r"[-–—?*.]*|x|n/?a|blank|absent|[a-z](?: ?[,;/|] ?[a-z])+")
_LABEL = re.compile(r"\(?([a-z]|\d)(?:[.):].*)?", re.DOTALL)


def with_shares(passages: Sequence[Passage], text: str, name: str) -> list[Passage]:
    """The passages, with the share of pupils who chose each option. A pupil who answered nothing is left out."""
    blanks = blanks_of(passages)
    numbers = [blank.number for blank in blanks]
    if len(set(numbers)) < len(numbers):  # each passage starts again from 1, so the sheet must count straight through
        numbers = list(range(1, len(blanks) + 1))
    table = _answers(text, numbers, name)
    if not table:
        raise ClozeError(f"{name} holds no pupil's answers")
    cells = {(cell, blank) for row in table.values() for cell, blank in zip(row, blanks, strict=True)}
    readings = [_readings(cell, blank) for cell, blank in cells]
    # "a" may be a letter or an option's text, so the cells that can be read in only one way decide.
    as_text = sum(label is None for label, _ in readings) > sum(words is None for _, words in readings)
    if {cell for cell, _ in cells if not _NO_ANSWER.fullmatch(cell)} <= {"0", "1"}:
        raise ClozeError(f"{name} seems to hold marks, 0 and 1. It needs the option that each pupil chose.")
    counted = []
    for column, (number, blank) in enumerate(zip(numbers, blanks, strict=True)):
        counts = [0] * len(blank.options)
        for cell, pupils in collections.Counter(row[column] for row in table.values()).items():
            found = [choice for choice in _readings(cell, blank) if choice is not None]
            if found:
                counts[found[-1 if as_text else 0]] += pupils
            elif not _NO_ANSWER.fullmatch(cell) and not set(cell.upper()) <= set(LETTERS[: len(counts)]):  # "AB"
                line = next(line for line, row in table.items() if row[column] == cell)
                raise ClozeError(f"{name}, row {line}: {cell[:40]!r} is not an option of question {number}")
        counted.append(dataclasses.replace(blank, shares=tuple(count / len(table) for count in counts)))
    rest = iter(counted)
    return [dataclasses.replace(each, blanks=tuple(itertools.islice(rest, len(each.blanks)))) for each in passages]


def _answers(text: str, numbers: Sequence[int], name: str) -> dict[int, list[str]]:
    """Each pupil's cells in the order of `numbers`, by row number."""
    with storage.reading(name):
        sheets = [list(csv.reader(io.StringIO(text, newline=""), delimiter=mark)) for mark in ",;\t"]
    headers = [(rows, at, _columns(row)) for rows in sheets for at, row in enumerate(rows[:_HEADER_WITHIN])]
    wanted = set(numbers)
    rows, top, columns = max(headers, key=lambda header: len(wanted & set(header[2])), default=([], 0, {}))
    for number in numbers:
        if len(columns.get(number, [])) != 1:
            problem = "several columns" if number in columns else "no column"
            raise ClozeError(f"{name} has {problem} for question {number}. Head the columns like this: Name,1,2,3")
    places, table = [columns[number][0] for number in numbers], {}
    for line, row in enumerate(rows[top + 1 :], top + 2):
        cells = [*map(_clean, row), *[""] * len(rows[top])]
        if any(cells[len(rows[top]) :]):
            raise ClozeError(f"{name}, row {line} has more cells than the header")
        own, labels = [cells[place] for place in places], cells[: min(places)]
        answered = not all(map(_NO_ANSWER.fullmatch, own))
        if answered and row != rows[top] and not any(_NOT_A_PUPIL.fullmatch(label.rstrip(":")) for label in labels):
            table[line] = own
    return table


def _columns(header: Sequence[str]) -> dict[int, list[int]]:
    columns = collections.defaultdict(list)
    for place, cell in enumerate(map(_clean, header)):
        if (match := _QUESTION.fullmatch(cell)) and not _NOT_ANSWERS.fullmatch(cell):
            columns[int(match[1])].append(place)
    return dict(columns)


def _readings(cell: str, blank: Blank) -> tuple[int | None, int | None]:
    """The option that has this cell as its letter or number, and the one that has it as its text."""
    label = match[1] if (match := _LABEL.fullmatch(cell)) else cell
    labels = ((letter.lower(), str(number)) for number, letter in enumerate(LETTERS[: len(blank.options)], 1))
    return (
        next((place for place, own in enumerate(labels) if label in own), None),
        next((place for place, option in enumerate(blank.options) if _clean(option) == cell), None),
    )


def _clean(cell: str) -> str:
    return " ".join(normalise(cell).replace("’", "'").lower().split())
