"""Estimates an interpolated modified Kneser-Ney model, as KenLM's lmplz does.

Each document is one sequence from <s> to </s>.
"""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from cloze.text.corpus import BLANK, BOUNDARY, Corpus

_END, _START = BOUNDARY, BLANK  # a corpus has no blanks, so that id is free
_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


@dataclasses.dataclass
class _Level:
    """The distinct n-grams of one order. `prefix` and `suffix` index the level below."""

    place: np.ndarray
    count: np.ndarray
    prefix: np.ndarray
    suffix: np.ndarray


@dataclasses.dataclass(frozen=True)
class Grams:
    """The distinct n-grams of one order."""

    places: np.ndarray
    """Where each begins in the model's tokens."""
    weights: np.ndarray
    """float32 logarithms to base 10: a column of probabilities and, below the highest order, one of back-offs."""


@dataclasses.dataclass(frozen=True)
class BackoffModel:
    words: Sequence[str]
    tokens: np.ndarray
    orders: Sequence[Grams]
    unknown: float
    """The log-probability of <unk>."""

    @property
    def sizes(self) -> list[int]:
        return [len(grams.places) + (n == 1) for n, grams in enumerate(self.orders, 1)]


def estimate(corpus: Corpus, order: int) -> BackoffModel:
    tokens = np.insert(corpus.tokens, corpus.boundaries + 1, _START)[1:-1]
    levels = list(_levels(tokens, order))
    orders = []
    probability = np.full(1, 1 / len(levels[0].count))  # uniform over the words, with <unk> in the place of <s>
    discounted, backoff = _discount(tokens, levels, 1)
    unknown = float(np.log10(backoff[0] * probability[0]))
    for n, level in enumerate(levels, 1):
        probability = discounted + backoff[level.prefix] * probability[level.suffix]
        columns = [np.log10(probability).astype(np.float32)]
        if n < order:
            discounted, backoff = _discount(tokens, levels, n + 1)
            columns.append(np.log10(backoff).astype(np.float32))
        orders.append(Grams(level.place, np.column_stack(columns)))
    return BackoffModel(["</s>", "<s>", *corpus.words[2:]], tokens, orders, unknown)


def _levels(tokens: np.ndarray, order: int) -> Iterator[_Level]:
    places = np.arange(len(tokens))
    shorter_ids = np.zeros(len(tokens) + 1, np.int64)  # of the (n - 1)-gram that begins at each place
    vocabulary_size = int(tokens.max()) + 1
    for n in range(1, order + 1):
        keys = shorter_ids[places] * vocabulary_size + tokens[places + n - 1]
        _, first, ids, count = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        starts = places[first]
        yield _Level(starts, count, prefix=shorter_ids[starts], suffix=shorter_ids[starts + 1])
        shorter_ids[places] = ids
        places = places[tokens[places + n - 1] != _END]


def _discount(tokens: np.ndarray, levels: Sequence[_Level], n: int) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's discounted probability, and the weight that each context leaves to the order below."""
    level = levels[n - 1]
    count = level.count
    begins_document = tokens[level.place] == _START
    if n < len(levels):  # adjusted counts: the number of distinct words to the left, where there can be one
        left_neighbours = np.bincount(levels[n].suffix, minlength=len(count))
        count = np.where(begins_document, count, left_neighbours)
    if n == 1:
        count = np.where(begins_document, 0, count)
    taken = discounts(count)[np.minimum(count, 3)]
    contexts = len(levels[n - 2].count) if n > 1 else 1
    totals = np.bincount(level.prefix, count, contexts)
    taken_from_context = np.bincount(level.prefix, taken, contexts)
    backoff = np.divide(taken_from_context, totals, out=np.ones(contexts), where=totals > 0)
    return (count - taken) / totals[level.prefix], backoff


def discounts(counts: np.ndarray) -> np.ndarray:
    """D_0 to D_3 of Chen and Goodman, or fixed values where the corpus is too small to estimate them."""
    t = np.bincount(np.minimum(counts, 5), minlength=6)  # t[j] n-grams have the count j
    if not t[1:4].all():
        return _FALLBACK_DISCOUNTS
    j = np.arange(1, 4)
    estimated = j - (j + 1) * t[1] / (t[1] + 2 * t[2]) * t[2:5] / t[1:4]
    return np.append(0, estimated) if (estimated > 0).all() else _FALLBACK_DISCOUNTS
