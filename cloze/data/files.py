"""Walks a file, a folder or an archive in the same way. Nothing is ever unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from cloze import storage

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}
_TAR = re.compile(r"\.(tar(\.(gz|xz|bz2))?|tgz)$", re.IGNORECASE)


def binary_files(path: Path) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Yields the name and the content of each file under `path`, hidden files aside.

    Folders and zip files go in sorted order, tar files in their own. Read each file before taking the next.
    """
    for file in _visible_files(path):
        name = PurePosixPath(file.relative_to(path if path.is_dir() else path.parent).as_posix())
        with storage.reading(file):
            yield from ((member, stream) for member, stream in _members(file, name) if not _hidden(member))


def text_files(path: Path) -> Iterator[tuple[PurePosixPath, Iterator[str]]]:
    """The same, with each file's lines."""
    return ((name, _lines(stream, f"{name} in {path}")) for name, stream in binary_files(path))


def stamp(path: Path) -> list[tuple[str, int, int]]:
    """Something cheap that changes whenever the files under `path` do."""
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in _visible_files(path)]


def _visible_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if file.is_file() and not _hidden(file.relative_to(path)))


def _hidden(name: Path | PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.parts)


def _members(file: Path, name: PurePosixPath) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    if name.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as zipped:
            for member in sorted(zipped.namelist()):
                if not member.endswith("/"):
                    yield PurePosixPath(member), zipped.open(member)
    elif _TAR.search(name.name):
        with tarfile.open(file) as tar:
            for entry in tar:
                if entry.isfile() and (stream := tar.extractfile(entry)):
                    yield PurePosixPath(entry.name), stream
    else:
        with _DECOMPRESSORS.get(name.suffix, open)(file, "rb") as opened:
            yield name.with_suffix("") if name.suffix in _DECOMPRESSORS else name, opened


def _lines(stream: IO[bytes], file: str) -> Iterator[str]:
    with storage.reading(file):
        yield from io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
