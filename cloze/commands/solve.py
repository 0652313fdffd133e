"""Answers an exam, and checks its key if it has one.

    cloze solve exam.txt [more.docx ...] [--key=key.txt] [--format=html > answers.html]

It reads text pasted from Word or a PDF, .docx, JSON, JSON Lines and CSV. With no file, or -, it reads standard input.
"""

import sys
from pathlib import Path

from absl import flags

from cloze import escaping
from cloze.commands.common import command
from cloze.errors import ClozeError
from cloze.exams import keys
from cloze.exams.read import MOST_BYTES, decode, load_text, parse, read
from cloze.models.pretrained.hub import short_name
from cloze.models.solver import DEFAULT_MODEL, load
from cloze.passage import Passage, blanks_of
from cloze.reports.solutions import FORMATS, Solution


def define(values: flags.FlagValues) -> None:
    model_help = "A saved model's folder, or a pretrained model. FacebookAI/roberta-base suits small machines."
    flags.DEFINE_string("model", DEFAULT_MODEL, model_help, flag_values=values)
    flags.DEFINE_string("key", None, "A file of answers to check, such as '1-5 ABCDA'.", flag_values=values)
    flags.DEFINE_enum("format", "text", list(FORMATS), "How to print the answers.", flag_values=values)
    flags.DEFINE_bool("explain", False, "For MPNet: show each option's attention and counts.", flag_values=values)


def _read(name: str) -> list[Passage]:
    if name != "-":
        return read(name)
    if sys.stdin.isatty():
        print("Paste the exam, then press Enter and Ctrl-D.", file=sys.stderr)
    return parse(decode(sys.stdin.buffer.read(MOST_BYTES + 1), "standard input"), "standard input")


def solve(call: command.Call) -> None:
    values, names = call.values, call.positional or ["-"]
    if values.explain and values.format == "csv":
        raise ClozeError("--explain needs --format=text, jsonl or html")
    passages = [passage for name in names for passage in _read(name)]
    if not blanks_of(passages):
        raise ClozeError("The exam has no blanks")
    if values.key:
        passages = keys.apply_file(passages, load_text(Path(values.key)), values.key)
    model, explanations = load(values.model), []
    if values.explain:
        if not hasattr(model.scorer, "explain"):
            raise ClozeError("--explain needs an MPNet or SemiMPNet model: give its folder as --model")
        explanations = model.scorer.explain(passages)
    title = ", ".join("Exam" if name == "-" else Path(name).name for name in names)
    text = FORMATS[values.format](Solution(title, short_name(values.model), model.solve(passages), explanations))
    sys.stdout.buffer.write(escaping.encode(text, values.format))


def main() -> None:
    command.run(__doc__, define, solve, takes_files=True)
