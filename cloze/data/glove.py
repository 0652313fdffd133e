"""Reads word vectors in GloVe's text format."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cloze import progress, storage
from cloze.data import files
from cloze.errors import ClozeError
from cloze.text.vectors import Vectors


def read_vectors(path: Path, most: int) -> Vectors:
    """The first `most` lower-case entries. GloVe's files begin with the most frequent words."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for number, line in enumerate(progress.bar("Reading vectors", _entries(path)), 1):
        width = width or len(line.split()) - 1
        word, *values = line.rstrip().split(" ")
        word_has_spaces = len(values) > width
        if word != word.lower() or word in vectors or word_has_spaces:
            continue
        vectors[word] = _parse_vector(values, width, f"vector {number} of {path}")
        if len(vectors) == most:
            break
    if not vectors:
        raise ClozeError(f"{path} holds no vectors of lower-case words")
    return Vectors(list(vectors), np.stack(list(vectors.values())))


def _entries(path: Path) -> Iterator[str]:
    """The lines that hold a word and its numbers."""
    names = [str(file.name) for file in itertools.islice(files.walk(path), 4)]
    if len(names) > 1:  # glove.6B.zip has a file for each width
        raise ClozeError(f"{path} holds several files, such as {', '.join(names)}. Give --vectors just one.")
    for file in files.walk(path):
        for number, line in enumerate(filter(str.strip, file.lines())):
            if number > 0 or not _is_header(line):
                yield line


def _is_header(line: str) -> bool:
    """word2vec's and fastText's files begin with the number of words and the width."""
    fields = line.split()
    return len(fields) == 2 and all(field.isdecimal() for field in fields)


def _parse_vector(values: list[str], width: int, place: str) -> np.ndarray:
    with storage.reading(place):
        vector = np.array(values, np.float32)
    if not values or len(values) != width or not np.isfinite(vector).all():
        raise ClozeError(f"Cannot read {place}: expected a word and {max(width, 1)} or more numbers.")
    return vector
