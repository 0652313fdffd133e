"""A class's marks as text, CSV, .xlsx or one HTML page. Names and options are only ever text in each."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

from cloze import escaping, spreadsheets
from cloze.passage import LETTERS
from cloze.reports.marks import Marks, PupilMark
from cloze.spreadsheets import Row

ANSWERED_NOTHING = "answered nothing"
_WIDTH = 100


def summary(marks: Marks) -> str:
    sat, out_of = len(marks.sat), len(marks.questions)
    absent = len(marks.pupils) - sat
    sentence = f"{sat:,} pupil{'' if sat == 1 else 's'} answered, with a mean of {marks.mean:.1f} out of {out_of}"
    return f"{sentence} ({marks.mean / out_of:.0%})." + (f" {absent:,} more {ANSWERED_NOTHING}." if absent else "")


def pupil_rows(marks: Marks) -> list[Row]:
    """A header, and a row for each pupil in the sheet's order."""
    has_identifiers = any(mark.pupil.identifier for mark in marks.pupils)
    rows: list[Row] = [["name", *["id"] * has_identifiers, "score", "out of", "percent", "missed", "note"]]
    for mark in marks.pupils:
        identity = [mark.pupil.name, *[mark.pupil.identifier] * has_identifiers]
        figures = [mark.score, len(marks.questions), round(mark.percent, 1)]
        note = marks.model_key_note if mark.pupil.answered else ANSWERED_NOTHING
        rows.append([*identity, *figures, _missed(mark), note])
    return rows


def _missed(mark: PupilMark) -> str:
    return ", ".join(mark.missed) if mark.pupil.answered else ""


def question_rows(marks: Marks) -> list[Row]:
    """A header, and a row for each question. Under each letter is the number of pupils who chose it."""
    letters = LETTERS[: max(len(question.options) for question in marks.questions)]
    rows: list[Row] = [["question", "key", "answer", "difficulty", "discrimination", *letters, "skipped", "flag"]]
    for question in marks.questions:
        key = [LETTERS[question.key], question.options[question.key]]
        discrimination = None if question.discrimination is None else round(question.discrimination, 2) + 0.0
        counts = [*question.counts, *[None] * (len(letters) - len(question.counts))]
        figures = [round(question.difficulty, 1), discrimination, *counts, question.skipped]
        rows.append([question.label, *key, *figures, question.flag])
    return rows


def remarks(marks: Marks) -> list[str]:
    """All that a teacher should read before using the marks."""
    flags = [f"Question {question.label}: {question.flag}" for question in marks.flagged]
    return [*filter(None, [marks.model_key_note]), *flags, *marks.notes]


def as_text(marks: Marks, title: str) -> bytes:
    pupils: list[Row] = [["Name", "Score", "Percent", "Missed"]]
    for mark in marks.pupils:
        name = f"{mark.pupil.name} ({mark.pupil.identifier})" if mark.pupil.identifier else mark.pupil.name
        missed = _missed(mark) if mark.pupil.answered else ANSWERED_NOTHING
        pupils.append([name, f"{mark.score}/{len(marks.questions)}", f"{mark.percent:.0f}%", missed])
    header, *questions = (row[:-1] for row in question_rows(marks))
    paragraphs = [textwrap.fill(text, _WIDTH) for text in [f"{title}: {summary(marks)}", *remarks(marks)]]
    legend = (
        "Difficulty is the percentage who missed the question. Discrimination is the share of the strong pupils who got"
        " it right, less that of the weak. Under each letter is the number who chose it."
    )
    tables = [_table(pupils), _table([[str(name).capitalize() for name in header], *questions])]
    text = "\n\n".join(["\n".join(paragraphs), *tables, textwrap.fill(legend, _WIDTH)])
    return escaping.encode(escaping.printable(text) + "\n", "text")


def _table(rows: Sequence[Row]) -> str:
    from tabulate import tabulate

    return tabulate(rows[1:], [str(name) for name in rows[0]], disable_numparse=True)


def as_csv(marks: Marks, title: str) -> bytes:
    return spreadsheets.as_csv(pupil_rows(marks))


def questions_as_csv(marks: Marks) -> bytes:
    return spreadsheets.as_csv(question_rows(marks))


def as_workbook(marks: Marks, title: str) -> bytes:
    notes: list[Row] = [[title], [summary(marks)], *([remark] for remark in remarks(marks))]
    return spreadsheets.as_workbook({"Pupils": pupil_rows(marks), "Questions": question_rows(marks), "Notes": notes})


def as_html(marks: Marks, title: str) -> bytes:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.get_template("marks.html").render(
        marks=marks, title=title, summary=summary(marks), letters=LETTERS
    )
    return escaping.encode(escaping.printable(page) + "\n", "html")


FORMATS: dict[str, Callable[[Marks, str], bytes]] = {
    "text": as_text,
    "csv": as_csv,
    "xlsx": as_workbook,
    "html": as_html,
}
