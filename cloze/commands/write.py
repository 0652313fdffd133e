"""Writes a cloze exam from an English text, checks every item, and prints it with its key.

    cloze write story.txt [--blanks=15] [--difficulty=harder] [--words=borrow,however] [--like=past-papers/]

Words in [square brackets] are blanked. With no file, or -, it reads standard input.
"""

import re
import sys
from pathlib import Path

from absl import flags

from cloze import escaping, progress, writing
from cloze.commands.common import command
from cloze.errors import ClozeError
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.exams.read import MOST_BYTES, load_bytes, text_of
from cloze.models.solver import DEFAULT_MODEL, Model, load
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


def write(call: command.Call) -> None:
    values = call.values
    if len(call.positional) > 1:
        raise ClozeError("Give one text at a time")
    (name,) = call.positional or ["-"]
    request, text = _request(values), _read(name)
    story.prepare(text)  # refuses a text before the model is downloaded
    model = load(values.model)
    draft = writing.write(text, model, request, _style(values, model))
    for note in draft.notes:
        progress.say(note)
    sys.stdout.buffer.write(escaping.encode(as_text(Exam((draft.passage(),))), "text"))


def main() -> None:
    command.run(__doc__, define, write, takes_files=True)
