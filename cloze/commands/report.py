"""Fills Markdown pages with the tables and plots of result files.

    cloze report docs/*.md --results=experiments/results

A page asks for table4.json with the two lines <!-- results: table4 --> and <!-- end -->.
"""

import re
from pathlib import Path

from absl import flags

from cloze import storage
from cloze.commands.common import command
from cloze.reports import comparison_tables, plots, tables
from cloze.reports.results import Results, SamplingResults

_PLACE = re.compile(r"(<!-- results: ([\w.-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("results", "experiments/results", "The folder of result files.", flag_values=values)


def fill(page: Path, folder: Path) -> str:
    """The page's text with its tables brought up to date. Plots are written beside it."""

    def table(place: re.Match[str]) -> str:
        opening, name, closing = place.groups()
        return opening + _markdown(folder / f"{name}.json", page.with_name(f"{name}.png")) + closing

    return _PLACE.sub(table, page.read_text(encoding="utf-8"))


def _markdown(path: Path, picture: Path) -> str:
    record = storage.read_record(path)
    if "pairs" in record:
        return comparison_tables.summary(record, "github")
    if "words" in record:
        return tables.render(SamplingResults.from_json(record), "github")
    results = Results.read(path)
    if not results.plot:
        return tables.render(results, "github")
    plots.plot(results, picture)
    return tables.render(results, "github") + f"\n![{results.title}]({picture.name})\n"


def report(call: command.Call) -> None:
    for page in map(Path, call.positional):
        storage.write_text(page, fill(page, Path(call.values.results)))


def main() -> None:
    command.run(__doc__, define, report, takes_files=True)
