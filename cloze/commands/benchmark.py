"""Times the tuned code beside its yardsticks, on real data, and prints every ratio. Run it on a quiet machine.

cloze benchmark --data_dir=data
"""

import concurrent.futures
import dataclasses
import json
import multiprocessing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from absl import flags

from cloze.commands.common import command, flagfiles, rows
from cloze.errors import require_known
from cloze.settings import Settings
from cloze.tensorflow_setup import import_tensorflow

if TYPE_CHECKING:
    from cloze.benchmarks.measure import Figure
    from cloze.data.catalog import Catalog

PARTS = ("networks", "tokenising", "index")


def define(values: flags.FlagValues) -> None:
    command.define_data_flags(values)
    flags.DEFINE_list("parts", list(PARTS), "What to time.", flag_values=values)
    flags.DEFINE_string("base", "experiments/table4.flags", "Its SemiMPNet row is timed.", flag_values=values)
    flags.DEFINE_list("corpora", ["wikipedia"], "The text to tokenise and index, in order.", flag_values=values)
    flags.DEFINE_multi_integer("tokens", [40_000_000], "Sizes of index; the first is tokenised.", 1, flag_values=values)
    flags.DEFINE_float("seconds", 3, "The length of each of a figure's three timings.", 0, flag_values=values)
    flags.DEFINE_enum("format", "text", ["text", "json"], "How to print the figures.", flag_values=values)


def _settings(*names: str) -> Settings:
    values, arguments = flags.FlagValues(), flagfiles.expand([f"--flagfile={name}" for name in names])
    rows.define(values)
    flagfiles.parse(values, arguments)
    return rows.experiment(values, arguments).select(["SemiMPNet"])[-1].settings


def _networks(catalog: "Catalog", paper: Settings, fast: Settings, seconds: float) -> list["Figure"]:
    import_tensorflow()
    from cloze.benchmarks.networks import networks
    from cloze.data.store import Store

    return networks(Store(catalog, paper.sources.dataset), paper, fast, seconds)


def _alone(part: Callable[..., list["Figure"]], *arguments: Any) -> list["Figure"]:
    """Runs a part in a new process, so that it inherits no memory and nothing remembered."""
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(part, *arguments).result()


def benchmark(call: command.Call) -> None:
    from tabulate import tabulate

    from cloze.benchmarks import text

    values, catalog, figures = call.values, command.catalog(call.values), []
    for part in values.parts:
        require_known("part", part, PARTS)
    if "networks" in values.parts:
        paper, fast = _settings(values.base), _settings(values.base, "flags/fast.flags")
        figures += _alone(_networks, catalog, paper, fast, values.seconds)
    if "tokenising" in values.parts:
        figures += _alone(text.tokenising, catalog, values.corpora, values.tokens[0])
    for size in values.tokens if "index" in values.parts else []:
        figures += _alone(text.index, text.prepared(catalog, values.corpora, size), values.seconds)
    if values.format == "json":
        print(json.dumps([dataclasses.asdict(figure) for figure in figures], indent=1))
    else:
        print(tabulate(map(_cells, figures), ["", "Ours", "Yardstick", "Ratio"], "github", disable_numparse=True))


def _cells(figure: "Figure") -> list[str]:
    cells = [figure.name, f"{figure.value:,.{0 if figure.value >= 100 else 1}f} {figure.unit}"]
    return cells + (
        [f"{figure.yardstick:,.0f}", f"{figure.value / figure.yardstick:.1f}x"] if figure.yardstick else ["", ""]
    )


def main() -> None:
    command.run(__doc__, define, benchmark)
