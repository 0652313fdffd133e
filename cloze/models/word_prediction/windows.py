"""Unlabelled corpora under one vocabulary. The tokens stay on disk, so memory does not grow with them."""

import collections
from collections.abc import Sequence

import numpy as np
from scipy import optimize

from cloze.settings import Prediction
from cloze.text.corpus import BLANK, BOUNDARY, Corpus
from cloze.text.vocabulary import SPECIAL_WORDS, UNKNOWN, Vocabulary


def word_counts(corpora: Sequence[Corpus]) -> collections.Counter[str]:
    counts = collections.Counter[str]()
    for corpus in corpora:
        counts.update(dict(zip(corpus.words[UNKNOWN:], corpus.counts[UNKNOWN:].tolist(), strict=True)))
    return +counts


def commonest(corpora: Sequence[Corpus], most: int) -> Vocabulary:
    return Vocabulary([*SPECIAL_WORDS, *(word for word, _ in word_counts(corpora).most_common(most))])


class Text:
    """Draws windows of text, with some words in each to predict. Frequent words are thinned out as targets."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        vocabulary: Vocabulary,
        window: int,
        settings: Prediction,
        wanted: np.ndarray | None = None,
    ) -> None:
        """A word's share of the targets follows its `wanted` count, or else the root of its count in the text."""
        self._corpora, self._window, self._settings = corpora, window, settings
        self._rows = [vocabulary.rows(corpus.words) for corpus in corpora]
        pairs = zip(corpora, self._rows, strict=True)
        counts = np.sum([np.bincount(rows, corpus.counts, len(vocabulary.words)) for corpus, rows in pairs], axis=0)
        counts[:UNKNOWN] = 0
        self.frequencies = counts / counts.sum()
        self._targets = max(1, round(settings.target_share * window))

        odds = (np.sqrt(counts) if wanted is None else wanted) / np.maximum(counts, 1) * (counts > 0)

        def surplus(scale: float) -> float:
            return self.frequencies @ np.minimum(1, scale * odds) - settings.target_share

        self._kept = np.minimum(1, optimize.brentq(surplus, 0, 1 / odds[odds > 0].min()) * odds)
        prior = self.frequencies * self._kept / (self.frequencies @ self._kept)  # of the targets, and of the negatives
        self._edges = prior.cumsum()[:-1]

    def draw(self, windows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """A batch of these, with BOUNDARY for the words and the targets that lie past a document's end.

        words       (windows, window)
        positions   (windows, targets)
        targets     the words there, (windows, targets)
        negatives   words drawn from the prior, for the whole batch to share, (windows, some)
        """
        words = self._stretches(windows, rng)
        kept = self._kept[words]
        tickets = rng.random(words.shape) / (kept + 1e-12)
        positions = np.argpartition(tickets, self._targets - 1)[:, : self._targets].astype(np.int32)
        each = -(-self._settings.negatives // windows)
        spread = (rng.random(windows * each) + np.arange(windows * each)) / (windows * each)
        negatives = np.searchsorted(self._edges, spread, "right").astype(np.int32).reshape(windows, each)
        hidden = rng.random(words.shape) < kept * self._settings.hidden_share / self._settings.target_share
        targets = np.take_along_axis(words, positions, 1)
        return {
            "words": np.where(hidden, BLANK, words),
            "positions": positions,
            "targets": targets,
            "negatives": negatives,
        }

    def _stretches(self, windows: int, rng: np.random.Generator) -> np.ndarray:
        sizes = np.array([len(corpus.tokens) for corpus in self._corpora])
        parts = []
        for corpus, rows, n in zip(
            self._corpora, self._rows, rng.multinomial(windows, sizes / sizes.sum()), strict=True
        ):
            places = rng.integers(len(corpus.tokens), size=(n, 1)) + np.arange(self._window)
            parts.append(rows[corpus.tokens.take(places, mode="clip")])
        words = np.concatenate(parts)
        return words * np.logical_and.accumulate(words != BOUNDARY, axis=1)
