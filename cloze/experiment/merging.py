"""Decides which stored rows may stand in a table beside those that have just been run."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cloze import storage, version
from cloze.data.store import Store
from cloze.experiment import format1
from cloze.experiment.definition import Row
from cloze.experiment.runs import Identity, key_of
from cloze.models.interface import KindSettings
from cloze.reports.metrics import Marker, questions_digest
from cloze.reports.results import RowResult


@dataclasses.dataclass(frozen=True)
class Vetter:
    store: Store
    marker: Marker
    table: Mapping[str, RowResult]
    """The rows that stand in the table so far."""

    def objection(self, row: Row, stored: RowResult, *, asked_for: bool) -> str | None:
        """Why a stored result is not this row's. One that the user `asked_for` may come from another release."""
        seeds = tuple(run.seed for run in stored.runs if run.seed is not None)
        if stored.kind != row.kind or seeds != row.seeds or not _has_settings(stored, row.settings):
            return "it has other settings"
        if not self._has_questions(stored):
            return "it was made on other questions"
        for label, data in row.settings.inputs().items():
            if not stored.origin.code and label in format1.UNRECORDED_INPUTS:
                continue
            if stored.first.corpora.get(label) not in self._descriptions(data, row, stored, label):
                return f"its data has changed ({label})"
        if not self._has_parts(row, stored):
            return "the rows that it is made from have changed"
        from_elsewhere = (stored.origin.version, stored.origin.commit) != (version.VERSION, version.commit())
        code = Identity.without_data(row.kind, row.settings, self.store, 1).code
        if stored.origin.code != code and not (asked_for and from_elsewhere):
            return "it was made by other code"
        return None

    def remarked(self, row: Row, stored: RowResult) -> RowResult:
        """The result under today's --leak_check and --also, and with a mark if other code made it."""
        digests = {name: questions_digest(test) for name, test in self.store.also.items()}
        runs = []
        for run in stored.runs:
            also = {
                name: score for name, score in run.also.items() if name in digests and score.digest == digests[name]
            }
            runs.append(dataclasses.replace(run, score=self.marker.score(run.score.predictions), also=also))
        code = Identity.without_data(row.kind, row.settings, self.store, 1).code
        return dataclasses.replace(stored, runs=tuple(runs), other_code=stored.origin.code != code)

    def _has_questions(self, stored: RowResult) -> bool:
        if stored.origin.dataset:
            same_dataset = stored.origin.dataset == self.store.digest
        else:
            same_dataset = format1.is_of_dataset(stored, self.store.digest)
        return same_dataset and self.marker.has_made(stored.first.score)

    def _descriptions(self, data: Any, row: Row, stored: RowResult, label: str) -> Sequence[Any]:
        """What the stored row may say of an input. One that is not on this machine is not downloaded to be checked."""
        if data.is_present(self.store):
            return [data.describe(self.store)]
        in_the_table = [
            other.first.corpora[label]
            for other in self.table.values()
            if label in other.first.corpora and _names_the_same_data(row.settings, other, label)
        ]
        return in_the_table or [stored.first.corpora.get(label)]

    def _has_parts(self, row: Row, stored: RowResult) -> bool:
        for folder, name in row.settings.part_rows().items():
            keys = [key_of(run.model) for run in self.table[name].runs] if name in self.table else []
            for run in stored.runs:
                about = run.corpora.get(folder) or run.corpora.get(folder.replace("-", " "), {})  # as in format 1
                if about.get("digest") not in keys:
                    return False
        return True


def _has_settings(stored: RowResult, settings: KindSettings) -> bool:
    declarations = settings.declarations()
    for name, value in settings.values().items():
        stored_value = stored.settings.get(name, declarations[name].default)
        was_the_default = name == "ngram_words" and (value, stored_value) == (0, format1.DEFAULT_NGRAM_WORDS)
        if value == "auto" or was_the_default or storage.digest(value) == storage.digest(stored_value):
            continue
        # A folder is stored by its full path, and an input's digest says whether it is the same.
        if name not in ("pretrained", "init_from") or not Path(value).expanduser().exists():
            return False
    return True


def _names_the_same_data(settings: KindSettings, other: RowResult, label: str) -> bool:
    return settings.replace(**other.settings).inputs().get(label) == settings.inputs()[label]
