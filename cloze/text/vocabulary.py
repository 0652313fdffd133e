"""The words that have an embedding, in the order of its rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from cloze.text.corpus import RESERVED_WORDS
from cloze.text.vectors import Vectors

SPECIAL_WORDS = (*RESERVED_WORDS, "<unknown word>")
UNKNOWN = len(RESERVED_WORDS)
_RANDOM_DIMENSIONS = 50


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._rows = {word: row for row, word in enumerate(words)}

    def rows(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter((self._rows.get(word, UNKNOWN) for word in words), np.int32)


def rarity(rows: np.ndarray, common: int) -> np.ndarray:
    """A weight for rows that go commonest first: 0 for the special words, a half at `common`, and then nearer 1."""
    return (rows > UNKNOWN) * rows / (rows + common)


def initial_vectors(words: Sequence[str], counts: np.ndarray, given: Vectors | None, tuned: int, seed: int) -> Vectors:
    """The special words, the `tuned` most frequent words of the training text, then the rest of the `given` ones.

    Words that `given` lacks start at random. Without it, that is every word of the training text.
    """
    by_count = [words[word] for word in np.argsort(-counts, kind="stable") if word >= UNKNOWN and counts[word]]
    ordered = list(dict.fromkeys([*SPECIAL_WORDS, *by_count[:tuned], *(given.words if given else by_count)]))
    given = given or Vectors([], np.zeros((0, _RANDOM_DIMENSIONS), np.float32))
    row_of = {word: row for row, word in enumerate(given.words)}
    rows = np.array([row_of.get(word, -1) for word in ordered])
    matrix = np.empty((len(ordered), given.matrix.shape[1]), np.float32)
    matrix[rows >= 0] = given.matrix[rows[rows >= 0]]
    matrix[rows < 0] = np.random.default_rng(seed).normal(0, 0.3, ((rows < 0).sum(), matrix.shape[1]))
    return Vectors(ordered, matrix)
