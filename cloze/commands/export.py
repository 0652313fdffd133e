"""Writes an exam for Word, Moodle, Canvas or a spreadsheet.

    cloze export exam.pdf --output=paper.docx      a Word paper, and its key as paper-key.docx
    cloze export exam.pdf --output=quiz.xml        Moodle XML; or .gift, .zip (QTI for Canvas), .xlsx or .csv

Several exams become one. Moodle, GIFT and QTI need the key: the exam's own, or --key.
"""

import sys
from pathlib import Path

from absl import flags

from cloze import escaping, progress
from cloze.commands.common import command, output
from cloze.errors import ClozeError
from cloze.exams.exam import joined, summary
from cloze.exams.export import FORMATS, export
from cloze.exams.read import load_bytes, read_exam, with_key
from cloze.passage import blanks_of

_TEXT_FORMATS = ("moodle", "gift", "csv")


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("output", None, "The file to write. Without it, standard output.", flag_values=values)
    flags.DEFINE_enum("format", None, list(FORMATS), "By default that of --output.", flag_values=values)
    flags.DEFINE_string("key", None, "A file of answers, such as '1-5 ABCDA'.", flag_values=values)
    flags.DEFINE_string("title", None, "By default the name of the exam's file.", flag_values=values)


def _format(values: flags.FlagValues) -> str:
    suffix = Path(values.output or "").suffix.lower()
    form = values.format or next((name for name, known in FORMATS.items() if known.suffix == suffix), None)
    if form is None:
        suffixes = ", ".join(dict.fromkeys(known.suffix for known in FORMATS.values()))
        raise ClozeError(f"Give --format, or an --output that ends in one of: {suffixes}")
    if not values.output and form not in _TEXT_FORMATS and sys.stdout.isatty():
        raise ClozeError(f"This format needs a file: add --output=quiz{FORMATS[form].suffix}")
    return form


def run(call: command.Call) -> None:
    values = call.values
    if not call.positional:
        raise ClozeError("Give an exam: cloze export exam.pdf --output=paper.docx")
    form = _format(values)
    exam = joined([read_exam(path) for path in call.positional])
    if values.key:
        exam = with_key(exam, load_bytes(Path(values.key)), values.key)
    title = values.title or Path(call.positional[0]).stem

    files = {values.output: export(exam.passages, form, title)}
    has_key = any(blank.answer is not None for blank in blanks_of(exam.passages))
    if form == "docx" and has_key and values.output:
        paper = Path(values.output)
        files[str(paper.with_stem(f"{paper.stem}-key"))] = export(exam.passages, "key", title)
    for path in files:
        output.require_not_an_input(path, [*call.positional, values.key])
    for path, content in files.items():
        output.write(content, path)

    for line in summary(exam.left_out):
        progress.say(escaping.printable(f"Not exported: {line}"))
    if values.output:
        progress.say(f"Wrote {' and '.join(files)}." + ("" if has_key else " The exam has no key."))
    elif form == "docx" and has_key:
        progress.say("The key is a document of its own: --format=key")


def main() -> None:
    command.run(__doc__, define, run, takes_files=True)
