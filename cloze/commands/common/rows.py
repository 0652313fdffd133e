"""Turns flags into an Experiment. This is where flags stop."""

import dataclasses
import math
import random
import re
import shlex
import typing
from collections.abc import Sequence
from typing import Any

from absl import flags

from cloze import storage
from cloze.commands.common import flagfiles
from cloze.errors import ClozeError, require_known
from cloze.experiment.definition import Experiment, Row
from cloze.models.saved import KINDS
from cloze.settings import Settings

_FIELDS = {field.name: field for field in Settings.fields()}
_ROW_HELP = "A row: 'NAME: model=KIND paper=ALL,MIDDLE,HIGH flagfile=F setting=value ...'. Repeat it for more rows."


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("experiment", "results", "The name of the result files.", flag_values=values)
    flags.DEFINE_string("title", "Results", "Printed above the table.", flag_values=values)
    flags.DEFINE_string("note", "", "Printed below the table.", flag_values=values)
    flags.DEFINE_multi_string("row", [], _ROW_HELP, flag_values=values)
    vary_help = "For a random search: 'SETTING=A|B|C'. Repeat it for more settings."
    flags.DEFINE_multi_string("vary", [], vary_help, flag_values=values)
    flags.DEFINE_integer("trials", 10, "Rows that a random search draws. --seed seeds it.", 1, flag_values=values)
    flags.DEFINE_string("against", "", "Gives each row's paired difference from this one.", flag_values=values)
    plot_help = "Plots accuracy against the size of a corpus, the questions trained on, or MVR's slowest rate."
    flags.DEFINE_enum("plot", None, ["background", "ngrams", "questions", "rate"], plot_help, flag_values=values)
    flags.DEFINE_multi_float("paper_point", [], "Given twice: the paper's tokens, then accuracy.", flag_values=values)
    words_help = "WORD=P,...: tabulates Eq 6 for these words beside the paper's P, and trains nothing."
    flags.DEFINE_list("words", [], words_help, flag_values=values)
    leak_help = "Clean accuracy leaves out passages with a near-copy in these corpora."
    flags.DEFINE_list("leak_check", ["train"], leak_help, flag_values=values)
    also_help = "More tests to score each row on: datasets or files, each perhaps with a level, as in cloth:middle."
    flags.DEFINE_list("also", [], also_help, flag_values=values)
    for name, field in _FIELDS.items():
        default = ",".join(map(str, field.default)) if isinstance(field.default, tuple) else str(field.default)
        choices = f" One of: {', '.join(field.metadata['choices'])}." if "choices" in field.metadata else ""
        flags.DEFINE_string(name, default, field.metadata["help"] + choices, flag_values=values)


def experiment(values: flags.FlagValues, arguments: Sequence[str]) -> Experiment:
    """A row's own settings beat those given before the rows, and lose to those after them, typed ones included."""
    names = [argument.lstrip("-").partition("=")[0] for argument in arguments if argument.startswith("-")]
    late = names[max((at for at, name in enumerate(names) if name in ("row", "vary")), default=len(names)) :]
    common = {name: str(values[name].value) for name in _FIELDS}
    overrides = {name: common[name] for name in late if name in common}
    lines = values.row + _trials(values.vary, values.trials, values.seed)
    lines = lines or [f"{'SemiMPNet' if values.background else 'MPNet'}: model=mpnet"]
    if not re.fullmatch(r"\w[\w.-]*", values.experiment):
        raise ClozeError(f"--experiment must be a plain file name, not {values.experiment!r}")
    rows = tuple(_row(line, common, overrides) for line in lines)
    plot = values.plot and {"axis": values.plot, "paper": values.paper_point}
    with storage.reading("--words"):
        words = {word: float(paper) for word, paper in (item.rsplit("=", 1) for item in values.words)}
    checks = tuple(values.leak_check), tuple(values.also)
    return Experiment(values.experiment, values.title, values.note, rows, *checks, values.against, plot, words)


def _trials(varied: Sequence[str], trials: int, seed: str) -> list[str]:
    """Distinct rows, each with a random value for every varied setting."""
    spaces = [[f"{name}={value}" for value in rest.split("|")] for name, _, rest in (v.partition("=") for v in varied)]
    rng, drawn = random.Random(seed), dict[str, str]()
    while varied and len(drawn) < min(trials, math.prod(len(set(space)) for space in spaces)):
        words = [rng.choice(space) for space in spaces]
        drawn[" ".join(words).replace(",", "/")] = shlex.join(words)
    return [f"{name}: {settings}" for name, settings in drawn.items()]


def _row(line: str, common: dict[str, str], overrides: dict[str, str]) -> Row:
    name, _, rest = line.partition(":")
    try:
        words = flagfiles.expand([f"--{word}" for word in shlex.split(rest)])
        own = dict(word.removeprefix("--").split("=", 1) for word in words)
        paper = tuple(float(figure) for figure in own.pop("paper", "").split(",") if figure)
    except ValueError:
        raise ClozeError(f"Cannot read --row={line}. {_ROW_HELP}") from None
    kind, paper_row = own.pop("model", "mpnet"), own.pop("paper_row", "")
    require_known("model", kind, KINDS)
    for setting in own:
        require_known(f"setting in the row {name!r}:", setting, _FIELDS)
    typed = {setting: _convert(_FIELDS[setting], text) for setting, text in (common | own | overrides).items()}
    return Row(name.strip(), kind, Settings.pick(typed), paper, paper_row)


def _convert(field: dataclasses.Field[Any], text: str) -> Any:
    item_types = typing.get_args(field.type)
    kind = item_types[0] if item_types else typing.cast(type, field.type)
    try:
        return tuple(kind(item.strip()) for item in text.split(",") if item.strip()) if item_types else kind(text)
    except ValueError:
        raise ClozeError(f"--{field.name} takes values of type {kind.__name__}, not {text!r}") from None
