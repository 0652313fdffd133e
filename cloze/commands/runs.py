"""Lists the runs of an output folder, with their scores and sizes.

    cloze runs --output_dir=runs [--remove_unused]

A run is unused if it has finished and no result file in that folder names it.
"""

from pathlib import Path

from absl import flags

from cloze.commands.common import command
from cloze.data.plan import size_in_words
from cloze.errors import ClozeError
from cloze.experiment import housekeeping
from cloze.experiment.runs import OutputFolder
from cloze.reports.grid import Grid
from cloze.reports.tables import figures


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("output_dir", "runs", "The folder that `cloze train` was given.", flag_values=values)
    flags.DEFINE_bool("remove_unused", False, "Deletes the runs that are listed as unused.", flag_values=values)


def runs(call: command.Call) -> None:
    output = OutputFolder(Path(call.values.output_dir).expanduser())
    if not output.path.is_dir():
        raise ClozeError(f"There is no output folder {output.path}")
    rows = []
    for run in housekeeping.summarise(output):
        state = "unfinished" if not run.is_finished else "used" if run.is_used else "unused"
        if state == "unused" and call.values.remove_unused and housekeeping.remove(output, run):
            state = "removed"
        rows.append(_cells(run, state))
    print(Grid.of(rows).as_text() if rows else f"{output.path} has no runs.")


def _cells(run: housekeeping.RunSummary, state: str) -> dict[str, str]:
    return {
        "Run": run.folder.name,
        "Kind": run.kind or "",
        "State": state,
        "Size": size_in_words(run.size),
        "Validation": figures([run.validation]),
        "In tables": ", ".join(f"{table} {accuracy:.1f}" for table, accuracy in run.accuracies.items()),
    }


def main() -> None:
    command.run(__doc__, define, runs)
