"""Word vectors in GloVe's text format."""

import dataclasses
import itertools
from pathlib import Path
from typing import Self

import numpy as np

from cloze import progress, storage
from cloze.data import files
from cloze.errors import ClozeError


@dataclasses.dataclass(frozen=True)
class Vectors:
    words: list[str]
    matrix: np.ndarray
    """float32, (words, dimensions)."""

    @classmethod
    def read(cls, path: Path, most: int) -> Self:
        """The first `most` lower-case entries. GloVe's files begin with the most frequent words."""
        names = [str(name) for name, _ in itertools.islice(files.binary_files(path), 4)]
        if names[1:]:  # glove.6B.zip has one for each width
            raise ClozeError(f"{path} holds several files, such as {', '.join(names)}. Give --vectors just one.")
        lines = (line for _, file in files.text_files(path) for line in file if line.strip())
        first = next(lines, "")
        if len(first.split()) == 2 and all(field.isdecimal() for field in first.split()):
            first = next(lines, "")  # word2vec's and fastText's header
        width = len(first.split()) - 1
        found: dict[str, np.ndarray] = {}
        for number, line in enumerate(progress.bar("Reading vectors", itertools.chain([first], lines)), 1):
            word, *values = line.rstrip().split(" ")
            if word != word.lower() or word in found or len(values) > width:  # the last: a token that holds spaces
                continue
            with storage.reading(f"vector {number} of {path}"):
                found[word] = np.array(values, np.float32)
                if not 0 < len(values) == width or not np.isfinite(found[word]).all():
                    raise ValueError(f"expected a word and {max(width, 1)} or more numbers")
            if len(found) == most:
                break
        if not found:
            raise ClozeError(f"{path} holds no vectors of lower-case words")
        return cls(list(found), np.stack(list(found.values())))

    def save(self, folder: Path) -> None:
        (folder / "words.txt").write_text("\n".join(self.words), encoding="utf-8")
        np.save(folder / "matrix.npy", self.matrix)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with storage.reading(folder):
            words, matrix = (folder / "words.txt").read_text("utf-8").split("\n"), np.load(folder / "matrix.npy")
            if len(words) != len(matrix):
                raise ValueError("words.txt is cut short")
        return cls(words, matrix)
