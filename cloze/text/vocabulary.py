"""The words that have an embedding, in the order of its rows."""

import collections
from collections.abc import Iterable, Sequence

import numpy as np

from cloze.text.corpus import RESERVED_WORDS, Corpus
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


def word_counts(corpora: Sequence[Corpus]) -> collections.Counter[str]:
    counts = collections.Counter[str]()
    for corpus in corpora:
        counts.update(dict(zip(corpus.words[UNKNOWN:], corpus.counts[UNKNOWN:].tolist(), strict=True)))
    return +counts  # without the words that never occur


def commonest(corpora: Sequence[Corpus], most: int) -> Vocabulary:
    words = [word for word, _ in word_counts(corpora).most_common(most)]
    return Vocabulary([*SPECIAL_WORDS, *words])


def initial_vectors(
    words: Sequence[str], counts: np.ndarray, pretrained: Vectors | None, tuned: int, seed: int
) -> Vectors:
    """The special words, the `tuned` most frequent words of the training text, then the rest of the `pretrained` ones.

    Words that `pretrained` lacks start at random. Without it, that is every word of the training text.
    """
    by_count = [words[word] for word in np.argsort(-counts, kind="stable") if word >= UNKNOWN and counts[word]]
    others = pretrained.words if pretrained else by_count
    ordered = list(dict.fromkeys([*SPECIAL_WORDS, *by_count[:tuned], *others]))
    pretrained = pretrained or Vectors([], np.zeros((0, _RANDOM_DIMENSIONS), np.float32))
    row_of = {word: row for row, word in enumerate(pretrained.words)}
    rows = np.array([row_of.get(word, -1) for word in ordered])
    is_new = rows < 0
    matrix = np.empty((len(ordered), pretrained.matrix.shape[1]), np.float32)
    matrix[~is_new] = pretrained.matrix[rows[~is_new]]
    matrix[is_new] = np.random.default_rng(seed).normal(0, 0.3, (is_new.sum(), matrix.shape[1]))
    return Vectors(ordered, matrix)
