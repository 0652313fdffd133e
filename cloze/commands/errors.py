"""Gives the accuracy of one model, or of a pair, by kind of question, with examples of the errors.

    cloze errors MODEL [MODEL] --dataset=cloth --split=valid
    cloze errors runs/table4.json --rows=SemiMPNet,MPNet

A MODEL is as for `cloze compare`. With a pair, the examples are questions that just one of them gets wrong.
"""

import json

from absl import flags

from cloze.commands.common import command, models, questions
from cloze.errors import require_known
from cloze.models.solver import DEFAULT_MODEL
from cloze.reports import question_kinds


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_list("rows", [], "Takes only these rows of a result file, in this order.", flag_values=values)
    flags.DEFINE_integer("examples", 3, "Examples of each kind.", 0, flag_values=values)
    flags.DEFINE_enum("format", "text", ["text", "json"], "How to print the result.", flag_values=values)
    questions.define(values)
    models.define(values)


def errors(call: command.Call) -> None:
    values = call.values
    passages = questions.read(values)
    predictions = models.predictions(values, call.positional or [DEFAULT_MODEL], passages)
    for name in values.rows:
        require_known("row", name, predictions)
    chosen = {name: predictions[name] for name in values.rows or predictions}
    report = question_kinds.analyse(passages, chosen, values.examples)
    if values.format == "json":
        print(json.dumps({"note": question_kinds.NOTE, "kinds": report}))
    else:
        print(question_kinds.as_text(report), end="")


def main() -> None:
    command.run(__doc__, define, errors, takes_files=True)
