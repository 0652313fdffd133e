"""Runs an experiment's rows, and gathers their results."""

import dataclasses
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import processor, progress, storage, version
from cloze.data.store import Store
from cloze.experiment import continuing, planning
from cloze.experiment.definition import Experiment, Row
from cloze.experiment.finished import FinishedRun
from cloze.experiment.runs import MODEL, Identity, OutputFolder
from cloze.experiment.table import ResultTable
from cloze.models import kinds
from cloze.models.interface import DESCRIPTION, Job, KindSettings
from cloze.models.scorer import Scorer
from cloze.models.solver import Model
from cloze.passage import Passage
from cloze.reports.metrics import Marker, letters_of, mean_loss
from cloze.reports.results import Origin, Results, RowResult, RunResult, Score
from cloze.training.devices import Devices


class Runner:
    def __init__(self, experiment: Experiment, store: Store, output_dir: Path, split: str) -> None:
        self.experiment = experiment
        self.store = store
        self.output = OutputFolder(output_dir)
        self.split = split
        self.devices = Devices()
        self._finished: dict[str, dict[int | None, FinishedRun]] = {}

    def run(self, rows: Sequence[Row], merge: Sequence[Path] = ()) -> Results | None:
        """Returns the table, which is also written after each row. Workers other than the chief return None."""
        self._prepare(rows)
        results = None
        if self.devices.is_chief:
            results = self._lead(rows, merge)
        else:
            self._follow(rows)
        self.devices.from_chief(np.array(True))  # no worker may leave before the chief has finished
        return results

    def _prepare(self, rows: Sequence[Row]) -> None:
        """Bad settings or data should stop the command now, and not hours later."""
        planning.check(rows, self.store, self.split, self.devices.replicas)
        if not self.devices.is_chief:
            rows = [row for row in rows if row.settings.distributed]
        planning.announce(planning.plan_data(self.experiment, rows, self.store))
        planning.fetch(self.experiment, rows, self.store)
        for row in rows:
            for data in row.settings.inputs().values():
                data.describe(self.store)

    def _lead(self, rows: Sequence[Row], merge: Sequence[Path]) -> Results:
        table = ResultTable(self.experiment, self.store, self.output, self.split, merge)
        for row in rows:
            results = table.add(self._run_row(row, table.marker))
        table.say_what_is_left_out(results)
        return results

    def _follow(self, rows: Sequence[Row]) -> None:
        """Takes part in each distributed run that the chief has to train."""
        for row in rows:
            for settings in row.settings_by_seed().values():
                if settings.distributed and self.devices.from_chief(np.array(False)):
                    nowhere = self.output.path
                    job = Job(settings.resolved(), self.store, self.devices, nowhere, nowhere, (), self._validate)
                    kinds.find(row.kind).train(job)

    def _run_row(self, row: Row, marker: Marker) -> RowResult:
        runs = self._finished[row.name] = {}
        results = []
        for seed, settings in row.settings_by_seed().items():
            runs[seed] = self._finish(row, seed, settings.resolved())
            results.append(self._score(runs[seed], seed, marker))
            runs[seed].close()
        about = next(iter(runs.values())).description
        origin = Origin(about["version"], about["commit"], about["processor"], about["code"], about["dataset"])
        settings_used = {"dataset": self.experiment.dataset} | about["settings"]
        return RowResult(row.name, row.kind, settings_used, tuple(results), origin)

    def _finish(self, row: Row, seed: int | None, settings: KindSettings) -> FinishedRun:
        """Trains the run, unless that has been done."""
        parts = {folder: self._part(name, seed) for folder, name in settings.part_rows().items()}
        identity = Identity.without_data(row.kind, settings, self.store, self.devices.replicas)
        identity = identity.with_data(settings, self.store, {folder: part.key for folder, part in parts.items()})
        label = row.name if seed is None else f"{row.name}, seed {seed}"
        run = self.output.find(identity.key)
        is_new = not (run and (run / MODEL).exists())
        if settings.distributed:
            self.devices.from_chief(np.array(is_new))
        if run and not is_new:
            progress.say(f"{label}: reusing {run}")
        else:
            with self.output.claim(row.name, identity) as run:
                progress.say(f"{label}: working in {run}")
                if not (run / MODEL).exists():  # another process may have finished it just now
                    continuing.take_over_checkpoints(run, identity, settings, self.experiment.dataset)
                    self._train(run, identity, settings, parts)
        return FinishedRun(run, identity.key, list(parts.values()), self.store.catalog.cache_dir)

    def _part(self, name: str, seed: int | None) -> FinishedRun:
        """The part's run of the same seed, or else its first."""
        runs = self._finished[name]
        return runs.get(seed) or next(iter(runs.values()))

    def _train(self, run: Path, identity: Identity, settings: KindSettings, parts: dict[str, FinishedRun]) -> None:
        start = time.monotonic()
        devices = self.devices if settings.distributed else Devices(alone=True)
        with storage.atomic(run / MODEL) as model:
            model.mkdir()
            job = Job(settings, self.store, devices, run, model, list(parts.values()), self._validate)
            facts = kinds.find(identity.kind).train(job) or {}
            for folder, part in parts.items():
                storage.share(part.folder / MODEL, model / folder)
            minutes = facts.get("minutes", (time.monotonic() - start) / 60)
            minutes += sum(part.description["training"]["minutes"] for part in parts.values())
            made_by = {"version": version.VERSION, "commit": version.commit(), "processor": processor.name()}
            training = facts | {"minutes": round(minutes, 2)}
            storage.write_record(model / DESCRIPTION, vars(identity) | made_by | {"training": training})

    def _validate(self, scorer: Scorer) -> dict[str, Any]:
        passages = self.store.splits["valid"]
        answers = Model(scorer).answer_all(passages)
        score = Marker(passages).score(letters_of(answers))
        return {"accuracy": score.accuracy, "loss": mean_loss(answers), "middle": score.middle, "high": score.high}

    def _score(self, run: FinishedRun, seed: int | None, marker: Marker) -> RunResult:
        answers = Model(run).answer_all(marker.passages)
        with (
            self.output.lock(f"{run.key}-{self.split}"),
            storage.atomic(run.folder / f"{self.split}.npy") as scratch,
            scratch.open("wb") as file,
        ):
            np.save(file, np.concatenate([answer.probabilities for answer in answers]))
        also = {name: _further_score(run, test) for name, test in self.store.also.items()}
        model = f"{run.folder.name}/{MODEL}"
        about = run.description
        return RunResult(seed, model, marker.score(letters_of(answers)), also, about["corpora"], about["training"])


def _further_score(run: FinishedRun, test: Sequence[Passage]) -> Score:
    """For a test of one question, the choice says more than the accuracy."""
    answers = Model(run).answer_all(test)
    score = Marker(test).score(letters_of(answers))
    if len(answers) > 1:
        return score
    return dataclasses.replace(score, choice=f"{answers[0].text} ({max(answers[0].probabilities):.0%})")
