"""Marks a class's answers: a score for each pupil, and how each question did.

    cloze mark exam.docx --pupils=class.xlsx [--key=key.txt] [--output=marks.xlsx]

The sheet is CSV or .xlsx, as a form, Moodle, Canvas, a scanner or a teacher saves it. Marks come from the exam's key,
or else from a key in the sheet. The model is loaded only if the strong pupils prefer another option to the key.
"""

import functools
import sys
from pathlib import Path

from absl import flags

from cloze import escaping, progress
from cloze.commands.common import command, models, output
from cloze.errors import ClozeError
from cloze.exams.exam import summary
from cloze.exams.read import read_exam
from cloze.exams.sheets import read_sheet
from cloze.models.solver import DEFAULT_MODEL
from cloze.reports import marks_files
from cloze.reports.marks import Marks, MissingKey, mark


def define(values: flags.FlagValues) -> None:
    format_help = "By default that of --output, or text. csv has a row for each pupil."
    flags.DEFINE_string("pupils", None, "The class's answers, as CSV or .xlsx.", flag_values=values)
    flags.DEFINE_string("key", None, "A file of answers, such as '1-5 ABCDA'.", flag_values=values)
    flags.DEFINE_enum("format", None, list(marks_files.FORMATS), format_help, flag_values=values)
    flags.DEFINE_string("output", None, "A file to write, in place of standard output.", flag_values=values)
    flags.DEFINE_bool("questions", False, "Give csv a row for each question instead.", flag_values=values)
    flags.DEFINE_string("model", DEFAULT_MODEL, "The model that checks the key.", flag_values=values)
    flags.DEFINE_bool("check", True, "With --nocheck, the model is not asked about the key.", flag_values=values)
    flags.DEFINE_bool("model_key", False, "Use the model's answers where there is no key.", flag_values=values)
    models.define(values)


def _format(values: flags.FlagValues) -> str:
    suffix = Path(values.output or "").suffix.lower().removeprefix(".")
    form = values.format or (suffix if suffix in marks_files.FORMATS else "text")
    if form == "xlsx" and not values.output and sys.stdout.isatty():
        raise ClozeError("A workbook needs a file: add --output=marks.xlsx")
    return form


def _marks(exam_path: str, values: flags.FlagValues) -> Marks:
    exam = read_exam(exam_path, values.key)
    for line in summary(exam.left_out):
        progress.say(escaping.printable(f"Not marked: {line}"))
    sheet = read_sheet(values.pupils, exam.passages)
    model = functools.cache(lambda: models.load(values, values.model))
    solve = (lambda passages: model().solve(passages)) if values.check or values.model_key else None
    try:
        return mark(exam.passages, sheet, solve, model_key=values.model_key)
    except MissingKey as error:
        other_way = "" if values.model_key else ", or use the model's answers with --model_key"
        raise ClozeError(f"{error} Give one with --key=FILE{other_way}.") from None


def run(call: command.Call) -> None:
    values = call.values
    if len(call.positional) != 1 or not values.pupils:
        raise ClozeError("Give one exam and its sheet: cloze mark exam.docx --pupils=class.xlsx")
    exam_path = call.positional[0]
    form = _format(values)
    output.require_not_an_input(values.output, [exam_path, values.pupils, values.key])
    marks = _marks(exam_path, values)

    if form == "csv" and values.questions:
        content = marks_files.questions_as_csv(marks)
    else:
        content = marks_files.FORMATS[form](marks, Path(exam_path).name)
    output.write(content, values.output)
    if values.output or form in ("csv", "xlsx"):
        for remark in marks_files.remarks(marks):
            progress.say(escaping.printable(remark))


def main() -> None:
    command.run(__doc__, define, run, takes_files=True)
