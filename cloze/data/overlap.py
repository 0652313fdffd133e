"""Finds the documents of a corpus that copy an exam passage: by the paper's Jaccard rule, or by 5-gram containment.

Each function takes the passages as a corpus of their own, and gives pairs of numbers, (document, passage).
"""

import collections
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from cloze.text.corpus import Corpus

JACCARD = 0.85
CONTAINMENT = 0.3
GRAM = 5

_GRAMS_BY_CHANCE = 20
_BLOCK_TOKENS = 1 << 19
_SIEVE_BITS = 25
_FREQUENCY_SAMPLE = 1 << 22  # tokens

Pair = tuple[int, int]
Condition = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Takes arrays of documents, passages and how many distinct n-grams each pair shares. Says which pairs to keep."""


def similar_pairs(corpus: Corpus, passages: Corpus) -> Iterator[Pair]:
    """The pairs whose word sets have a Jaccard similarity above 0.85 (section 3.1)."""
    word_sets = [word_set(passages, number) for number in range(len(passages))]
    counts = np.bincount(corpus.tokens[:_FREQUENCY_SAMPLE])
    frequency = collections.Counter(dict(zip(corpus.hashes[: len(counts)].tolist(), counts.tolist(), strict=True)))

    # Such a document lacks under 15% of the passage's words, so it has over half of the rarest 30%.
    probes = []
    for words in word_sets:
        rarest = sorted(words, key=frequency.__getitem__)[: int(2 * (1 - JACCARD) * len(words)) + 1]
        probes.append(np.array(rarest, np.uint64))
    probe_sizes = np.array([len(probe) for probe in probes])

    def has_most_rare_words(_: np.ndarray, passage: np.ndarray, shared: np.ndarray) -> np.ndarray:
        return 2 * shared > probe_sizes[passage]

    last_document, words = -1, set()
    for document, passage, _ in sharing(corpus, probes, 1, has_most_rare_words):
        if document != last_document:
            last_document, words = document, word_set(corpus, document)
        if are_similar(words, word_sets[passage]):
            yield document, passage


def word_set(corpus: Corpus, document: int) -> set[int]:
    return set(corpus.hashes[corpus[document]].tolist())


def are_similar(words: set[int], other_words: set[int]) -> bool:
    shared = len(words & other_words)
    return shared > JACCARD * (len(words) + len(other_words) - shared)


def near_copy_limit(grams: np.ndarray | int) -> np.ndarray:
    """A near-copy holds more than so many of a passage's distinct 5-grams: 30% of them.

    A novel holds that much of many a sentence by chance. So it must also hold over 20 of them, or over 80%.
    """
    return np.maximum(CONTAINMENT * grams, np.minimum(_GRAMS_BY_CHANCE, 0.8 * grams))


def ngram_hashes(word_hashes: np.ndarray, n: int) -> np.ndarray:
    """The hash of the n-gram that begins at each position."""
    count = max(0, len(word_hashes) - n + 1)
    hashes = word_hashes[:count].copy()
    for offset in range(1, n):
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += word_hashes[offset : offset + count]
    return hashes


def sharing(corpus: Corpus, probes: Sequence[np.ndarray], n: int, keep: Condition) -> Iterator[tuple[int, int, int]]:
    """Each (document, passage, shared n-grams) that meets a condition, in the order of the documents.

    `probes` has the hashes of each passage's distinct n-grams.
    """
    grams, gram_numbers = np.unique(np.concatenate(probes), return_inverse=True)
    passage_numbers = np.repeat(np.arange(len(probes)), [len(probe) for probe in probes])
    passages_of_gram = _incidence(gram_numbers, passage_numbers, (len(grams), len(probes)))
    sieve = np.zeros(1 << _SIEVE_BITS, bool)  # rules out most of the corpus's n-grams without a search
    sieve[_sieve_places(grams)] = True
    word_hashes, boundaries = corpus.hashes, corpus.boundaries

    def search(documents: tuple[int, int]) -> np.ndarray:
        start, stop = documents
        hashes = ngram_hashes(word_hashes.take(corpus.span(start, stop)), n)
        places = np.flatnonzero(sieve.take(_sieve_places(hashes)))
        rows = np.searchsorted(boundaries[start + 1 : stop + 1], places + boundaries[start] + 1)
        distinct, inverse = np.unique(hashes[places], return_inverse=True)
        columns = np.searchsorted(grams, distinct).clip(max=len(grams) - 1)[inverse]
        is_hit = grams[columns] == hashes[places]
        grams_of_document = _incidence(rows[is_hit], columns[is_hit], (stop - start, len(grams)))
        shared = (grams_of_document @ passages_of_gram).tocoo()
        triples = np.stack([start + shared.row, shared.col, shared.data])
        return triples[:, keep(*triples)].T

    with ThreadPoolExecutor(os.cpu_count()) as threads:  # NumPy and SciPy release the interpreter's lock
        for triples in threads.map(search, corpus.document_ranges(_BLOCK_TOKENS)):
            yield from map(tuple, triples.tolist())


def _sieve_places(hashes: np.ndarray) -> np.ndarray:
    return (hashes >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)


def _incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix that is 1 at these places, however often each is named."""
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape).astype(np.int32)
