"""Compares the errors of models on one test, with each other and with a class's.

    cloze compare MODEL [MODEL ...] --dataset=exam.txt [--pupils=answers.csv]
    cloze compare runs/table4.json --dataset=cloth --data_dir=data

A MODEL is a saved model's folder, a pretrained model's name, or a result file, whose rows need not be run again.
Write NAME=MODEL to name one. With none, the default model is compared with the class.
"""

import json
import sys

from absl import flags

from cloze import escaping, storage
from cloze.commands.common import command, models, questions
from cloze.exams.sheets import read_sheet, with_shares
from cloze.models.solver import DEFAULT_MODEL
from cloze.reports import comparison, comparison_tables

_FORMATS = {
    "text": comparison_tables.as_text,
    "csv": comparison_tables.as_csv,
    "json": lambda result: json.dumps({"format": storage.FORMAT} | result) + "\n",
}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("pupils", None, "A class's answers, as `cloze mark` reads them.", flag_values=values)
    flags.DEFINE_enum("format", "text", list(_FORMATS), "csv has one row a question.", flag_values=values)
    flags.DEFINE_bool("questions", True, "Whether JSON lists every question.", flag_values=values)
    questions.define(values)
    models.define(values)


def compare(call: command.Call) -> None:
    values = call.values
    passages = questions.read(values)
    if values.pupils:
        passages = with_shares(passages, read_sheet(values.pupils, passages))
    letters = models.predictions(values, call.positional or [DEFAULT_MODEL], passages)
    result = comparison.compare(passages, letters)
    if values.format == "json" and not values.questions:
        del result["questions"]
    sys.stdout.buffer.write(escaping.encode(_FORMATS[values.format](result), values.format))


def main() -> None:
    command.run(__doc__, define, compare, takes_files=True)
