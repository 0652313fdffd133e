"""Unlabelled corpora under one vocabulary. The tokens stay on disk, so memory does not grow with them."""

import collections
from collections.abc import Sequence

import numpy as np

from cloze.data.corpus import BOUNDARY, Corpus
from cloze.pipeline.vocabulary import SPECIAL_WORDS, UNKNOWN, Vocabulary


class Text:
    """`words` are the special ones and then the `most` commonest. `rows` renumbers each corpus's ids to them."""

    def __init__(self, corpora: Sequence[Corpus], most: int) -> None:
        counts = collections.Counter[str]()
        for corpus in corpora:
            counts.update(dict(zip(corpus.words[UNKNOWN:], corpus.counts[UNKNOWN:].tolist(), strict=True)))
        self.corpora = corpora
        self.words = [*SPECIAL_WORDS, *(word for word, count in counts.most_common(most) if count)]
        vocabulary = Vocabulary(self.words)
        self.rows = [vocabulary.rows(corpus.words) for corpus in corpora]
        pairs = zip(corpora, self.rows, strict=True)
        self.counts = np.sum([np.bincount(rows, corpus.counts, len(self.words)) for corpus, rows in pairs], axis=0)

    def draw(self, windows: int, length: int, rng: np.random.Generator) -> np.ndarray:
        """Random stretches of text, (windows, length). One that meets its document's end is padded from there on."""
        sizes = np.array([len(corpus.tokens) for corpus in self.corpora])
        shares = zip(self.corpora, self.rows, rng.multinomial(windows, sizes / sizes.sum()), strict=True)
        words = np.concatenate(
            [
                rows[corpus.tokens.take(rng.integers(len(corpus.tokens), size=(n, 1)) + np.arange(length), mode="clip")]
                for corpus, rows, n in shares
            ]
        )
        return words * np.logical_and.accumulate(words != BOUNDARY, axis=1)
