"""Finds data by name: as a path, in the data folder, in the package's sample, or by downloading it."""

import dataclasses
import importlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cloze.data import documents, files
from cloze.data.download import Source, download
from cloze.data.plan import BYTES_OF_TEXT_PER_TOKEN, Plan
from cloze.errors import ClozeError

SOURCES = {
    "cloth": Source(
        "http://www.cs.cmu.edu/~glai1/data/cloth/CLOTH.zip", "9 MB", "Xie et al.; non-commercial research only"
    ),
    "glove.840b.300d": Source(
        "https://huggingface.co/stanfordnlp/glove/resolve/main/glove.840B.300d.zip", "2 GB", "Pennington et al.; PDDL"
    ),
}
_THROUGH_TFDS = ("race", "wikipedia")
_DOWNLOAD_BYTES = {"cloth": 9 * 10**6, "glove.840b.300d": 2 * 10**9, "race": 25 * 10**6, "wikipedia": 21_500 * 10**6}
_SUFFIXES = re.compile(r"(\.(txt|jsonl?|tar|tgz|zip|gz|xz|bz2))+$")
_PACKAGE = Path(__file__).parent.parent


@dataclasses.dataclass(frozen=True)
class Catalog:
    data_dir: Path
    cache_dir: Path

    @property
    def downloads(self) -> Path:
        """The data folder, or the cache if that is read-only."""
        existing = next(folder for folder in (self.data_dir, *self.data_dir.absolute().parents) if folder.exists())
        writable = os.access(existing, os.W_OK) and existing.stat().st_mode & 0o222
        return self.data_dir if writable else self.cache_dir / "downloads"

    def find(self, name: str) -> Path | None:
        """In the data folder, case and the suffixes of archives do not matter: `race` finds RACE.tar.gz."""
        named = [
            path
            for folder in (self.data_dir, self.downloads)
            for path in sorted(folder.glob("*"))
            if _SUFFIXES.sub("", path.name.lower()) == name.lower()
        ]
        return next(
            (path for path in (*named, self.data_dir / name, Path(name), _PACKAGE / name) if path.exists()), None
        )

    def is_present(self, name: str) -> bool:
        """Whether the data is on this machine."""
        return self.find(name) is not None

    def plan_download(self, name: str, plan: Plan) -> None:
        if name.lower() not in _DOWNLOAD_BYTES:
            self.require(name)
        plan.add_download(name, _DOWNLOAD_BYTES[name.lower()])

    def plan_corpus(self, name: str, words: int, plan: Plan) -> int:
        """Adds what the corpus has to download, and returns about how many tokens will be read."""
        if path := self.find(name):
            size = sum(file_size for _, file_size, _ in files.stamp(path))
        else:
            self.plan_download(name, plan)
            size = _DOWNLOAD_BYTES[name.lower()]
        tokens = int(size / BYTES_OF_TEXT_PER_TOKEN)
        return min(tokens, words or tokens)

    def require(self, name: str) -> Path:
        if path := self.find(name):
            return path
        if source := SOURCES.get(name.lower()):
            by_hand = f"Put that file at {self.data_dir / source.file_name}."
            return download(source, self.downloads / source.file_name, by_hand)
        if name.lower() == "msr":
            raise ClozeError(f"MSR Sentence Completion cannot be downloaded. Put its files in {self.data_dir / name}/")
        raise ClozeError(f"Found no file or folder called {name!r}, here or in --data_dir={self.data_dir}")

    def corpus(self, name: str) -> tuple[Any, Callable[[], Iterator[str]]]:
        """A stamp that changes when the corpus does, and a function that reads its documents."""
        if name.lower() in _THROUGH_TFDS and not self.find(name):
            root = Path(os.environ.get("TFDS_DATA_DIR") or self.downloads / "tensorflow_datasets")

            def read() -> Iterator[str]:  # tensorflow-datasets is slow to import
                return getattr(importlib.import_module("cloze.data.tfds"), name.lower())(root, self.data_dir)

            if not any(root.glob(f"{name.lower()}/*/*/dataset_info.json")):
                next(read())  # starts the download now, so that a failure is known at once
            return [name, str(root.resolve())], read
        path = self.require(name)
        return files.stamp(path), lambda: documents.read_documents(path)
