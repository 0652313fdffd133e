"""Compares each document of a corpus with each exam passage: by the paper's Jaccard rule, or by shared 5-grams."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import loky
import numpy as np
from scipy import sparse

from cloze.text.corpus import BOUNDARY, Corpus

JACCARD = 0.85
CONTAINMENT = 0.3
GRAM = 5

_GRAMS_BY_CHANCE = 20
_BLOCK_TOKENS = 1 << 19
_SIEVE_BITS = 25

Pair = tuple[int, int]
Condition = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Takes arrays of documents, passages and how many distinct 5-grams each pair shares. Says which pairs to keep."""


def similar_pairs(corpus: Corpus, passages: Corpus) -> Iterator[Pair]:
    """The pairs whose word sets have a Jaccard similarity above 0.85 (section 3.1).

    Each of two such sets has under 15% of its words to itself. So their rarest 30% share over 15% of the smaller set,
    and only the few pairs that do are compared in full.
    """
    corpus_ranks, passage_ranks = _rarity_ranks(corpus, passages)
    rank_count = len(corpus_ranks) + len(passage_ranks)
    rarest_of_passage, passage_sizes = _rarest_words(passages, (0, len(passages)), passage_ranks, rank_count)
    passages_of_word = rarest_of_passage.T.tocsr()

    def search(documents: tuple[int, int]) -> np.ndarray:
        rarest_of_document, document_sizes = _rarest_words(corpus, documents, corpus_ranks, rank_count)
        shared = (rarest_of_document @ passages_of_word).tocoo()
        smaller = np.minimum(document_sizes[shared.row], passage_sizes[shared.col])
        pairs = np.column_stack([documents[0] + shared.row, shared.col])
        return pairs[shared.data >= (1 - JACCARD) * smaller]

    for document, passage in _in_blocks(corpus, search):
        if are_similar(word_set(corpus, document), word_set(passages, passage)):
            yield document, passage


def _rarity_ranks(corpus: Corpus, passages: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the words of both, in one order: first those that no passage has, then by their count in the passages."""
    passage_ranks = len(corpus.words) + passages.counts.argsort().argsort()
    rank_of_word = dict(zip(passages.words, passage_ranks.tolist(), strict=True))
    corpus_ranks = np.array([rank_of_word.get(word, number) for number, word in enumerate(corpus.words)])
    return corpus_ranks, passage_ranks


def _rarest_words(
    corpus: Corpus, documents: tuple[int, int], ranks: np.ndarray, rank_count: int
) -> tuple[sparse.csr_array, np.ndarray]:
    """For a range of documents: a row that marks the rarest 30% of each one's distinct words, and how many it has."""
    start, stop = documents
    tokens = corpus.span(start, stop)
    rows = np.repeat(np.arange(stop - start), np.diff(corpus.boundaries[start : stop + 1]))
    cells = np.sort((rows * rank_count + ranks.take(tokens))[tokens != BOUNDARY])
    cells = cells[np.diff(cells, prepend=-1) > 0]
    rows, columns = np.divmod(cells, rank_count)
    sizes = np.bincount(rows, minlength=stop - start)
    places_in_row = np.arange(len(cells)) - (sizes.cumsum() - sizes)[rows]
    is_rarest = places_in_row <= 2 * (1 - JACCARD) * sizes[rows]
    return _incidence(rows[is_rarest], columns[is_rarest], (stop - start, rank_count)), sizes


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


def gram_hashes(word_hashes: np.ndarray) -> np.ndarray:
    """The hash of the 5-gram that begins at each position."""
    count = max(0, len(word_hashes) - GRAM + 1)
    hashes = word_hashes[:count].copy()
    for offset in range(1, GRAM):
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += word_hashes[offset : offset + count]
    return hashes


def sharing_grams(corpus: Corpus, passage_grams: Sequence[np.ndarray], keep: Condition) -> Iterator[list[int]]:
    """Each (document, passage, shared 5-grams) that meets a condition. It takes each passage's distinct 5-grams."""
    grams, gram_numbers = np.unique(np.concatenate(passage_grams), return_inverse=True)
    passage_numbers = np.repeat(np.arange(len(passage_grams)), list(map(len, passage_grams)))
    passages_of_gram = _incidence(gram_numbers, passage_numbers, (len(grams), len(passage_grams)))
    sieve = np.zeros(1 << _SIEVE_BITS, bool)  # rules out most of the corpus's 5-grams without a search
    sieve[_sieve_places(grams)] = True
    word_hashes, boundaries = corpus.hashes, corpus.boundaries

    def search(documents: tuple[int, int]) -> np.ndarray:
        start, stop = documents
        hashes = gram_hashes(word_hashes.take(corpus.span(start, stop)))
        places = np.flatnonzero(sieve.take(_sieve_places(hashes)))
        rows = np.searchsorted(boundaries[start + 1 : stop + 1], places + boundaries[start] + 1)
        distinct, inverse = np.unique(hashes[places], return_inverse=True)  # sorted keys are found faster
        columns = np.searchsorted(grams, distinct).clip(max=len(grams) - 1)[inverse]
        is_hit = grams[columns] == hashes[places]
        grams_of_document = _incidence(rows[is_hit], columns[is_hit], (stop - start, len(grams)))
        shared = (grams_of_document @ passages_of_gram).tocoo()
        triples = np.stack([start + shared.row, shared.col, shared.data])
        return triples[:, keep(*triples)].T

    return _in_blocks(corpus, search)


def _in_blocks(corpus: Corpus, search: Callable[[tuple[int, int]], np.ndarray]) -> Iterator[list[int]]:
    """The rows that `search` gives for each range of documents. NumPy and SciPy let its threads run side by side."""
    threads = ThreadPoolExecutor(loky.cpu_count())
    try:
        for rows in threads.map(search, corpus.document_ranges(_BLOCK_TOKENS)):
            yield from rows.tolist()
    finally:
        threads.shutdown(cancel_futures=True)


def _sieve_places(hashes: np.ndarray) -> np.ndarray:
    return (hashes >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)


def _incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix that is 1 at these places, however often each is named."""
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape).astype(np.int32)
