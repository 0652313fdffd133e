"""Lists the runs of an output folder, and removes those that no table uses."""

import dataclasses
import shutil
from pathlib import Path

import filelock

from cloze import storage
from cloze.experiment.runs import MODEL, OutputFolder
from cloze.models.interface import DESCRIPTION
from cloze.reports.results import Results


@dataclasses.dataclass(frozen=True)
class RunSummary:
    folder: Path
    is_finished: bool
    kind: str | None
    validation: float | None
    accuracies: dict[str, float]
    """By each table that uses the run."""
    is_used: bool
    """By a table, or as the --init_from of a run in one."""
    size: int
    """In bytes. A file that it shares with the cache or with other runs counts in part."""


def summarise(output: OutputFolder) -> list[RunSummary]:
    accuracies: dict[str, dict[str, float]] = {}
    starting_points = set()
    for path in sorted(output.path.glob("*.json")):
        if "words" in storage.read_record(path, "Move it out of the output folder."):  # Table 3 has no runs
            continue
        for row in Results.read(path, "Move it out of the output folder.").rows:
            starting_points.add(Path(row.settings.get("init_from", "")).parent.name)
            for run in row.runs:
                accuracies.setdefault(Path(run.model).parent.name, {})[path.stem] = run.score.accuracy

    summaries = []
    for folder in output.runs():
        is_finished = (folder / MODEL / DESCRIPTION).exists()
        about = storage.read_record(folder / MODEL / DESCRIPTION) if is_finished else {}
        validation = about.get("training", {}).get("validation")
        is_used = folder.name in accuracies or folder.name in starting_points
        tables = accuracies.get(folder.name, {})
        summaries.append(RunSummary(folder, is_finished, about.get("kind"), validation, tables, is_used, _size(folder)))
    return summaries


def remove(output: OutputFolder, run: RunSummary) -> bool:
    """Unless a process is working in it."""
    try:
        with output.lock(run.folder.name[-12:], blocking=False):
            doomed = run.folder.rename(run.folder.with_name(f"{run.folder.name}.removed"))  # so no half is ever reused
    except filelock.Timeout:
        return False
    shutil.rmtree(doomed)
    return True


def _size(folder: Path) -> int:
    stats = [path.stat() for path in folder.rglob("*") if path.is_file()]
    return sum(stat.st_size // stat.st_nlink for stat in stats)
