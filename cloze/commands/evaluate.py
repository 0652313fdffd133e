"""Measures a model's accuracy on questions that have a key.

cloze evaluate --model=NAME_OR_FOLDER --dataset=cloth --split=test --data_dir=data --format=json
"""

import json

from absl import flags

from cloze.commands.common import command, models, questions
from cloze.models.solver import DEFAULT_MODEL
from cloze.passage import LEVELS
from cloze.reports.metrics import Marker, letters_of


def define(values: flags.FlagValues) -> None:
    model_help = "A saved model's folder, or a pretrained model's name."
    flags.DEFINE_string("model", DEFAULT_MODEL, model_help, flag_values=values)
    flags.DEFINE_enum("format", "text", ["text", "json"], "How to print the result.", flag_values=values)
    questions.define(values)
    models.define(values)


def evaluate(call: command.Call) -> None:
    values = call.values
    passages = questions.read(values)
    letters = letters_of(models.load(values, values.model).answer_all(passages))
    summary = Marker(passages).summary(letters)
    if values.format == "json":
        print(json.dumps(summary | {"predictions": letters}))
        return
    low, high = summary["interval"]
    parts = [f"{summary['accuracy']:.1f}% of {summary['questions']:,} (95% interval {low:.1f} to {high:.1f})"]
    parts += [f"{level.replace('_', ' ')} {summary[level]:.1f}%" for level in LEVELS if summary[level] is not None]
    print(", ".join(parts))


def main() -> None:
    command.run(__doc__, define, evaluate)
