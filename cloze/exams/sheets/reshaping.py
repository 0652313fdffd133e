"""Gives each question a column, where a sheet has several answers in a cell, or a row for each answer."""

import collections
import dataclasses
import re
from collections.abc import Callable, Sequence

from cloze.exams.sheets import headings, responses
from cloze.exams.sheets.headings import PART, Heading, Role
from cloze.exams.sheets.responses import Question
from cloze.exams.sheets.tables import Column, Table
from cloze.passage import LETTERS, Passage, blanks_of

_MOODLE_PART = re.compile(r"(?:^|; )[^\W\d]+ \d{1,3} ?:(?: |$|(?=;))")
_MOODLE_DRAGGED = re.compile(r"\{([^{}]*)\}")
_NUMBERED_LETTERS = re.compile(r"(\d{1,4})(?: ?[-–~] ?\d{1,4})? ?[-.:)=]? ?([a-z]+)[ ,;]*")
_STRING_ITEM = re.compile(r"\([a-z]+\)|\[[a-z]+\]|.")
_LONGEST_PAPER = 300  # questions
_SKIPPED = "-–_.*?x0 "


def unpacked(table: Table, passages: Sequence[Passage]) -> Table | None:
    """Splits the columns whose cells hold several answers. None if there are none."""
    splitter = _Splitter(passages)
    columns: list[Column] = []
    faults = list(table.faults)
    # A string that is longer than the exam may answer the whole paper, of which the exam is a part.
    numbers = [blank.number for blank in blanks_of(passages)]
    whole_paper = range(max(numbers), _LONGEST_PAPER if max(numbers) > len(numbers) else 0)
    for column in table.columns:
        width = splitter.width(column) if column.heading.role in (Role.ANSWERS, Role.KEY) else 0
        if width < 2:
            # Moodle's "Response 2" is no longer the second question.
            columns.append(Column(dataclasses.replace(column.heading, number=None), column.cells))
            continue
        parts = {cell: splitter.parts(cell, width) for cell in column.counts}
        for place, cell in zip(table.places, column.cells, strict=True):
            if len(parts[cell]) != width:
                faults.append(
                    f"{place}: {cell[:40]!r} has {len(parts[cell])} answers, and should have {width}."
                    " Write - for a question that was skipped"
                )
        padded = {cell: (answers + [""] * width)[:width] for cell, answers in parts.items()}
        for number, cells in enumerate(zip(*(padded[cell] for cell in column.cells), strict=True), 1):
            heading = Heading("", column.heading.role, number if width in whole_paper else None, PART)
            columns.append(Column(heading, cells))
    return Table(columns, table.places, faults) if len(columns) > len(table.columns) else None


class _Splitter:
    def __init__(self, passages: Sequence[Passage]) -> None:
        blanks = blanks_of(passages)
        self._passages = passages
        self._blank_count = len(blanks)
        self._options = responses.any_option(blanks)
        self._letters = LETTERS[: max(5, *(len(blank.options) for blank in blanks))].lower()

    def width(self, column: Column) -> int:
        """How many answers the column's cells hold. 1 if most hold one, or are something else."""
        widths = collections.Counter[int]()
        for cell, count in column.filled_counts.items():
            widths[len(self._split(cell))] += count
        if 2 * widths[1] > widths.total() or not widths:
            return 1
        if widths[self._blank_count]:
            return self._blank_count
        passage_widths = {len(passage.blanks) for passage in self._passages} - {1}
        return max(widths, key=lambda width: (width in passage_widths, widths[width], width))

    def parts(self, cell: str, width: int) -> list[str]:
        if responses.is_empty(cell):
            return [""] * width
        parts = self._split(cell)
        if len(parts) == width:
            return parts
        if len(cell) == width and set(cell.lower()) <= set(self._letters + _SKIPPED):  # a space for a skipped one
            return list(cell)
        if len(parts) == 1 and (responses.is_figure(cell) or " " in cell.strip()) and not self._is_option(cell):
            return parts * width  # a total or a remark, which the rows' own rules will judge
        return self._placed(parts, width) or parts

    def _split(self, cell: str) -> list[str]:
        if self._is_option(cell):
            return [cell]
        syntaxes: list[Callable[[str], list[str] | None]] = [
            _moodle_parts,
            _moodle_dragged,
            self._numbered_letters,
            self._listed,
            self._string,
        ]
        return next((parts for syntax in syntaxes if (parts := syntax(cell))), [cell])

    def _is_option(self, cell: str) -> bool:
        return responses.clean(cell) in self._options

    def _numbered_letters(self, cell: str) -> list[str] | None:
        """ "1A 2B 4C", or "1-5 ABCDA 6-10 BBCAD"."""
        text = responses.clean(cell)
        runs = _NUMBERED_LETTERS.findall(text)
        if not runs or _NUMBERED_LETTERS.sub("", text):
            return None
        by_number = {int(start) + step: letter for start, run in runs for step, letter in enumerate(run)}
        if not set(by_number.values()) <= set(self._letters + "x"):
            return None
        exam_numbers = [blank.number for blank in blanks_of(self._passages)]
        if len(by_number) > 1 and set(by_number) <= set(exam_numbers) and len(set(exam_numbers)) == len(exam_numbers):
            return [by_number.get(number, "") for number in exam_numbers]
        return [by_number[number] for number in sorted(by_number)]

    def _listed(self, cell: str) -> list[str] | None:
        """ "A, B, , D", or Canvas's "went,ran,cold"."""
        for separator in (r"(?<!\\),", ";", r"\|", "\n", "/"):
            parts = [part.replace("\\,", ",").strip() for part in re.split(separator, cell)]
            known = sum(self._is_option(part) for part in parts)
            if len(parts) > 1 and known and 2 * (known + sum(map(responses.is_empty, parts))) > len(parts):
                return parts
        return None

    def _string(self, cell: str) -> list[str] | None:
        """ "ABDC", "AB-C", "ABCDA BCDAB", "A(BC)DC" or "1243"."""
        text = responses.clean(cell).replace(" ", "")
        is_digits = text.isdigit() and len(text) == self._blank_count
        labels = "123456789"[: len(self._letters)] if is_digits else self._letters
        if not set(text) & set(labels) or not set(text) <= set(labels + _SKIPPED + "()[]"):
            return None
        if re.fullmatch(r"[a-z](?:-[a-z])+", text) and len(text) != self._blank_count:
            return text.split("-")
        return _STRING_ITEM.findall(text)

    def _placed(self, texts: list[str], width: int) -> list[str] | None:
        """Canvas leaves skipped answers out of its list. The others go where they are options, if that is clear."""
        if any(len(text) == 1 for text in texts) and all(len(text) <= 1 for text in texts):
            return None
        placings = []
        for passage in self._passages:
            if len(passage.blanks) == width:
                questions = [Question(blank) for blank in passage.blanks]
                forwards = _first_places(texts, questions)
                backwards = _first_places(texts[::-1], questions[::-1])
                if forwards and backwards:
                    placings += [forwards, backwards[::-1]]
        return placings[0] if placings and all(placing == placings[0] for placing in placings) else None


def _first_places(texts: list[str], questions: list[Question]) -> list[str] | None:
    waiting = collections.deque(texts)
    placed = [
        waiting.popleft() if waiting and question.read(waiting[0]).by_text is not None else "" for question in questions
    ]
    return None if waiting else placed


def _moodle_parts(cell: str) -> list[str] | None:
    """ "part 1: went; part 2: ran"."""
    before, *parts = _MOODLE_PART.split(cell.strip())
    return parts if not before else None


def _moodle_dragged(cell: str) -> list[str] | None:
    """ "{went} {} {ran}"."""
    return None if _MOODLE_DRAGGED.sub("", cell).strip() else _MOODLE_DRAGGED.findall(cell)


def pivoted(table: Table) -> Table | None:
    """For a table with a row for each answer, such as: name, question, answer. None if it is not one."""
    questions = _column_called(table, headings.QUESTION, Role.ANSWERS)
    answers = _column_called(table, headings.RESPONSE, Role.ANSWERS)
    identity = table.with_role(Role.NAME, Role.NAME_PART, Role.IDENTIFIER)
    if not questions or not answers or not identity or questions is answers:
        return None
    key = _column_called(table, headings.RESPONSE | {"key"}, Role.KEY)

    # A pupil who meets a question again is another pupil of that name, or another attempt.
    times_met = collections.Counter[tuple[tuple[str, ...], str]]()
    rows_by_pupil: dict[tuple[tuple[str, ...], int], dict[str, int]] = {}
    for row, question in enumerate(questions.cells):
        who = tuple(column.cells[row] for column in identity)
        times_met[who, question] += 1
        rows_by_pupil.setdefault((who, times_met[who, question]), {})[question] = row
    pupils = list(rows_by_pupil.values())
    if len(pupils) * len(questions.counts) > 10 * len(table.places):
        return None

    first_rows = [min(rows.values()) for rows in pupils]
    columns = [Column(column.heading, [column.cells[row] for row in first_rows]) for column in identity]
    for source in filter(None, [answers, key]):
        for question in questions.filled_counts:
            heading = dataclasses.replace(headings.heading_of(question), role=source.heading.role)
            columns.append(
                Column(heading, [source.cells[rows[question]] if question in rows else "" for rows in pupils])
            )
    return Table(columns, [table.places[row] for row in first_rows], table.faults)


def _column_called(table: Table, words: frozenset[str], role: Role) -> Column | None:
    for column in table.with_role(role):
        if column.heading.number is None and words & set(headings.words_of(column.heading.text)):
            return column
    return None
