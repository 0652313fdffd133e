"""Fills Markdown pages with the tables and plots of result files.

    cloze report docs/*.md --results=experiments/results

A page asks for table4.json with the two lines <!-- results: table4 --> and <!-- end -->.
"""

import re
from pathlib import Path

from absl import flags

from cloze import storage
from cloze.commands.common import command

_PLACE = re.compile(r"(<!-- results: ([\w.-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("results", "experiments/results", "The folder of result files.", flag_values=values)


def fill(page: Path, folder: Path) -> str:
    """The page's text with its tables brought up to date. Plots are written beside it."""
    from cloze.reports import comparison_tables, plots, tables

    def table(place: re.Match[str]) -> str:
        results = storage.read_record(folder / f"{place[2]}.json")
        text = (comparison_tables.summary if "pairs" in results else tables.render)(results, "github")
        if results.get("plot"):
            plots.plot(results, page.with_name(f"{place[2]}.png"))
            text += f"\n![{results['title']}]({place[2]}.png)\n"
        return place[1] + text + place[3]

    return _PLACE.sub(table, page.read_text(encoding="utf-8"))


def report(call: command.Call) -> None:
    for page in map(Path, call.positional):
        storage.write_text(page, fill(page, Path(call.values.results)))


def main() -> None:
    command.run(__doc__, define, report, takes_files=True)
