"""Compares the errors of models on one test, with each other and with a class's.

    cloze compare MODEL [MODEL ...] --dataset=exam.txt [--pupils=answers.csv]
    cloze compare runs/table4.json --dataset=cloth --data_dir=data

A MODEL is a saved model's folder, a pretrained model's name, or a result file, whose rows need not be run again.
Write NAME=MODEL to name one. With none, the default model is compared with the class.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from absl import flags

from cloze import escaping, storage
from cloze.commands.common import command, questions
from cloze.errors import ClozeError
from cloze.exams.sheets import read_sheet, with_shares
from cloze.models.pretrained.hub import short_name
from cloze.models.solver import DEFAULT_MODEL, load
from cloze.passage import Passage
from cloze.reports import comparison, comparison_tables
from cloze.reports.metrics import Marker, predictions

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


def _predictions(argument: str, passages: Sequence[Passage]) -> Iterator[tuple[str, str]]:
    name, _, model = ("", "", argument) if Path(argument).exists() else argument.rpartition("=")
    if not model.endswith(".json"):
        yield name or short_name(model), predictions(load(model).score(passages))
        return
    with storage.reading(model, "Expected a result file of `cloze train`."):
        for row in storage.read_record(Path(model))["rows"]:
            letters, marker = row["predictions"], Marker(passages)
            if len(letters) != marker.questions or marker.summary(letters)["accuracy"] != row["accuracy"]:
                raise ClozeError(f"{model} has answers to other questions. Check --dataset and --split.")
            yield f"{name} {row['name']}".strip(), letters


def compare(call: command.Call) -> None:
    values, letters = call.values, dict[str, str]()
    passages = questions.read(values)
    if values.pupils:
        passages = with_shares(passages, read_sheet(values.pupils, passages))
    for argument in call.positional or [DEFAULT_MODEL]:
        for name, own in _predictions(argument, passages):
            if letters.setdefault(name, own) != own:
                raise ClozeError(f"Two models are called {name!r}. Write NAME={argument}")
    result = comparison.compare(passages, letters)
    if values.format == "json" and not values.questions:
        del result["questions"]
    sys.stdout.buffer.write(escaping.encode(_FORMATS[values.format](result), values.format))


def main() -> None:
    command.run(__doc__, define, compare, takes_files=True)
