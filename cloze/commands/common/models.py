"""The flags that say how a model is opened, and the predictions of the models that a command is given."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from cloze.commands.common import command
from cloze.errors import ClozeError
from cloze.models import solver
from cloze.models.pretrained.hub import short_name
from cloze.passage import Passage
from cloze.reports.metrics import Marker, letters_of
from cloze.reports.results import Results


def define(values: flags.FlagValues) -> None:
    command.define_cache_flag(values)
    trust_help = "Lets a saved model import the perspective or kind of model from outside cloze that it names."
    flags.DEFINE_bool("trust_code", False, trust_help, flag_values=values)


def load(values: flags.FlagValues, name: str, **options: Any) -> solver.Model:
    return solver.load(name, cache_dir=command.cache_dir(values), trust_code=values.trust_code, **options)


def predictions(values: flags.FlagValues, arguments: Sequence[str], passages: Sequence[Passage]) -> dict[str, str]:
    """Each model's letters, by its name. An argument is a model or a result file, perhaps after NAME=."""
    letters_by_name: dict[str, str] = {}
    for argument in arguments:
        for name, letters in _predictions(values, argument, passages):
            if letters_by_name.setdefault(name, letters) != letters:
                raise ClozeError(f"Two models are called {name!r}. Write NAME={argument}")
    return letters_by_name


def _predictions(values: flags.FlagValues, argument: str, passages: Sequence[Passage]) -> Iterator[tuple[str, str]]:
    name, _, model = ("", "", argument) if Path(argument).exists() else argument.rpartition("=")
    if not model.endswith(".json"):
        yield name or short_name(model), letters_of(load(values, model).answer_all(passages))
        return
    marker = Marker(passages)
    for row in Results.read(Path(model)).rows:
        if not marker.has_made(row.first.score):
            raise ClozeError(f"{model} has answers to other questions. Check --dataset and --split.")
        yield f"{name} {row.name}".strip(), row.first.score.predictions
