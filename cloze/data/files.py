"""Walks a file, a folder or an archive in the same way. Nothing is ever unpacked to disk."""

import bz2
import dataclasses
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
_TEXT_PER_COMPRESSED_BYTE = 3.5


@dataclasses.dataclass(frozen=True)
class File:
    """An open file, or member of an archive. Read it before taking the next."""

    name: PurePosixPath
    """Its path within its archive, or else within the folder that was walked. A suffix such as .gz is left off."""
    stream: IO[bytes]
    origin: Path
    """Its archive, or else the path that was walked."""

    def __str__(self) -> str:
        return f"{self.name} in {self.origin}"

    def read(self, most_bytes: int) -> bytes:
        with storage.reading(str(self)):
            return self.stream.read(most_bytes)

    def lines(self) -> Iterator[str]:
        with storage.reading(str(self)):
            yield from io.TextIOWrapper(self.stream, encoding="utf-8-sig", errors="replace")


def walk(path: Path) -> Iterator[File]:
    """Each file under `path`, hidden ones aside. Folders and zip files go in sorted order, tar files in their own."""
    root = path if path.is_dir() else path.parent
    for file in _visible_files(path):
        if file.suffix.lower() == ".zip":
            members = _zip_members(file)
        elif _TAR.search(file.name):
            members = _tar_members(file)
        else:
            members = _plain_file(file, PurePosixPath(file.relative_to(root).as_posix()), path)
        yield from (member for member in members if not _is_hidden(member.name))


def stamp(path: Path) -> list[tuple[str, int, int]]:
    """Something cheap that changes whenever the files under `path` do."""
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in _visible_files(path)]


def text_bytes(path: Path) -> int:
    """About how much text the files under `path` hold."""
    total = 0.0
    for file in _visible_files(path):
        is_compressed = file.suffix.lower() in (*_DECOMPRESSORS, ".zip", ".tgz")
        total += file.stat().st_size * (_TEXT_PER_COMPRESSED_BYTE if is_compressed else 1)
    return int(total)


def _visible_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = [file for file in path.rglob("*") if file.is_file() and not _is_hidden(file.relative_to(path))]
    return sorted(visible, key=lambda file: file.parts)  # paths themselves sort without case on Windows


def _is_hidden(name: Path | PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.parts)


def _zip_members(path: Path) -> Iterator[File]:
    with storage.reading(path):
        archive = zipfile.ZipFile(path)
    with archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.filename.endswith("/"):
                continue
            with storage.reading(path):
                stream = archive.open(member)
            with stream:
                yield File(PurePosixPath(member.filename), stream, path)


def _tar_members(path: Path) -> Iterator[File]:
    with storage.reading(path):
        archive = tarfile.open(path)  # noqa: SIM115
    with archive:
        while True:
            with storage.reading(path):
                member = archive.next()
            if member is None:
                return
            if member.isfile() and (stream := archive.extractfile(member)):
                yield File(PurePosixPath(member.name), stream, path)


def _plain_file(path: Path, name: PurePosixPath, origin: Path) -> Iterator[File]:
    open_file = _DECOMPRESSORS.get(name.suffix.lower(), open)
    with storage.reading(path):
        stream = open_file(path, "rb")
    with stream:
        yield File(name if open_file is open else name.with_suffix(""), stream, origin)
