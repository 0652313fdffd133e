"""Lets a new run go on from the checkpoint of an earlier one that began the same way."""

import dataclasses
import shutil
from pathlib import Path

from cloze import progress, storage
from cloze.experiment import format1
from cloze.experiment.runs import CHECKPOINT, MODEL, Identity, OutputFolder
from cloze.models.interface import KindSettings


def take_over_checkpoints(run: Path, identity: Identity, settings: KindSettings, dataset_name: str) -> None:
    if (run / CHECKPOINT).exists():
        return
    output = OutputFolder(run.parent)
    earlier = _longest_beginning(output, identity, settings) or _unfinished(output, identity, settings, dataset_name)
    if not earlier:
        return
    progress.say(f"Going on from {earlier}")
    others = [path for path in earlier.glob("*.npz") if path.name == "cca.npz"] + list(earlier.glob(f"*/{CHECKPOINT}"))
    for path in [*others, earlier / CHECKPOINT]:  # the last one marks the job as done
        with storage.atomic(run / path.relative_to(earlier)) as scratch:
            shutil.copyfile(path, scratch)


def _longest_beginning(output: OutputFolder, identity: Identity, settings: KindSettings) -> Path | None:
    """Among the runs that differ only in their schedule after their last step."""
    beginnings = {}
    for folder, other in output.identities():
        if other.kind != identity.kind or other.code != identity.code or not (folder / CHECKPOINT).exists():
            continue
        steps = other.settings.get("max_steps", 0)
        ours = settings.cut_short(steps)
        if ours and _key_under(identity, ours) == _key_under(
            other, settings.from_values(other.settings).cut_short(steps)
        ):
            beginnings[steps] = folder
    return beginnings[max(beginnings)] if beginnings else None


def _key_under(identity: Identity, cut_short: KindSettings | None) -> str:
    schedule = cut_short.schedule.all_values() if cut_short else {}  # type: ignore[attr-defined]
    values = {name: schedule.get(name, value) for name, value in identity.settings.items()}
    return dataclasses.replace(identity, settings=values).key


def _unfinished(output: OutputFolder, identity: Identity, settings: KindSettings, dataset_name: str) -> Path | None:
    """The same run, stopped part-way by a release that wrote format 1."""
    for key in format1.run_keys(identity, settings, dataset_name):
        folder = output.find(key)
        if folder and (folder / CHECKPOINT).exists() and not (folder / MODEL).exists():
            return folder
    return None
