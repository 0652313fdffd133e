"""Trains the rows of an experiment, and prints them beside the paper's figures.

    cloze train --flagfile=experiments/table4.flags --data_dir=data --output_dir=runs

Run it again to resume. Finished rows are reused.
"""

from pathlib import Path

from absl import flags

from cloze.commands.common import command, rows
from cloze.tensorflow_setup import import_tensorflow


def define(values: flags.FlagValues) -> None:
    command.define_data_flags(values)
    flags.DEFINE_string("output_dir", "runs", "Where runs and tables go.", flag_values=values)
    flags.DEFINE_list("rows", [], "Run only these rows.", flag_values=values)
    flags.DEFINE_enum("split", "test", ["valid", "test"], "The split that the table scores.", flag_values=values)
    flags.DEFINE_list("merge", [], "Result files whose rows join the table, if their settings fit.", flag_values=values)
    rows.define(values)


def train(call: command.Call) -> None:
    values = call.values
    experiment = rows.experiment(values, call.arguments)
    selected = experiment.select(values.rows)
    from cloze.data.store import Store

    store = Store(command.catalog(values), experiment.rows[0].settings.sources.dataset)
    import_tensorflow()
    from cloze.experiment.runner import Runner
    from cloze.experiment.sampling_table import sampling_table
    from cloze.reports import tables

    output_dir = Path(values.output_dir).expanduser()
    if experiment.words:
        tables.write(table := sampling_table(experiment, store), output_dir / f"{experiment.name}.json")
        print(tables.render(table), end="")
    elif results := Runner(experiment, store, output_dir, values.split).run(selected, list(map(Path, values.merge))):
        print(tables.render(results), end="")


def main() -> None:
    command.run(__doc__, define, train)
