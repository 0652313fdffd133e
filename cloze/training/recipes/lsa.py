"""Latent semantic analysis by scikit-learn, with each sentence of the background text as a document."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from cloze.data.corpus import Corpus
from cloze.data.vectors import Vectors
from cloze.pipeline.vocabulary import UNKNOWN
from cloze.training.recipes.text import TextRecipe


class Recipe(TextRecipe):
    def asked(self) -> dict[str, Any]:
        return super().asked() | self.settings.only("dimensions", "seed")

    def save(self, folder: Path) -> None:
        text = self.text
        counts = sparse.vstack([_counts(*pair, len(text.words)) for pair in zip(text.corpora, text.rows, strict=True)])
        dimensions = min(self.settings.states.dimensions, *counts.shape)
        svd = TruncatedSVD(dimensions, n_iter=2, random_state=self.settings.schedule.seed).fit(counts)
        vectors = svd.components_.T * svd.singular_values_
        vectors[: UNKNOWN + 1] = 0
        Vectors(text.words, normalize(vectors)).save(folder)


def _counts(corpus: Corpus, rows: np.ndarray, size: int) -> sparse.csr_array:
    """(sentences, words)."""
    sentences = corpus.sentences()
    columns = rows[sentences.tokens]
    counts = sparse.csr_array(
        ((columns > UNKNOWN).astype(np.float32), columns, sentences.boundaries), (len(sentences), size)
    )
    counts.sum_duplicates()
    return counts
