"""Estimates an interpolated modified Kneser-Ney model, as KenLM's lmplz does, and writes it as ARPA.

Each document is one sequence from <s> to </s>.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cloze.data.corpus import BLANK, BOUNDARY, Corpus

_END, _START = BOUNDARY, BLANK  # a corpus has no blanks, so that id is free
_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
_LINES = 1 << 20  # formatted at a time


@dataclasses.dataclass
class _Level:
    """The distinct n-grams of one order. `prefix` and `suffix` index the level below."""

    place: np.ndarray
    count: np.ndarray
    prefix: np.ndarray
    suffix: np.ndarray


def write_arpa(corpus: Corpus, order: int, path: Path) -> None:
    tokens = np.insert(corpus.tokens, corpus.boundaries + 1, _START)[1:-1]
    words = pa.array(["</s>", "<s>", *corpus.words[2:]], pa.large_string())
    levels = list(_levels(tokens, order))
    probability = np.full(1, 1 / len(levels[0].count))  # uniform over the words, with <unk> in the place of <s>
    with path.open("wb") as file:
        sizes = "".join(f"ngram {n}={len(level.count) + (n == 1)}\n" for n, level in enumerate(levels, 1))
        file.write(f"\\data\\\n{sizes}".encode())
        discounted = (_discount(tokens, levels, n) for n in range(1, order + 1))
        own, backoff = next(discounted)
        for n, level in enumerate(levels, 1):
            file.write(f"\n\\{n}-grams:\n".encode())
            if n == 1:
                file.write(f"{np.log10(backoff[0] * probability[0]):.7g}\t<unk>\t0\n".encode())
            probability = own + backoff[level.prefix] * probability[level.suffix]
            own, backoff = next(discounted, (own, np.zeros(0)))
            for start in range(0, len(level.place), _LINES):
                part = slice(start, start + _LINES)
                grams = [words.take(tokens[level.place[part] + offset]) for offset in range(n)]
                columns = [_log10(probability[part]), _join(grams, " ")]
                columns += [_log10(backoff[part])] if n < order else []
                file.write(("\n".join(_join(columns, "\t").to_pylist()) + "\n").encode())
        file.write(b"\n\\end\\\n")


def _levels(tokens: np.ndarray, order: int) -> Iterator[_Level]:
    places, below, base = np.arange(len(tokens)), np.zeros(len(tokens) + 1, np.int64), int(tokens.max()) + 1
    for n in range(1, order + 1):
        keys = below[places] * base + tokens[places + n - 1]
        _, first, ids, count = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        yield _Level(places[first], count, below[places[first]], below[places[first] + 1])
        below[places] = ids
        places = places[tokens[places + n - 1] != _END]


def _discount(tokens: np.ndarray, levels: Sequence[_Level], n: int) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's discounted probability, and the weight that each context leaves to the order below."""
    level = levels[n - 1]
    count = level.count
    if n < len(levels):  # adjusted counts: the number of distinct words to the left, where there can be one
        count = np.where(tokens[level.place] == _START, count, np.bincount(levels[n].suffix, minlength=len(count)))
    if n == 1:
        count = np.where(tokens[level.place] == _START, 0, count)
    taken = discounts(count)[np.minimum(count, 3)]
    contexts = len(levels[n - 2].count) if n > 1 else 1
    totals = np.bincount(level.prefix, count, contexts)
    backoff = np.divide(np.bincount(level.prefix, taken, contexts), totals, out=np.ones(contexts), where=totals > 0)
    return (count - taken) / totals[level.prefix], backoff


def discounts(counts: np.ndarray) -> np.ndarray:
    """D_0 to D_3 of Chen and Goodman, or fixed values where the corpus is too small to estimate them."""
    t, j = np.bincount(np.minimum(counts, 5), minlength=6), np.arange(1, 4)
    if not t[1:4].all():
        return _FALLBACK_DISCOUNTS
    estimated = j - (j + 1) * t[1] / (t[1] + 2 * t[2]) * t[2:5] / t[1:4]
    return np.append(0, estimated) if (estimated > 0).all() else _FALLBACK_DISCOUNTS


def _log10(values: np.ndarray) -> pa.Array:
    return pa.array(np.log10(values).astype(np.float32)).cast(pa.large_string())


def _join(columns: Sequence[pa.Array], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*columns, pa.scalar(separator, pa.large_string()))
