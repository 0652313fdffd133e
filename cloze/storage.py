"""Writes that a crash cannot leave half done, and a cache keyed by what made each entry."""

import contextlib
import errno
import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from cloze.errors import ClozeError

FORMAT = 2
"""The version of everything that users keep: saved models, checkpoints and results."""

CACHE_FORMAT = 1
"""Part of every cache key. Raise it when tokens, hashes or the layout of an entry change."""

REMAKE = "Delete it, and it will be made again."
_ENTRY = re.compile(r"[a-z]+-[0-9a-f]{12}")


def digest(value: Any) -> str:
    """A short name for any JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@contextlib.contextmanager
def atomic(path: Path, *, resumable: bool = False) -> Iterator[Path]:
    """Yields a scratch path, for a file or a folder, that becomes `path` once it is whole and on disk.

    If `resumable`, what an interrupted attempt left there is kept for the next one.
    """
    scratch = path.with_name(path.name + ".partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not resumable:
        _remove(scratch)
    try:
        yield scratch
        for file in [scratch, *scratch.rglob("*")]:
            if file.is_file() and file.stat().st_nlink == 1:  # a shared file is on disk already
                _flush(file)
        scratch.replace(path)
    except OSError as error:
        if type(error) is not OSError or error.errno not in (None, errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise cannot_write(path, error) from error
    finally:
        if not resumable:
            _remove(scratch)


def cannot_write(path: Path, cause: object) -> ClozeError:
    return ClozeError(f"Cannot write {path}: {cause}. Free some disk space, and run this again.")


def _flush(file: Path) -> None:
    with file.open("r+b") as opened:  # Windows flushes only a file that is open for writing
        os.fsync(opened.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_record(path: Path, record: dict[str, Any]) -> None:
    """Writes a JSON object, stamped with the format version."""
    write_text(path, json.dumps({"format": FORMAT} | record, indent=1) + "\n")


def read_record(path: Path, remedy: str = "") -> dict[str, Any]:
    with reading(path, remedy):
        record = json.loads(path.read_bytes())
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise ClozeError(f"{path} is not a file that cloze wrote: it names no format. {remedy}".strip())
    require_format(path, record.pop("format"))
    return record


def read_arrays(path: Path, remedy: str = "") -> dict[str, np.ndarray]:
    with reading(path, remedy), np.load(path) as file:
        return dict(file)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def require_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise ClozeError(f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade cloze.")


@contextlib.contextmanager
def reading(path: Path | str, remedy: str = "") -> Iterator[None]:
    """Names the file when a library fails to parse it, whichever exception that library has chosen.

    Wrap only that library's call, or a fault of ours would look like a bad file.
    Within a cache entry, the remedy is always to delete that entry.
    """
    try:
        yield
    except ClozeError, MemoryError:
        raise
    except Exception as error:
        places = (path, *path.parents) if isinstance(path, Path) else ()
        entry = next((place for place in places if _ENTRY.fullmatch(place.name) and _lock(place).exists()), None)
        remedy = f"Delete {entry}, and it will be made again." if entry else remedy
        raise ClozeError(f"Cannot read {path}: {error}. {remedy}".strip()) from error


def share(source: Path, target: Path) -> None:
    """Copies a folder of files that never change, as hard links where the file system allows it."""

    def link(old: str, new: str) -> None:
        try:
            os.link(old, new)
        except OSError:
            shutil.copyfile(old, new)

    shutil.copytree(source, target, copy_function=link)


def default_cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cloze"


def _lock(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.lock")


class Cache:
    """Derived data. An entry is made once, even if several processes want it at the same time."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def folder(self, kind: str, inputs: Any) -> Path:
        """Where the entry for these inputs is, or would be."""
        return self.root / f"{kind}-{digest([CACHE_FORMAT, inputs])}"

    def entry(self, kind: str, inputs: Any, make: Callable[[Path], object], *, resumable: bool = False) -> Path:
        """The folder for these inputs; `make` fills it if it is new."""
        folder = self.folder(kind, inputs)
        if not folder.exists():
            with filelock.FileLock(_lock(folder)):
                if not folder.exists():
                    with atomic(folder, resumable=resumable) as scratch:
                        scratch.mkdir(exist_ok=True)
                        make(scratch)
        return folder
