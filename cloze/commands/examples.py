"""Prints questions constructed by Eq 6 and 7, as JSON Lines in CLOTH's form.

    cloze examples --background=train,race --count=1000 > examples.jsonl
    cloze examples --flagfile=experiments/table4.flags --rows=SemiMPNet

It takes the settings of `cloze train`. Of an experiment's rows, it uses the first that has a background.
"""

import json

from absl import flags

from cloze.commands.common import command, row_flags, rows


def define(values: flags.FlagValues) -> None:
    command.define_data_flags(values)
    flags.DEFINE_integer("count", 100, "Windows of text to print.", 1, flag_values=values)
    flags.DEFINE_enum("split", "test", ["valid", "test"], "The split of the --also tests.", flag_values=values)
    row_flags.define(values)


def examples(call: command.Call) -> None:
    from cloze.data.store import Store
    from cloze.experiment.examples import constructed_records
    from cloze.experiment.sampling_table import sampler_of

    values = call.values
    experiment = rows.experiment(values, call.arguments)
    selected = experiment.select(values.rows)
    constructing = [row for row in selected if row.kind == "mpnet" and row.settings.all_values()["background"]]
    row = (constructing or selected)[0]
    store = Store(command.catalog(values), experiment.dataset, experiment.also, values.split)
    sampler = sampler_of(row, store)
    for record in constructed_records(sampler, values.count, row.settings.all_values()["seed"]):
        print(json.dumps(record))


def main() -> None:
    command.run(__doc__, define, examples, define_late=row_flags.define_settings)
