"""Runs an experiment's rows and gathers their results.

A run's folder is named by a digest of its settings and data. So other settings get another folder, and experiments
that share an output folder share their runs.
"""

import contextlib
import importlib
import itertools
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from cloze import progress, storage
from cloze.data.store import Store
from cloze.errors import ClozeError
from cloze.experiment.definition import Experiment, Row
from cloze.models.pretrained.hub import members, model_file
from cloze.models.saved import DESCRIPTION
from cloze.passage import Passage, blanks_of
from cloze.reports import tables
from cloze.reports.metrics import Marker, predictions
from cloze.training.devices import Devices
from cloze.training.recipes import BaseRecipe, Finished


class Runner:
    def __init__(self, experiment: Experiment, store: Store, output_dir: Path, split: str) -> None:
        self.experiment, self.store, self.output_dir, self.split = experiment, store, output_dir, split
        self.devices = Devices()
        self.also = {name: store.other_test(name, split) for name in experiment.also}
        self.finished: dict[str, Finished] = {}
        self.recipes: dict[str, BaseRecipe] = {}
        self.requests: dict[str, str] = {}
        """For each row, a digest of what was asked for. A stored result with the same one may join the table."""
        for row in experiment.rows:
            module = importlib.import_module(f"cloze.training.recipes.{row.kind}")
            recipe = self.recipes[row.name] = module.Recipe(row.settings, store, self.devices, self.finished)
            parts = [self.requests[part] for part in row.parts]
            self.requests[row.name] = storage.digest([row.kind, recipe.asked(), parts, store.digest, split])

    def run(self, rows: Sequence[Row], merge: Sequence[Path] = ()) -> dict[str, Any] | None:
        """Returns the table, which is also written after each row. Workers other than the chief return None."""
        results = None
        self._require([self.recipes[row.name].asked() for row in rows])
        for row in rows:  # bad data should stop the command now, and not hours later
            if not row.parts:
                self.recipes[row.name].inputs()
        if self.devices.is_chief:
            merged = [result for path in merge for result in self._stored(path)]
            marker = Marker(self.store.splits[self.split], self.store.copied(self.split, self.experiment.leak_check))
            for row in rows:
                results = self._write(merged, self._result(row, marker), marker)
        else:
            for recipe in (self.recipes[row.name] for row in rows):
                if recipe.distributed and self.devices.from_chief(np.array(False)):
                    recipe.fit(self.output_dir)
        self.devices.from_chief(np.array(True))  # no worker may leave before the chief has finished
        return results

    def _require(self, settings: Sequence[dict[str, Any]]) -> None:
        def values(name: str) -> list[Any]:
            return [each[name] for each in settings if name in each]

        lists = [self.experiment.leak_check, values("ngram_corpus"), *values("background"), *values("counted")]
        self.store.require(itertools.chain(*lists), values("vectors"))
        for model in itertools.chain(*map(members, values("pretrained"))) if self.devices.is_chief else []:
            model_file(model, "config.json")

    def _result(self, row: Row, marker: Marker) -> dict[str, Any]:
        recipe = self.recipes[row.name]
        about = {"kind": row.kind, "settings": recipe.resolved(), "corpora": recipe.inputs()}
        key = storage.digest([about, self.store.digest])
        with self._claim(row.name, key) as run:
            model = run / "model"
            new = not model.exists()
            progress.say(f"{row.name}: {'working in' if new else 'reusing'} {run}")
            if recipe.distributed:
                self.devices.from_chief(np.array(new))
            if new:
                _make(recipe, about, run)
            training = storage.read_record(model / DESCRIPTION)["training"]
            finished = self.finished[row.name] = Finished(recipe, key, model, training["minutes"])
            letters = predictions(finished.score(marker.passages))
            if self.also:
                training["also"] = {name: _also(test, finished.score(test)) for name, test in self.also.items()}
        where = {"model": model.relative_to(self.output_dir).as_posix(), "request": self.requests[row.name]}
        return {"name": row.name} | marker.summary(letters) | training | about | where | {"predictions": letters}

    @contextlib.contextmanager
    def _claim(self, name: str, key: str) -> Iterator[Path]:
        lock = filelock.FileLock(self.output_dir / ".locks" / key, blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise ClozeError(f"Another process is running the row {name!r} in {self.output_dir}") from None
        try:
            slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "row"
            run = next(self.output_dir.glob(f"*-{key}"), self.output_dir / f"{slug}-{key}")
            run.mkdir(exist_ok=True)
            yield run
        finally:
            lock.release()

    def _stored(self, path: Path, remedy: str = "") -> list[dict[str, Any]]:
        with storage.reading(path, remedy):
            return storage.read_record(path, remedy)["rows"]

    def _write(self, merged: list[dict[str, Any]], newest: dict[str, Any], marker: Marker) -> dict[str, Any]:
        experiment = self.experiment
        path = self.output_dir / f"{experiment.name}{'' if self.split == 'test' else f'.{self.split}'}.json"
        with filelock.FileLock(self.output_dir / ".locks" / path.name):
            known = [*merged, *(self._stored(path, storage.REMAKE) if path.exists() else []), newest]
            by_request = {result["request"]: result for result in known}
            rows = [
                by_request[self.requests[row.name]] | _labels(row)
                for row in experiment.rows
                if self.requests[row.name] in by_request
            ]
            if reference := by_request.get(self.requests.get(experiment.against)):
                for row in rows:
                    if row["name"] != experiment.against:
                        row |= marker.difference(row["predictions"], reference["predictions"])
            about = {name: getattr(experiment, name) for name in ("title", "note", "against", "plot")}
            results = about | {"split": self.split, "rows": rows}
            tables.write(results, path)
        return results


def _make(recipe: BaseRecipe, about: dict[str, Any], run: Path) -> None:
    start = time.monotonic()
    training = recipe.fit(run)
    with storage.atomic(run / "model") as folder:
        folder.mkdir()
        recipe.save(folder)
        training["minutes"] = round(training.get("minutes", (time.monotonic() - start) / 60), 2)
        storage.write_record(folder / DESCRIPTION, about | {"training": training})


def _also(test: Sequence[Passage], probabilities: Sequence[np.ndarray]) -> dict[str, Any]:
    """For a test of one question, the choice says more than the accuracy."""
    letters, (first, *others) = predictions(probabilities), blanks_of(test)
    choice = None if others else f"{first.options[probabilities[0].argmax()]} ({probabilities[0].max():.0%})"
    return Marker(test).summary(letters) | {"choice": choice, "predictions": letters}


def _labels(row: Row) -> dict[str, Any]:
    figures = dict(zip(("paper", "paper_middle", "paper_high"), (*row.paper, None, None, None), strict=False))
    return {"name": row.name, **figures, "paper_row": row.paper_row, "difference": None, "difference_interval": []}
