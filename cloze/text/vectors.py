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
    def load(cls, folder: Path) -> Self:
        with storage.reading(folder):
            matrix = np.load(folder / "matrix.npy")
        return cls(read_words(folder, len(matrix)), matrix)
