"""Times cloze beside its yardsticks, on real data, and prints every ratio. Run it on a quiet machine.

cloze benchmark --data_dir=data
"""

import dataclasses
import json

from absl import flags
from tabulate import tabulate

from cloze import processor
from cloze.benchmarks import parts
from cloze.benchmarks.measure import Figure, Setup
from cloze.commands.common import command, rows
from cloze.errors import require_known
from cloze.experiment.definition import Row


def define(values: flags.FlagValues) -> None:
    command.define_data_flags(values)
    flags.DEFINE_list("parts", list(parts.PARTS), "What to time.", flag_values=values)
    flags.DEFINE_string("base", "experiments/table4.flags", "Its SemiMPNet row is timed.", flag_values=values)
    flags.DEFINE_list("corpora", ["wikipedia"], "The text to tokenise and index, in order.", flag_values=values)
    flags.DEFINE_multi_integer("tokens", [40_000_000], "Sizes of index; the first is tokenised.", 1, flag_values=values)
    flags.DEFINE_list("models", [], "Saved or pretrained models to time as users call them.", flag_values=values)
    peer_help = "A Python that has torch and transformers, which are the pretrained models' yardstick."
    flags.DEFINE_string("peer_python", "", peer_help, flag_values=values)
    flags.DEFINE_float("seconds", 3, "The length of each of a figure's three timings.", 0, flag_values=values)
    flags.DEFINE_enum("format", "text", ["text", "json"], "How to print the figures.", flag_values=values)


def benchmark(call: command.Call) -> None:
    values = call.values
    for part in values.parts:
        require_known("part", part, parts.PARTS)
    setup = Setup(
        catalog=command.catalog(values),
        seconds=values.seconds,
        corpora=tuple(values.corpora),
        tokens=tuple(values.tokens),
        dataset=rows.from_arguments(f"--flagfile={values.base}").dataset,
        paper=_semi_mpnet_row(values.base),
        fast=_semi_mpnet_row(values.base, "flags/fast.flags"),
        models=tuple(values.models),
        peer_python=values.peer_python,
    )
    figures = [figure for part in values.parts for figure in parts.measure(part, setup)]
    if values.format == "json":
        records = [dataclasses.asdict(figure) | {"processor": processor.name()} for figure in figures]
        print(json.dumps(records, indent=1))
    else:
        headers = [processor.name(), "Ours", "Yardstick", "Ratio"]
        print(tabulate(map(_cells, figures), headers, "github", disable_numparse=True))


def _semi_mpnet_row(*paths: str) -> Row:
    return rows.from_arguments(*(f"--flagfile={path}" for path in paths)).select(["SemiMPNet"])[-1]


def _cells(figure: Figure) -> list[str]:
    ours = f"{_rounded(figure.value)} {figure.unit}"
    if not figure.yardstick:
        return [figure.name, ours, "", ""]
    return [figure.name, ours, _rounded(figure.yardstick), f"{figure.value / figure.yardstick:.1f}x"]


def _rounded(value: float) -> str:
    decimals = 0 if value >= 100 else 1 if value >= 1 else 3
    return f"{value:,.{decimals}f}"


def main() -> None:
    command.run(__doc__, define, benchmark)
