"""Counts which stems of the background text occur together, and saves their pointwise mutual information."""

import collections
from collections.abc import Sequence

import numba
import numpy as np
from nltk.stem import SnowballStemmer

from cloze import storage
from cloze.models.interface import Job
from cloze.models.pmi.scorer import COMMON, FAR_TABLE, NEAR, NEAR_TABLE, STEMS, STEP, stem_rows
from cloze.models.pmi.settings import PMISettings
from cloze.text.corpus import BOUNDARY, Corpus
from cloze.text.vocabulary import SPECIAL_WORDS, word_counts

_FAR = 10  # tokens, not counting those of common stems
# These are added to the observed and the expected count, which draws rare pairs toward 0.
_NEAR_PRIOR = 2
_FAR_PRIOR = 5


def train(job: Job[PMISettings]) -> None:
    corpora = job.settings.text.corpora(job.store)
    stems = _stem_rows_by_word(corpora, job.settings)
    storage.write_record(job.model / STEMS, {"rows": stems})
    np.save(job.model / NEAR_TABLE, pmi_table(_pair_counts(corpora, stems, NEAR, 0), _NEAR_PRIOR))
    far = _pair_counts(corpora, stems, _FAR, COMMON)
    np.save(job.model / FAR_TABLE, pmi_table(far + far.T, _FAR_PRIOR))


def _stem_rows_by_word(corpora: Sequence[Corpus], settings: PMISettings) -> dict[str, int]:
    """Each known word's row. The commonest stems come first."""
    counts = word_counts(corpora)
    stemmer = SnowballStemmer("english")
    stem_of_word = {word: stemmer.stem(word) for word, _ in counts.most_common(settings.known_words)}
    stem_counts = collections.Counter[str]()
    for word, stem in stem_of_word.items():
        stem_counts[stem] += counts[word]
    ranked = stem_counts.most_common(settings.stems)
    row_of_stem = {stem: row for row, (stem, _) in enumerate(ranked, len(SPECIAL_WORDS))}
    return {word: row_of_stem[stem] for word, stem in stem_of_word.items() if stem in row_of_stem}


def _pair_counts(corpora: Sequence[Corpus], stems: dict[str, int], reach: int, least_row: int) -> np.ndarray:
    size = max(stems.values()) + 1
    counts = np.zeros((size, size), np.uint32)
    for corpus in corpora:
        count_pairs(corpus.tokens, stem_rows(stems, corpus.words), reach, least_row, counts)
    counts[: len(SPECIAL_WORDS)] = 0
    counts[:, : len(SPECIAL_WORDS)] = 0
    return counts


@numba.njit(cache=True, nogil=True)
def count_pairs(tokens: np.ndarray, rows: np.ndarray, reach: int, least_row: int, counts: np.ndarray) -> None:
    """Pairs each token with the `reach` before it in its document. Tokens of rows under `least_row` are passed over."""
    recent = np.zeros(reach, np.int32)
    seen = 0
    for token in tokens:
        if token == BOUNDARY:
            seen = 0
        elif rows[token] >= least_row:
            for earlier in recent[: min(seen, reach)]:
                counts[rows[token], earlier] += 1
            recent[seen % reach] = rows[token]
            seen += 1


def pmi_table(counts: np.ndarray, prior: float) -> np.ndarray:
    """In units of STEP."""
    shares = counts.sum(axis=0) / max(counts.sum(), 1)
    table = np.empty(counts.shape, np.int8)
    for observed, row in zip(counts, table, strict=True):
        expected = observed.sum() * shares
        pmi = np.log((observed + prior) / (expected + prior))
        row[:] = np.rint(pmi / STEP).clip(-127, 127)
    return table
