"""Answers an exam, and checks its key if it has one.

    cloze solve exam.txt [more.docx ...] [--key=key.txt] [--format=html > answers.html]

It takes any file that `cloze read` does. With no file, or -, it reads standard input.
"""

import sys
from pathlib import Path

from absl import flags

from cloze import escaping
from cloze.commands.common import command, exams, models
from cloze.errors import ClozeError
from cloze.models.pretrained.hub import short_name
from cloze.models.solver import DEFAULT_MODEL, NOT_ENGLISH
from cloze.passage import blanks_of
from cloze.reports.solutions import FORMATS, Solution
from cloze.text.english import is_english_passage


def define(values: flags.FlagValues) -> None:
    model_help = "A saved model's folder, or a pretrained model. FacebookAI/roberta-base suits small machines."
    flags.DEFINE_string("model", DEFAULT_MODEL, model_help, flag_values=values)
    flags.DEFINE_string("key", None, "A file of answers to check, such as '1-5 ABCDA'.", flag_values=values)
    flags.DEFINE_enum("format", "text", list(FORMATS), "How to print the answers.", flag_values=values)
    flags.DEFINE_bool("explain", False, "For MPNet: show each option's attention and counts.", flag_values=values)
    models.define(values)


def solve(call: command.Call) -> None:
    values = call.values
    if values.explain and values.format == "csv":
        raise ClozeError("--explain needs --format=text, jsonl or html")
    names = call.positional or ["-"]
    title = ", ".join("Exam" if name == "-" else Path(name).name for name in names)
    exam = exams.read_all(names, values.key)
    if not blanks_of(exam.passages):
        raise ClozeError("The exam has no blanks")
    if not any(map(is_english_passage, exam.passages)):
        raise ClozeError(f"{title}: {NOT_ENGLISH}")

    model = models.load(values, values.model)
    explanations = []
    if values.explain:
        if not hasattr(model.scorer, "explain"):
            raise ClozeError("--explain needs an MPNet or SemiMPNet model: give its folder as --model")
        explanations = model.scorer.explain(exam.passages)
    solution = Solution(title, short_name(values.model), model.solve(exam.passages), explanations, exam.left_out)
    text = FORMATS[values.format](solution)
    sys.stdout.buffer.write(escaping.encode(text, values.format))


def main() -> None:
    command.run(__doc__, define, solve, takes_files=True)
