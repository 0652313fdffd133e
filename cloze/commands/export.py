"""Writes an exam for Word, Moodle, Canvas or a spreadsheet.

    cloze export exam.pdf --output=paper.docx      a Word paper, and its key as paper-key.docx
    cloze export exam.pdf --output=quiz.xml        Moodle XML; or .gift, .zip (QTI for Canvas), .xlsx or .csv

Several exams become one. Moodle, GIFT and QTI need the key: the exam's own, or --key.
"""

from pathlib import Path

from absl import flags

from cloze import escaping, progress
from cloze.commands.common import command, output
from cloze.errors import ClozeError
from cloze.exams.exam import joined, summary
from cloze.exams.export import FORMATS
from cloze.exams.read import load_bytes, read_exam, with_key


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("output", None, "The file to write. Without it, standard output.", flag_values=values)
    flags.DEFINE_enum("format", None, list(FORMATS), "By default that of --output.", flag_values=values)
    flags.DEFINE_string("key", None, "A file of answers, such as '1-5 ABCDA'.", flag_values=values)
    flags.DEFINE_string("title", None, "By default the name of the exam's file.", flag_values=values)


def run(call: command.Call) -> None:
    values = call.values
    if not call.positional:
        raise ClozeError("Give an exam: cloze export exam.pdf --output=paper.docx")
    form = output.format_of(values.output, values.format)
    exam = joined([read_exam(path) for path in call.positional])
    if values.key:
        exam = with_key(exam, load_bytes(Path(values.key)), values.key)
    title = values.title or Path(call.positional[0]).stem

    for line in summary(exam.left_out):
        progress.say(escaping.printable(f"Not exported: {line}"))
    output.write_exam(exam.passages, form, title, values.output, [*call.positional, values.key])


def main() -> None:
    command.run(__doc__, define, run, takes_files=True)
