"""Windows of unlabelled text. The tokens stay on disk, so memory does not grow with the corpora."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import optimize

from cloze.models.word_prediction.settings import Prediction
from cloze.text.corpus import BLANK, BOUNDARY, Corpus
from cloze.text.vocabulary import UNKNOWN, Vocabulary


class WindowSampler:
    """Draws windows of text, with some words in each to predict. Frequent words are thinned out as targets."""

    def __init__(
        self, corpora: Sequence[Corpus], vocabulary: Vocabulary, settings: Prediction, wanted: np.ndarray | None = None
    ) -> None:
        """A word's share of the targets follows its `wanted` count, or else the root of its count in the text."""
        self._corpora = corpora
        self._settings = settings
        self._rows = [vocabulary.rows(corpus.words) for corpus in corpora]
        self._targets = max(1, round(settings.target_share * settings.window))

        counts = np.zeros(len(vocabulary.words))
        for corpus, rows in zip(corpora, self._rows, strict=True):
            counts += np.bincount(rows, corpus.counts, len(counts))
        counts[:UNKNOWN] = 0
        self.frequencies = counts / counts.sum()

        wanted = np.sqrt(counts) if wanted is None else wanted
        odds = wanted / np.maximum(counts, 1) * (counts > 0)

        def surplus(scale: float) -> float:
            return self.frequencies @ np.minimum(1, scale * odds) - settings.target_share

        scale = optimize.brentq(surplus, 0, 1 / odds[odds > 0].min())
        self._target_chances = np.minimum(1, scale * odds)
        prior = self.frequencies * self._target_chances / (self.frequencies @ self._target_chances)
        self._prior_edges = prior.cumsum()[:-1]  # of the targets, and of the negatives

    def draw(self, batch_size: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """A batch of these, with BOUNDARY for the words and the targets that lie past a document's end.

        words       (batch, window)
        positions   (batch, targets)
        targets     the words there, (batch, targets)
        negatives   words drawn from the prior, for the whole batch to share, (batch, some)
        """
        words = self._stretches(batch_size, rng)
        chances = self._target_chances[words]
        tickets = rng.random(words.shape) / (chances + 1e-12)
        positions = np.argpartition(tickets, self._targets - 1)[:, : self._targets].astype(np.int32)
        negatives = self._negatives(batch_size, rng)
        is_hidden = rng.random(words.shape) < chances * self._settings.hidden_share / self._settings.target_share
        return {
            "words": np.where(is_hidden, BLANK, words),
            "positions": positions,
            "targets": np.take_along_axis(words, positions, 1),
            "negatives": negatives,
        }

    def _negatives(self, batch_size: int, rng: np.random.Generator) -> np.ndarray:
        """They are spread evenly over the prior."""
        count = batch_size * math.ceil(self._settings.negatives / batch_size)
        quantiles = (rng.random(count) + np.arange(count)) / count
        return np.searchsorted(self._prior_edges, quantiles, "right").astype(np.int32).reshape(batch_size, -1)

    def _stretches(self, batch_size: int, rng: np.random.Generator) -> np.ndarray:
        sizes = np.array([len(corpus.tokens) for corpus in self._corpora])
        shares = rng.multinomial(batch_size, sizes / sizes.sum())
        stretches = []
        for corpus, rows, share in zip(self._corpora, self._rows, shares, strict=True):
            places = rng.integers(len(corpus.tokens), size=(share, 1)) + np.arange(self._settings.window)
            stretches.append(rows[corpus.tokens.take(places, mode="clip")])
        words = np.concatenate(stretches)
        in_first_document = np.logical_and.accumulate(words != BOUNDARY, axis=1)
        return words * in_first_document
