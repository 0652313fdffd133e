"""Counts which stems of the background text occur together, and saves their pointwise mutual information."""

import collections
from pathlib import Path
from typing import Any

import numba
import numpy as np
from nltk.stem import SnowballStemmer

from cloze import storage
from cloze.models.pmi.scorer import COMMON, FAR_TABLE, NEAR, NEAR_TABLE, STEMS, STEP, stem_rows
from cloze.models.word_prediction.windows import word_counts
from cloze.text.corpus import BOUNDARY
from cloze.text.vocabulary import SPECIAL_WORDS
from cloze.training.recipes.text import TextRecipe

_FAR = 10  # tokens, not counting those of common stems
_NEAR_PRIOR, _FAR_PRIOR = 2, 5  # added to the observed and the expected count, which draws rare pairs toward 0


class Recipe(TextRecipe):
    has_evidence = True

    def asked(self) -> dict[str, Any]:
        return super().asked() | self.settings.only("known_words", "stems")

    def save(self, folder: Path) -> None:
        stems = self._stems()
        storage.write_record(folder / STEMS, {"rows": stems})
        np.save(folder / NEAR_TABLE, _table(self._pairs(stems, NEAR, 0), _NEAR_PRIOR))
        far = self._pairs(stems, _FAR, COMMON)
        np.save(folder / FAR_TABLE, _table(far + far.T, _FAR_PRIOR))

    def _stems(self) -> dict[str, int]:
        """Each known word's row. The commonest stems come first."""
        counts, given = word_counts(self.background), self.settings
        stem, totals = SnowballStemmer("english").stem, collections.Counter[str]()
        stems = {word: stem(word) for word, _ in counts.most_common(given.states.known_words)}
        for word, own in stems.items():
            totals[own] += counts[word]
        ranked = totals.most_common(given.association.stems)
        rows = {own: row for row, (own, _) in enumerate(ranked, len(SPECIAL_WORDS))}
        return {word: rows[own] for word, own in stems.items() if own in rows}

    def _pairs(self, stems: dict[str, int], reach: int, least: int) -> np.ndarray:
        counts = np.zeros((max(stems.values()) + 1,) * 2, np.uint32)
        for corpus in self.background:
            _count(corpus.tokens, stem_rows(stems, corpus.words), reach, least, counts)
        counts[: len(SPECIAL_WORDS)] = counts[:, : len(SPECIAL_WORDS)] = 0
        return counts


@numba.njit(cache=True, nogil=True)
def _count(tokens: np.ndarray, rows: np.ndarray, reach: int, least: int, counts: np.ndarray) -> None:
    """Pairs each token with the `reach` before it in its document. Tokens of rows under `least` are passed over."""
    recent, seen = np.zeros(reach, np.int32), 0
    for token in tokens:
        if token == BOUNDARY:
            seen = 0
        elif rows[token] >= least:
            for earlier in recent[: min(seen, reach)]:
                counts[rows[token], earlier] += 1
            recent[seen % reach] = rows[token]
            seen += 1


def _table(counts: np.ndarray, prior: float) -> np.ndarray:
    shares, table = counts.sum(axis=0) / max(counts.sum(), 1), np.empty(counts.shape, np.int8)
    for observed, row in zip(counts, table, strict=True):
        row[:] = np.rint(np.log((observed + prior) / (observed.sum() * shares + prior)) / STEP).clip(-127, 127)
    return table
