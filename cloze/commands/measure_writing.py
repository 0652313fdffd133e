"""Measures `cloze write` against a dataset's teachers: its wrong options, its blanks, and how sound its items are.

    cloze measure_writing --data_dir=data --output=experiments/results/writing.json

The learnt style knows the training split alone. Passages are drawn at random, with a fixed seed.
"""

from pathlib import Path
from typing import Any

import numpy as np
from absl import flags
from tabulate import tabulate

from cloze import storage
from cloze.benchmarks.writing import exams, options
from cloze.commands.common import command, models
from cloze.data.datasets import SPLITS
from cloze.data.store import TRAINING_PASSAGES, Store
from cloze.models.solver import DEFAULT_MODEL
from cloze.writing import like
from cloze.writing.style import DefaultStyle, Style


def define(values: flags.FlagValues) -> None:
    command.define_data_flags(values)
    models.define(values)
    flags.DEFINE_string("dataset", "cloth", "cloth, or a folder or archive with splits.", flag_values=values)
    flags.DEFINE_enum("split", "test", SPLITS[1:], "Choose settings on valid.", flag_values=values)
    flags.DEFINE_integer("ranked", 180, "Passages for which options are ranked; 0 for all.", 0, flag_values=values)
    flags.DEFINE_integer("written", 25, "Passages that are written anew in each style.", 1, flag_values=values)
    flags.DEFINE_string("model", DEFAULT_MODEL, "The model that writes.", flag_values=values)
    flags.DEFINE_string("judge", "HuggingFaceTB/SmolLM2-135M", "A decoder that checks the keys.", flag_values=values)
    flags.DEFINE_string("output", None, "A JSON file for the figures.", flag_values=values)


def measure(call: command.Call) -> None:
    values = call.values
    catalog = command.catalog(values)
    store = Store(catalog, values.dataset)
    split = store.splits[values.split]
    order = [number for number in np.random.default_rng(0).permutation(len(split)).tolist() if split[number].blanks]
    copied = store.copied(values.split, [TRAINING_PASSAGES]) or set()

    model = models.load(values, values.model)
    learnt = like.of_dataset(catalog.require(values.dataset), model, catalog.cache_dir)
    styles: dict[str, Style] = {"Default": DefaultStyle(), f"--like={Path(values.dataset).name}": learnt}
    results: dict[str, Any] = {name: values[name].value for name in ("split", "model", "judge", "ranked", "written")}

    def report(name: str, rows: list[dict[str, Any]]) -> None:
        print(tabulate(rows, "keys", "github", floatfmt=".1f"), end="\n\n", flush=True)
        results[name] = rows
        if values.output:
            storage.write_record(Path(values.output), results)

    ranked = order[: values.ranked or None]
    is_copied = [number in copied for number in ranked]
    report("options", options.measure([split[number] for number in ranked], is_copied, model, styles, learnt.papers))
    originals = [split[number] for number in order if number not in copied][: values.written]
    written = {name: exams.rewrite(originals, model, style) for name, style in styles.items()}
    report("blanks", exams.blanks(originals, written, store.splits["train"]))
    report("soundness", exams.soundness(originals, written, models.load(values, values.judge), exams.weak_model(store)))


def main() -> None:
    command.run(__doc__, define, measure)
