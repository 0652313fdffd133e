"""Finds documents that copy an exam passage: by the paper's Jaccard rule, or by 5-gram containment."""

import collections
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from cloze.text.corpus import Corpus

JACCARD = 0.85
CONTAINMENT = 0.3
_BY_CHANCE = 20
_BLOCK = 1 << 22  # tokens at a time
_SIEVE = 1 << 25


def similar_pairs(corpus: Corpus, passages: Corpus) -> Iterator[tuple[int, int]]:
    """Each (document, passage) whose word sets have a Jaccard similarity above 0.85 (section 3.1)."""
    sets = [set(passages.hashes[ids].tolist()) for ids in passages.documents()]
    counts = np.bincount(corpus.tokens[:_BLOCK])
    frequency = collections.Counter(dict(zip(corpus.hashes[: len(counts)].tolist(), counts.tolist(), strict=True)))
    # Such a document lacks under 15% of the passage's words, so it has over half of the rarest 30%.
    rarest = [sorted(words, key=frequency.__getitem__)[: int(2 * (1 - JACCARD) * len(words)) + 1] for words in sets]
    probes, halves = [np.array(words, np.uint64) for words in rarest], np.array([len(words) / 2 for words in rarest])
    for document, passage in _containing(corpus, probes, 1, halves):
        words = set(corpus.hashes[corpus[document]].tolist())
        if len(words & sets[passage]) > JACCARD * len(words | sets[passage]):
            yield document, passage


def near_copies(corpus: Corpus, passages: Corpus) -> Iterator[tuple[int, int]]:
    """Each (document, passage) where the document holds over 30% of the passage's distinct 5-grams.

    A novel holds that much of many a sentence by chance. So it must also hold over 20 of them, or over 80%.
    """
    probes = [np.unique(_ngram_hashes(passages.hashes[ids], 5)) for ids in passages.documents()]
    sizes = np.array([len(probe) for probe in probes])
    return _containing(corpus, probes, 5, np.maximum(CONTAINMENT * sizes, np.minimum(_BY_CHANCE, 0.8 * sizes)))


def _ngram_hashes(hashes: np.ndarray, n: int) -> np.ndarray:
    result = hashes
    for shift in range(1, n):
        result = result[:-1] * np.uint64(0x9E3779B97F4A7C15) + hashes[shift:]
    return result


def _containing(corpus: Corpus, probes: Sequence[np.ndarray], n: int, limits: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each (document, probe) where the document holds more of the probe's n-grams than its limit."""
    sizes = np.array([len(probe) for probe in probes])
    grams, gram_ids = np.unique(np.concatenate(probes), return_inverse=True)
    owners = _incidence(gram_ids, np.repeat(np.arange(len(probes)), sizes), (len(grams), len(probes)))
    sieve = np.zeros(_SIEVE, bool)
    sieve[grams & (_SIEVE - 1)] = True
    edges = corpus.boundaries
    firsts = np.unique(np.searchsorted(edges, [*range(0, edges[-1], _BLOCK), edges[-1]]))
    for first, last in itertools.pairwise(firsts):
        hashes = _ngram_hashes(corpus.hashes[corpus.tokens[edges[first] : edges[last]]], n)
        places = np.flatnonzero(sieve[hashes & (_SIEVE - 1)])
        ids = np.minimum(np.searchsorted(grams, hashes[places]), len(grams) - 1)
        hit = grams[ids] == hashes[places]
        documents = np.searchsorted(edges, edges[first] + places[hit], "right") - 1 - first
        shared = (_incidence(documents, ids[hit], (last - first, len(grams))) @ owners).tocoo()
        over = shared.data > limits[shared.col]
        yield from zip((first + shared.row[over]).tolist(), shared.col[over].tolist(), strict=True)


def _incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape).astype(np.int32)
