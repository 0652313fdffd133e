"""Run folders. Each is named by a digest of all that decides its result, so experiments that share one share runs."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import filelock

from cloze import storage
from cloze.data.store import Store
from cloze.errors import ClozeError
from cloze.experiment.code_version import code_version
from cloze.models import kinds
from cloze.models.interface import KindSettings

IDENTITY = "run.json"
MODEL = "model"
CHECKPOINT = "checkpoint.npz"
RUN_NAME = re.compile(r".+-([0-9a-f]{12})")


@dataclasses.dataclass(frozen=True)
class Identity:
    """All that decides a run's result."""

    kind: str
    settings: dict[str, Any]
    corpora: dict[str, Any]
    """A description of each input, and the key of each part."""
    dataset: str
    code: str

    @classmethod
    def without_data(cls, kind: str, settings: KindSettings, store: Store, replicas: int) -> Self:
        """What is known before any data is prepared. `settings` must be resolved."""
        values = settings.values() | ({"replicas": replicas} if settings.distributed else {})
        code = code_version([kinds.find(kind).module, *settings.modules()])
        return cls(kind, values, {}, store.digest, code)

    def with_data(self, settings: KindSettings, store: Store, part_keys: Mapping[str, str]) -> Self:
        corpora = {label: data.describe(store) for label, data in settings.inputs().items()}
        corpora |= {folder: {"digest": key} for folder, key in part_keys.items()}
        return dataclasses.replace(self, corpora=corpora)

    @property
    def key(self) -> str:
        return storage.digest(vars(self))


@dataclasses.dataclass(frozen=True)
class OutputFolder:
    path: Path

    def runs(self) -> list[Path]:
        """Finished or not, of any release."""
        folders = [folder for folder in sorted(self.path.glob("*")) if RUN_NAME.fullmatch(folder.name)]
        return [folder for folder in folders if any((folder / name).exists() for name in (IDENTITY, MODEL, CHECKPOINT))]

    def identities(self) -> Iterator[tuple[Path, Identity]]:
        for path in sorted(self.path.glob(f"*/{IDENTITY}")):
            record = storage.read_record(path, storage.REMAKE)
            yield path.parent, Identity(**{field.name: record[field.name] for field in dataclasses.fields(Identity)})

    def find(self, key: str) -> Path | None:
        return next(self.path.glob(f"*-{key}"), None)

    def lock(self, name: str, *, blocking: bool = True) -> filelock.BaseFileLock:
        return filelock.FileLock(self.path / ".locks" / name, blocking=blocking)

    @contextlib.contextmanager
    def claim(self, row_name: str, identity: Identity) -> Iterator[Path]:
        """The run's folder, which no other process may train in meanwhile."""
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(self.lock(identity.key, blocking=False))
            except filelock.Timeout:
                raise ClozeError(f"Another process is running the row {row_name!r} in {self.path}") from None
            slug = re.sub(r"[^a-z0-9]+", "-", row_name.lower()).strip("-")[:60] or "row"
            run = self.find(identity.key) or self.path / f"{slug}-{identity.key}"
            storage.write_record(run / IDENTITY, vars(identity))
            yield run


def key_of(model: str) -> str:
    """From a result's `model`, which is relative to the output folder."""
    return Path(model).parent.name[-12:]
