"""An experiment's result file, which several processes may add rows to."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from cloze import progress, storage
from cloze.data.store import Store
from cloze.experiment.definition import Experiment, Row
from cloze.experiment.merging import Vetter
from cloze.experiment.runs import OutputFolder
from cloze.reports import result_files
from cloze.reports.metrics import Marker
from cloze.reports.results import Results, RowResult


class ResultTable:
    def __init__(
        self, experiment: Experiment, store: Store, output: OutputFolder, split: str, merge: Sequence[Path]
    ) -> None:
        self.experiment = experiment
        self.split = split
        self.marker = Marker(store.splits[split], store.copied(split, experiment.leak_check))
        self._store = store
        self._output = output
        self._path = output.path / f"{experiment.name}{'' if split == 'test' else f'.{split}'}.json"
        self._merged = [row for path in merge for row in Results.read(path).rows]
        self._fresh: dict[str, RowResult] = {}
        self._left_out: dict[str, str] = {}

    def add(self, result: RowResult) -> Results:
        """Writes the table, with this process's rows and the stored ones that are still current."""
        self._fresh[result.name] = result
        experiment = self.experiment
        with self._output.lock(self._path.name):
            rows = self._with_differences(self._current_rows(self._stored_rows()))
            results = Results(experiment.title, experiment.note, self.split, rows, experiment.against, experiment.plot)
            result_files.write(results, self._path)
        return results

    def say_what_is_left_out(self, results: Results) -> None:
        shown = {row.name for row in results.rows}
        for name, objection in self._left_out.items():
            if name not in shown:
                progress.say(f"The stored row {name!r} is left out, as {objection}. Run it with --rows.")

    def _stored_rows(self) -> Sequence[RowResult]:
        if not self._path.exists():
            return []
        rows = Results.read(self._path, storage.REMAKE).rows
        if rows and not any(row.origin.code or row.other_code for row in rows):
            # No later release can make these again, so the file is kept beside the new one.
            storage.write_text(self._path.with_suffix(".format1.json"), self._path.read_text(encoding="utf-8"))
        return rows

    def _current_rows(self, stored: Sequence[RowResult]) -> dict[str, RowResult]:
        table: dict[str, RowResult] = {}
        vetter = Vetter(self._store, self.marker, table)
        candidates = [(row, row.other_code) for row in stored] + [(row, True) for row in self._merged]
        for row in self.experiment.rows:
            result = self._fresh.get(row.name) or self._first_that_fits(row, candidates, vetter)
            if result:
                table[row.name] = dataclasses.replace(result, name=row.name, paper=row.paper, difference=None)
        return table

    def _first_that_fits(
        self, row: Row, candidates: Sequence[tuple[RowResult, bool]], vetter: Vetter
    ) -> RowResult | None:
        for candidate, asked_for in candidates:
            objection = vetter.objection(row, candidate, asked_for=asked_for)
            if not objection:
                return vetter.remarked(row, candidate)
            if candidate.name == row.name:
                self._left_out[row.name] = objection
        return None

    def _with_differences(self, table: dict[str, RowResult]) -> tuple[RowResult, ...]:
        reference = table.get(self.experiment.against)
        rows = []
        for row in table.values():
            if reference and row is not reference:
                both_seeded = "seed" in row.settings and "seed" in reference.settings
                letters = row.distinct_predictions, reference.distinct_predictions
                difference = self.marker.difference_over_seeds(*letters, both_seeded=both_seeded)
                row = dataclasses.replace(row, difference=difference)
            rows.append(row)
        return tuple(rows)
