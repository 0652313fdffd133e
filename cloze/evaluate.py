"""Measures a model's accuracy on questions that have a key.

cloze evaluate --model=NAME_OR_FOLDER --dataset=cloth --split=test --data_dir=data --format=json
"""

import json

from absl import flags

from cloze.cli import command
from cloze.data.datasets import read_questions
from cloze.errors import ClozeError
from cloze.model import DEFAULT_MODEL, load
from cloze.passage import LEVELS, answers
from cloze.reports.metrics import Marker, predictions


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string(
        "model", DEFAULT_MODEL, "A saved model's folder, or a pretrained model's name.", flag_values=values
    )
    flags.DEFINE_string("dataset", "cloth", "cloth, a folder or archive like it, or one file.", flag_values=values)
    flags.DEFINE_enum("split", "test", ["train", "valid", "test"], "The part of a dataset.", flag_values=values)
    flags.DEFINE_enum("format", "text", ["text", "json"], "How to print the result.", flag_values=values)
    command.define_data_flags(values)


def evaluate(call: command.Call) -> None:
    values = call.values
    passages = read_questions(command.catalog(values).require(values.dataset), values.split)
    if not answers(passages):  # this also refuses a missing key, before the model is loaded
        raise ClozeError(f"{values.dataset} has no blanks")
    letters = predictions(load(values.model).score(passages))
    summary = Marker(passages).summary(letters)
    if values.format == "json":
        print(json.dumps(summary | {"predictions": letters}))
    else:
        low, high = summary["interval"]
        levels = "".join(f", {level} {summary[level]:.1f}%" for level in LEVELS if summary[level] is not None)
        print(f"{summary['accuracy']:.1f}% of {summary['questions']:,} (95% interval {low:.1f} to {high:.1f}){levels}")


def main() -> None:
    command.run(__doc__, define, evaluate)


if __name__ == "__main__":
    main()
