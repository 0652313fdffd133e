"""Word vectors, as a model holds them. `data.glove` reads them from text."""

import dataclasses
from pathlib import Path
from typing import Self

import numpy as np

from cloze import storage
from cloze.text.corpus import read_words


@dataclasses.dataclass(frozen=True)
class Vectors:
    words: list[str]
    matrix: np.ndarray
    """float32, (words, dimensions)."""

    def save(self, folder: Path) -> None:
        (folder / "words.txt").write_text("\n".join(self.words), encoding="utf-8", newline="\n")
        np.save(folder / "matrix.npy", self.matrix)

    @classmethod
    def load(cls, folder: Path, *, mapped: bool = False) -> Self:
        """A `mapped` matrix is read-only, and is read as its rows are needed. Windows cannot then move the folder."""
        with storage.reading(folder):
            matrix = np.asarray(np.load(folder / "matrix.npy", mmap_mode="r" if mapped else None))
        return cls(read_words(folder, len(matrix)), matrix)
