"""Sorts a table's rows into pupils, keys and totals, and reads each pupil's name and choices."""

import collections
import enum
import re
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.exams.sheets import headings, responses
from cloze.exams.sheets.answer_sheet import AnswerSheet, Choices, Pupil
from cloze.exams.sheets.headings import Role
from cloze.exams.sheets.matching import Match, Matcher
from cloze.exams.sheets.responses import Response
from cloze.exams.sheets.tables import Column, Table

_MOST_NAMED = 5  # rows or cells in one note
_LONGEST_NAME = 6  # words
_DATE_OR_TIME = re.compile(r"\d[-/:]\d")
_ANONYMOUS = "anonymous"  # what Microsoft Forms gives as the address of a guest


class _Kind(enum.Enum):
    PUPIL = enum.auto()
    ABSENT = enum.auto()
    KEY = enum.auto()
    NOT_A_PUPIL = enum.auto()
    EMPTY = enum.auto()


class RowReader:
    def __init__(self, match: Match, matcher: Matcher) -> None:
        self._matcher = matcher
        self._match = match
        self._table = match.table
        self._columns = [column for column in match.columns if column]
        self._cells = list(zip(*(column.cells for column in self._columns), strict=True))
        self._others = [column for column in self._table.columns if not any(column is used for used in self._columns)]

        by_text = by_label = by_number = written = 0
        for column, question in zip(self._columns, matcher.questions, strict=True):
            for cell, count in column.counts.items():
                response = question.read(cell)
                by_text += count * (response.by_text is not None and response.by_label is None and not response.empty)
                by_label += count * (response.by_text is None and response.by_label is not None)
                written += count * response.is_written_option
                by_number += count * (response.by_number is not None and not response.is_written_option)
        # "a" may be a letter or an option's text, so the cells that can be read in only one way decide.
        self._prefer_text = by_text > by_label
        self._is_in_numbers = by_number > 4 * written

    def read(self) -> AnswerSheet:
        names, identifiers = _names(self._table, self._others)
        pupils: list[Pupil] = []
        keys: list[Choices] = []
        set_aside = []
        spoilt = []
        for row, (place, cells) in enumerate(zip(self._table.places, self._cells, strict=True)):
            answers = self._responses(cells)
            label = names[row] or identifiers[row] or self._first_words(row)
            kind = self._kind(label, cells, answers, is_above_pupils=not pupils)
            if kind is _Kind.KEY:
                keys.append(self._choices(answers))
            if kind in (_Kind.KEY, _Kind.NOT_A_PUPIL):
                set_aside.append(f"{place} ({label[:40]})" if label else place)
            if kind is _Kind.PUPIL:
                self._require_readable(place, cells, answers)
                labelled = zip(self._matcher.labels, answers, strict=True)
                spoilt += [f"{place}, question {label}" for label, answer in labelled if answer.spoilt]
            if kind in (_Kind.PUPIL, _Kind.ABSENT):
                name = names[row] or identifiers[row] or place.capitalize()
                identifier = identifiers[row] if names[row] else ""
                pupils.append(Pupil(name, identifier, place, self._choices(answers), kind is _Kind.PUPIL))

        notes = [self._match.note] if self._match.note else []
        if set_aside:
            notes.append(f"Not counted as pupils: {_some(set_aside)}.")
        if spoilt:
            notes.append(f"Counted as wrong, as they do not name one option: {_some(spoilt)}.")
        return AnswerSheet(tuple(pupils), self._one_key(keys + self._keys_in_columns()), tuple(notes))

    def _responses(self, cells: Sequence[str]) -> list[Response]:
        return [question.read(cell) for question, cell in zip(self._matcher.questions, cells, strict=True)]

    def _choices(self, answers: Sequence[Response]) -> Choices:
        return tuple(answer.choice(self._prefer_text) for answer in answers)

    def _first_words(self, row: int) -> str:
        """A label such as "Key" is not always in the column of names."""
        cells = (column.cells[row].strip() for column in self._others)
        return next((cell for cell in cells if headings.words_of(cell) and not _DATE_OR_TIME.search(cell)), "")

    def _kind(self, label: str, cells: Sequence[str], answers: Sequence[Response], is_above_pupils: bool) -> _Kind:
        given = [
            (cell, answer)
            for cell, answer in zip(cells, answers, strict=True)
            if not answer.empty or answer.choice(self._prefer_text) is not None
        ]
        is_summary = headings.is_summary_label(label)
        if not given:
            if not any(character.isalnum() for character in label):
                return _Kind.EMPTY
            is_remark = len(label.split()) > _LONGEST_NAME or ":" in label or bool(_DATE_OR_TIME.search(label))
            return _Kind.NOT_A_PUPIL if is_summary or is_remark or headings.is_key_label(label) else _Kind.ABSENT

        if not any(answer.is_written_option for _, answer in given):
            if all(responses.is_figure(cell) for cell, _ in given):
                if is_summary or not self._is_in_numbers:
                    return self._kind_of_figures(label, [answer for _, answer in given], is_summary)
            elif not any(answer.is_readable for _, answer in given) and len(cells) > 1:
                remarks = {cell for cell, _ in given}
                if len(remarks) == 1 and len(remarks.pop()) > 2 and label and not is_summary:  # "ill", "not here"
                    return _Kind.ABSENT if len(given) in (1, len(cells)) and self._is_remark(given) else _Kind.PUPIL
                if is_above_pupils and all(len(cell) > 2 for cell, _ in given):  # a second row of headings
                    return _Kind.NOT_A_PUPIL
        if headings.is_key_label(label):
            return _Kind.KEY
        return _Kind.NOT_A_PUPIL if is_summary else _Kind.PUPIL

    def _is_remark(self, given: Sequence[tuple[str, Response]]) -> bool:
        """Where options are spelt out, one unknown word may as well be a misspelt answer."""
        return not self._prefer_text or len(given) > 1

    @staticmethod
    def _kind_of_figures(label: str, answers: Sequence[Response], is_summary: bool) -> _Kind:
        """A row of figures among rows of letters is a total, unless it is a named pupil's option numbers."""
        could_be_options = all(answer.by_number is not None for answer in answers)
        is_name = label and not headings.mentions_summary(label)
        return _Kind.PUPIL if could_be_options and is_name and not is_summary else _Kind.NOT_A_PUPIL

    def _require_readable(self, place: str, cells: Sequence[str], answers: Sequence[Response]) -> None:
        for label, cell, answer in zip(self._matcher.labels, cells, answers, strict=True):
            is_counted_from_zero = self._is_in_numbers and cell.strip() == "0"  # or it may mean no answer
            if not answer.is_readable or is_counted_from_zero:
                raise ClozeError(
                    f"{place}: {cell.strip()[:40]!r} is not an option of question {label}."
                    " Correct it, or empty the cell to count it as wrong"
                )

    def _keys_in_columns(self) -> list[Choices]:
        """Scanners and Moodle repeat the key beside each pupil's answers."""
        if not self._table.with_role(Role.KEY):
            return []
        match = self._matcher.match(self._table, Role.KEY)
        if not match.evidence:
            return []
        rows = set(zip(*(column.cells for column in match.columns if column), strict=True))
        return [self._choices(self._responses(cells)) for cells in rows]

    def _one_key(self, keys: Sequence[Choices]) -> Choices | None:
        key = []
        for label, choices in zip(self._matcher.labels, zip(*keys, strict=True), strict=False):
            given = set(choices) - {None}
            if len(given) > 1:
                raise ClozeError(
                    f"it has two keys for question {label}, so it seems to hold several versions of the paper."
                    " Save a sheet for each version, and mark each with its own exam"
                )
            key.append(given.pop() if given else None)
        return tuple(key) if any(choice is not None for choice in key) else None


def _names(table: Table, others: Sequence[Column]) -> tuple[list[str], list[str]]:
    """Each row's name and identifier. Either may be empty."""
    parts = [column.cells for column in table.with_role(Role.NAME_PART)]
    joined = [" ".join(cells) for cells in zip(*parts, strict=True)]
    whole = [column.cells for column in table.with_role(Role.NAME)]
    # One part beside "Name" makes that the other part: "Surname, Name".
    if len(parts) == 1 and len(whole) == 1:
        columns = table.with_role(Role.NAME, Role.NAME_PART)
        joined, whole = [" ".join(cells) for cells in zip(*(column.cells for column in columns), strict=True)], []
    sources = [*whole, joined] if joined else whole
    identifiers = [column.cells for column in table.with_role(Role.IDENTIFIER) if not _counts_rows(column)]
    if not any(cell.strip() for cells in sources for cell in cells):
        sources = [column.cells for column in others if _looks_like_names(column)][:1]
    if not sources and not identifiers:
        identifiers = [column.cells for column in others[:1] if not any(map(_DATE_OR_TIME.search, column.cells))]
    return _first_filled(sources, len(table.places)), _first_filled(identifiers, len(table.places))


def _counts_rows(column: Column) -> bool:
    """As the "ID" of Microsoft Forms does."""
    return column.heading.text == "id" and all(len(cell) < 4 for cell in column.counts)


def _looks_like_names(column: Column) -> bool:
    names = [cell for cell in column.filled_counts if headings.words_of(cell) and not _DATE_OR_TIME.search(cell)]
    return column.heading.role is Role.ANSWERS and 2 * len(names) >= sum(column.filled_counts.values()) > 0


def _first_filled(columns: Sequence[Sequence[str]], row_count: int) -> list[str]:
    if not columns:
        return [""] * row_count
    rows = ((" ".join(cell.split()) for cell in cells) for cells in zip(*columns, strict=True))
    return [next((cell for cell in cells if cell and cell != _ANONYMOUS), "") for cells in rows]


def _some(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else ""
    return "; ".join(items[:_MOST_NAMED]) + more


def repeated_names(pupils: Sequence[Pupil]) -> list[str]:
    """A note, if two pupils have one name."""
    places = collections.defaultdict(list)
    for pupil in pupils:
        places[pupil.name].append(pupil.place)
    repeats = [f"{name} ({', '.join(found[:_MOST_NAMED])})" for name, found in places.items() if len(found) > 1]
    return [f"These names come more than once, and each is marked apart: {_some(repeats)}."] if repeats else []
