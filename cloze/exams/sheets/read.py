"""A CSV or .xlsx file in; a class's answers out."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.formats import files
from cloze.exams.formats.cells import Sheet, sheets_of
from cloze.exams.read import load_bytes
from cloze.exams.sheets import headings, reshaping, responses, rows, tables
from cloze.exams.sheets.answer_sheet import AnswerSheet
from cloze.exams.sheets.headings import Role
from cloze.exams.sheets.matching import Evidence, Fit, Match, Matcher
from cloze.exams.sheets.tables import Table
from cloze.passage import Passage, blanks_of

_MARKS = {"0", "1", "0.0", "1.0", "0.00", "1.00", "0,00", "1,00", "✓", "✔", "✗", "✘", "×", "√", "true", "false"}
_HOLDS_MARKS = "seems to hold marks, such as 0 and 1. It needs the option that each pupil chose"


class _NoAnswers(ClozeError):
    """The sheet is not a table of answers to this exam. Another sheet of its workbook may be."""


def read_sheet(path: str | os.PathLike[str], passages: Sequence[Passage]) -> AnswerSheet:
    """Reads a class's answers to these passages from a CSV or .xlsx file.

    Raises:
        ClozeError: if a question has no column, or a cell is not one of its options. The message names it.
    """
    return sheet_from_bytes(load_bytes(Path(path)), str(path), passages)


def sheet_from_bytes(content: bytes, name: str, passages: Sequence[Passage]) -> AnswerSheet:
    """Like `read_sheet`. A workbook may have a sheet for each class."""
    if not blanks_of(passages):
        raise ClozeError("The exam has no questions to mark")
    matcher = Matcher(passages)
    classes: dict[str, AnswerSheet] = {}
    refusals: dict[str, str] = {}
    sheets = [sheet for sheet in sheets_of(_unzipped(content, name), name) if tables.rows_of(sheet.rows)]
    for sheet in sheets:
        try:
            classes[sheet.name] = _read(sheet, matcher)
        except _NoAnswers as error:
            refusals[sheet.name] = str(error)
        except ClozeError as error:
            where = f"{name}, sheet {sheet.name!r}" if len(sheets) > 1 else name
            raise ClozeError(f"{where}: {error}.") from None
    if not classes:
        problem = next(iter(refusals.values()), "holds no pupil's answers")
        raise ClozeError(f"{name} {problem}.")

    merged = _merged(classes)
    notes = [f"The sheet {title!r} was not read: it {problem}." for title, problem in refusals.items()]
    return dataclasses.replace(merged, notes=(*merged.notes, *notes, *rows.repeated_names(merged.pupils)))


def _unzipped(content: bytes, name: str) -> bytes:
    """Google Forms downloads its CSV file inside a zip file."""
    if not content.startswith(files.ZIP_SIGNATURE):
        return content
    archive = files.open_archive(content, name)
    members = archive.namelist()
    if len(members) != 1 or not members[0].lower().endswith(".csv"):
        return content
    with storage.reading(name):
        return archive.read(members[0])


def _read(sheet: Sheet, matcher: Matcher) -> AnswerSheet:
    matches = []
    for table in _tables(sheet, matcher.passages):
        match = matcher.match(table)
        matches.append(match)
        if match.evidence is Evidence.HEADINGS and match.fit > Fit.POSSIBLE and _heads_pupils(table) > 0:
            break
    best = max(matches, key=_rank)
    if any(map(_holds_marks, [best] if best.evidence else matches)):
        raise _NoAnswers(_HOLDS_MARKS)
    if not best.evidence:
        raise _NoAnswers(_problem(matches))
    if best.table.faults:
        raise ClozeError(best.table.faults[0])
    answers = rows.RowReader(best, matcher).read()
    if not any(pupil.answered for pupil in answers.pupils):
        raise _NoAnswers("holds no pupil's answers")
    return answers


def _tables(sheet: Sheet, passages: Sequence[Passage]) -> Iterator[Table]:
    """Each way in which the sheet might be meant, the commonest first."""
    blanks = blanks_of(passages)
    cells = tables.with_lines_cut(sheet.rows)
    for lines_of in (tables.rows_of, tables.columns_of):
        table = tables.table_of(lines_of(cells), blanks)
        yield table
        yield from filter(None, [reshaping.unpacked(table, passages), reshaping.pivoted(table)])


def _rank(match: Match) -> tuple[bool, bool, bool, Evidence, int, float]:
    heads_pupils = _heads_pupils(match.table)
    fits = match.fit > Fit.POSSIBLE
    return bool(match.evidence), fits, heads_pupils >= 0, match.evidence, heads_pupils, match.fit


def _heads_pupils(table: Table) -> int:
    """1 if a heading such as "Name" says that the rows are pupils, and -1 if "Question" says that they are not."""
    if any(headings.heads_questions(column.heading) for column in table.columns):
        return -1
    return int(bool(table.with_role(Role.NAME, Role.NAME_PART, Role.IDENTIFIER)))


def _holds_marks(match: Match) -> bool:
    """Whether most rows are all ticks and crosses, or ones and noughts. The rest may be totals."""
    if match.fit > Fit.POSSIBLE or not all(match.columns):
        return False
    table_rows = zip(*(column.cells for column in match.columns if column), strict=True)
    filled_rows = [{responses.clean(cell) for cell in row if not responses.is_empty(cell)} for row in table_rows]
    marked = [row <= _MARKS for row in filled_rows if row]
    return 2 * sum(marked) > len(marked)


def _problem(matches: Sequence[Match]) -> str:
    """That of the reading which found the most questions."""
    closest = max(matches, key=lambda match: sum(column is not None for column in match.columns))
    if closest.table.faults:
        return f"cannot be read: {closest.table.faults[0]}"
    if not closest.problem:
        return "does not hold this exam's options. Check that it is the sheet for this exam"
    return (
        f"{closest.problem}. It needs the option that each pupil chose for each of the {len(closest.columns)}"
        " questions, under headings such as: Name,1,2,3"
    )


def _merged(classes: dict[str, AnswerSheet]) -> AnswerSheet:
    if len(classes) == 1:
        return next(iter(classes.values()))
    pupils = []
    notes = []
    seen = set()
    for title, sheet in classes.items():
        contents = frozenset((pupil.name, pupil.choices) for pupil in sheet.pupils)
        if contents in seen:
            notes.append(f"The sheet {title!r} was not counted, as it repeats an earlier one.")
            continue
        seen.add(contents)
        pupils += [dataclasses.replace(pupil, place=f"{title}, {pupil.place}") for pupil in sheet.pupils]
        notes += [f"{title}: {note}" for note in sheet.notes]
    keys = {sheet.key for sheet in classes.values() if sheet.key}
    if len(keys) > 1:
        raise ClozeError("The workbook's sheets have different keys. Mark each version of the paper with its own exam.")
    return AnswerSheet(tuple(pupils), next(iter(keys), None), tuple(notes))
