"""Writes a cloze exam from an English text, checks every item, and prints it with its key.

    cloze write story.txt [--blanks=15] [--difficulty=harder] [--words=borrow,however] [--like=past-papers/]
    cloze write story.txt --output=paper.docx      a Word paper and its key, or any format of `cloze export`

Words in [square brackets] are blanked. With no file, or -, it reads standard input.
"""

import re
import sys
from pathlib import Path

from absl import flags

from cloze import escaping, progress, writing
from cloze.commands.common import command, models, output
from cloze.errors import ClozeError
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.exams.export import FORMATS
from cloze.exams.read import MOST_BYTES, load_bytes, text_of
from cloze.models.solver import DEFAULT_MODEL, Model
from cloze.writing import story
from cloze.writing.style import Style


def define(values: flags.FlagValues) -> None:
    blanks_help = "How many. By default the marked and listed words, or else one for 20 words, up to 20."
    flags.DEFINE_integer("blanks", None, blanks_help, flag_values=values)
    flags.DEFINE_enum("difficulty", "normal", writing.DIFFICULTIES, "Of the words and options.", flag_values=values)
    flags.DEFINE_string("words", "", "Words to blank, in any of their forms: borrow,look after.", flag_values=values)
    flags.DEFINE_string("word_list", None, "A file of such words, one a line or with commas.", flag_values=values)
    flags.DEFINE_integer("seed", 0, "Another seed gives another exam from the same text.", flag_values=values)
    like_help = "Past papers to learn from, with their keys: a file, a folder, an archive, or cloth."
    flags.DEFINE_string("like", None, like_help, flag_values=values)
    model_help = "A pretrained masked language model. FacebookAI/roberta-base suits small machines."
    flags.DEFINE_string("model", DEFAULT_MODEL, model_help, flag_values=values)
    flags.DEFINE_string("output", None, "A file to write, such as paper.docx or quiz.xml.", flag_values=values)
    formats = ["text", *FORMATS]
    flags.DEFINE_enum("format", None, formats, "By default that of --output, or text.", flag_values=values)
    models.define(values)
    command.define_data_flags(values)


def _read(name: str) -> str:
    if name != "-":
        return text_of(load_bytes(Path(name)), name)
    if sys.stdin.isatty():
        progress.say("Paste the text, then press Enter and Ctrl-D (on Windows, Ctrl-Z and Enter).")
    return text_of(sys.stdin.buffer.read(MOST_BYTES + 1), "standard input")


def _request(values: flags.FlagValues) -> writing.Request:
    listed = f"{values.words}\n{_read(values.word_list) if values.word_list else ''}"
    entries = (entry.strip(" \r.)•*-0123456789\ufeff") for entry in re.split(r"[,;\t\n]", listed))
    return writing.Request(values.blanks, values.difficulty, tuple(filter(None, entries)), values.seed)


def _style(values: flags.FlagValues, model: Model) -> Style | None:
    if not values.like:
        return None
    from cloze.writing import like

    catalog = command.catalog(values)
    return like.of_dataset(catalog.require(values.like), model, catalog.cache_dir)


def _format(values: flags.FlagValues) -> str:
    is_text_file = Path(values.output or "exam.txt").suffix.lower() == ".txt"
    if values.format == "text" or (not values.format and is_text_file):
        return "text"
    return output.format_of(values.output, values.format)


def write(call: command.Call) -> None:
    values = call.values
    if len(call.positional) > 1:
        raise ClozeError("Give one text at a time")
    (name,) = call.positional or ["-"]
    form, inputs = _format(values), [None if name == "-" else name, values.word_list]
    request, text = _request(values), _read(name)
    output.require_not_an_input(values.output, inputs)
    story.prepare(text)  # refuses a text before the model is downloaded
    model = models.load(values, values.model)
    draft = writing.write(text, model, request, _style(values, model))
    for note in draft.notes:
        progress.say(escaping.printable(note))
    title = "Exam" if name == "-" else Path(name).stem
    passage = draft.passage(title)
    if form == "text":
        output.write(escaping.encode(as_text(Exam((passage,))), form), values.output)
    else:
        output.write_exam([passage], form, title, values.output, inputs)


def main() -> None:
    command.run(__doc__, define, write, takes_files=True)
