"""Trains the rows of an experiment, and prints them beside the paper's figures.

    cloze train --flagfile=experiments/table4.flags --data_dir=data --output_dir=runs

Run it again to resume. Finished rows are reused.
"""

from pathlib import Path

from absl import flags

from cloze.commands.common import command, row_flags, rows
from cloze.errors import ClozeError
from cloze.experiment.runs import OutputFolder
from cloze.reports import result_files, tables
from cloze.tensorflow_setup import import_tensorflow


def define(values: flags.FlagValues) -> None:
    command.define_data_flags(values)
    flags.DEFINE_string("output_dir", "runs", "Where runs and tables go.", flag_values=values)
    flags.DEFINE_enum("split", "test", ["valid", "test"], "The split that the table scores.", flag_values=values)
    flags.DEFINE_list("merge", [], "Result files whose rows join the table, if they fit it.", flag_values=values)
    flags.DEFINE_bool("dry_run", False, "Lists what is finished, and what the rest will cost.", flag_values=values)
    flags.DEFINE_bool("require_gpu", False, "Stops, with the cause, unless a GPU works.", flag_values=values)
    row_flags.define(values)


def train(call: command.Call) -> None:
    values = call.values
    experiment = rows.experiment(values, call.arguments)
    selected = experiment.select(values.rows)
    output_dir = Path(values.output_dir).expanduser()

    import_tensorflow()
    from cloze.data.store import Store
    from cloze.experiment.planning import DryRun, feasible_rows
    from cloze.experiment.runner import Runner
    from cloze.experiment.sampling_table import sampling_table
    from cloze.training.devices import Devices
    from cloze.training.gpus import require_gpu

    if values.require_gpu:
        require_gpu()
    store = Store(command.catalog(values), experiment.dataset, experiment.also, values.split)
    if not values.rows:
        selected = feasible_rows(selected, store)
    if experiment.words and values.dry_run:
        raise ClozeError("With --words nothing is trained, so --dry_run has no runs to list")
    if experiment.words:
        table = sampling_table(experiment, store)
        result_files.write(table, output_dir / f"{experiment.name}.json")
        print(tables.render(table), end="")
    elif values.dry_run:
        print(
            DryRun(experiment, store, OutputFolder(output_dir), values.split, Devices().replicas).report(selected),
            end="",
        )
    elif results := Runner(experiment, store, output_dir, values.split).run(selected, list(map(Path, values.merge))):
        print(tables.render(results), end="")


def main() -> None:
    command.run(__doc__, define, train, define_late=row_flags.define_settings, more_help=row_flags.settings_help)
