"""What an experiment needs and will cost, worked out before any data is prepared."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cloze import processor, progress
from cloze.data.plan import Plan, size_in_words
from cloze.data.store import TRAINING_PASSAGES, Store
from cloze.errors import ClozeError
from cloze.experiment.definition import Experiment, Row
from cloze.experiment.runs import CHECKPOINT, MODEL, Identity, OutputFolder
from cloze.models.inputs import CorpusInput, VectorsInput
from cloze.models.interface import KindSettings
from cloze.passage import answers
from cloze.reports.grid import Grid

_TOKENS_A_MINUTE = {"mpnet": 4.5e6, "lstm_lm": 8e5, "gru_predictor": 2e6, "mvr": 8e6, "reader": 4e3, "stack": 3e5}
"""Rough training speeds on one core of a recent CPU, from experiments/results. Without a window, it is examples."""
_TOKENS_PER_BLANK = 8  # MPNet's work on one blank's options takes as long as encoding this many tokens
_OLDER_CPU_SLOWDOWN = 2.7  # of the tuned kernels, on a CPU without bfloat16
_QUESTIONS_A_MINUTE = {"masked": 2000, "gpt2": 2000, "decoder": 2000, "rereading": 1000}
_WORTH_SAYING = 0.5  # minutes


def feasible_rows(rows: Sequence[Row], store: Store) -> list[Row]:
    """Leaves out each optional row whose corpora the user has not brought, and the rows that are made from it."""
    kept: dict[str, Row] = {}
    for row in rows:
        corpora = [data.name for data in row.settings.inputs().values() if isinstance(data, CorpusInput)]
        missing = [part for name in corpora if name != TRAINING_PASSAGES for part in store.catalog.to_bring(name)]
        lacking = (missing if row.optional else []) + [part for part in row.parts if part not in kept]
        if lacking:
            progress.say(f"The row {row.name!r} is left out, as it needs {', '.join(lacking)}. See docs/data.md.")
        else:
            kept[row.name] = row
    return list(kept.values())


def check(rows: Sequence[Row], store: Store, split: str, replicas: int) -> None:
    if not answers(store.splits[split]):  # this also refuses a missing key
        raise ClozeError(f"The dataset has no {split} questions: expected a file such as {split}.txt")
    for row in rows:
        values = row.settings.resolved().values()
        row.settings.check()
        if row.settings.trains_on_questions and not answers(store.splits["train"]):
            raise ClozeError(f"The row {row.name!r} needs labelled questions, and the dataset has no training split")
        if "validate_every" in values and not answers(store.splits["valid"]):
            raise ClozeError(f"The row {row.name!r} needs a validation split, such as valid.txt, to choose its weights")
        if row.settings.distributed and values.get("batch_size", 0) % replicas:
            raise ClozeError(f"--batch_size must be a multiple of the number of devices, {replicas}")


def plan_data(experiment: Experiment, rows: Sequence[Row], store: Store) -> Plan:
    corpora, vectors = _named_data(experiment, rows)
    plan = store.plan([(corpus.name, corpus.words, corpus.indexed, corpus.leak_filter) for corpus in corpora], vectors)
    for data in dict.fromkeys(data for row in rows for data in row.settings.inputs().values()):
        data.add_downloads(store, plan)
    return plan


def announce(plan: Plan) -> None:
    if plan.downloads or plan.minutes > _WORTH_SAYING:
        progress.say("\n".join(describe(plan)))
    plan.require_room()


def fetch(experiment: Experiment, rows: Sequence[Row], store: Store) -> None:
    """Starts every download, so that one that fails is known before anything slow is prepared."""
    corpora, vectors = _named_data(experiment, rows)
    store.require([corpus.name for corpus in corpora], vectors)


def describe(plan: Plan) -> list[str]:
    return [
        f"To download: {', '.join(dict.fromkeys(plan.downloads)) or 'nothing'}.",
        f"Preparing the data takes about {size_in_words(plan.disk_bytes)} of disk and {_duration(plan.minutes)}.",
    ]


def _named_data(experiment: Experiment, rows: Sequence[Row]) -> tuple[list[CorpusInput], list[str]]:
    inputs = [data for row in rows for data in row.settings.inputs().values()]
    corpora = [data for data in inputs if isinstance(data, CorpusInput)]
    corpora += [CorpusInput(name, 0, "strict") for name in experiment.leak_check]
    return corpora, [data.name for data in inputs if isinstance(data, VectorsInput)]


@dataclasses.dataclass(frozen=True)
class DryRun:
    """Lists the runs, and how far each has come. It downloads and trains nothing."""

    experiment: Experiment
    store: Store
    output: OutputFolder
    split: str
    replicas: int

    def report(self, rows: Sequence[Row]) -> str:
        check(rows, self.store, self.split, self.replicas)
        questions = len(answers(self.store.splits[self.split]))
        keys: dict[str, dict[int | None, str]] = {}
        cells = []
        minutes_left: dict[tuple[str, KindSettings], float] = {}
        for row in rows:
            keys[row.name] = {}
            for seed, settings in row.settings_by_seed().items():
                run = self._existing_run(row, settings.resolved(), seed, keys)
                keys[row.name][seed] = run.name[-12:] if run else ""
                state = _state(run)
                minutes = 0 if state == "finished" else _expected_minutes(row.kind, settings, questions)
                minutes_left[row.kind, settings] = minutes
                seed_cell = "" if seed is None else str(seed)
                time_cell = "" if state == "finished" else _duration(minutes)
                cells.append({"Row": row.name, "Kind": row.kind, "Seed": seed_cell, "State": state, "Time": time_cell})
        unfinished = [row for row in rows if any(minutes_left[row.kind, s] for s in row.settings_by_seed().values())]
        lines = describe(plan_data(self.experiment, unfinished, self.store))
        lines.append(f"Training and scoring take roughly {_duration(sum(minutes_left.values()))} on one CPU core.")
        return "\n\n".join([self.experiment.title, Grid.of(cells).as_text(), "\n".join(lines)]) + "\n"

    def _existing_run(
        self, row: Row, settings: KindSettings, seed: int | None, keys: dict[str, dict[int | None, str]]
    ) -> Path | None:
        """The data is looked at only if a run agrees in everything else."""
        identity = Identity.without_data(row.kind, settings, self.store, self.replicas)
        others = (dataclasses.replace(other, corpora={}) for _, other in self.output.identities())
        if identity.key not in {other.key for other in others}:
            return None
        if not all(data.is_present(self.store) for data in settings.inputs().values()):
            return None
        part_keys = {}
        for folder, name in settings.part_rows().items():
            part_keys[folder] = keys[name].get(seed) or next(iter(keys[name].values()))
        return self.output.find(identity.with_data(settings, self.store, part_keys).key)


def _state(run: Path | None) -> str:
    if run and (run / MODEL).exists():
        return "finished"
    return "to resume" if run and (run / CHECKPOINT).exists() else "to run"


def _expected_minutes(kind: str, settings: KindSettings, questions: int) -> float:
    if kind in _TOKENS_A_MINUTE:
        return training_minutes(kind, settings.values())
    return questions / _QUESTIONS_A_MINUTE[kind] if kind in _QUESTIONS_A_MINUTE else 0.1


def training_minutes(kind: str, values: Mapping[str, Any]) -> float:
    """An estimate for one core of this machine."""
    tokens = values.get("window", 1) + values.get("blanks_per_window", 0) * _TOKENS_PER_BLANK
    minutes = values["max_steps"] * values["batch_size"] * tokens / _TOKENS_A_MINUTE[kind]
    is_slowed = "precision" in values and not processor.has_bfloat16()
    return minutes * _OLDER_CPU_SLOWDOWN if is_slowed else minutes


def _duration(minutes: float) -> str:
    if minutes < 1:
        return "under a minute"
    return f"{math.ceil(minutes)} minutes" if minutes < 120 else f"{minutes / 60:.1f} hours"
