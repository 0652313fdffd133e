"""Latent semantic analysis by scikit-learn, with each sentence of the background text as a document."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from cloze.models.word_prediction.windows import commonest
from cloze.text.corpus import Corpus
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary
from cloze.training.recipes.text import TextRecipe


class Recipe(TextRecipe):
    def asked(self) -> dict[str, Any]:
        return super().asked() | self.settings.only("known_words", "dimensions", "seed")

    def save(self, folder: Path) -> None:
        vocabulary = commonest(self.background, self.settings.states.known_words)
        counts = sparse.vstack([_counts(corpus, vocabulary) for corpus in self.background])
        dimensions = min(self.settings.states.dimensions, *counts.shape)
        svd = TruncatedSVD(dimensions, n_iter=2, random_state=self.settings.schedule.seed).fit(counts)
        vectors = svd.components_.T * svd.singular_values_**0.75
        vectors[:, 0] = 0  # the first direction says only how frequent a word is
        Vectors(list(vocabulary.words), normalize(vectors)).save(folder)


def _counts(corpus: Corpus, vocabulary: Vocabulary) -> sparse.csr_array:
    """(sentences, words)."""
    sentences = corpus.sentences()
    columns = vocabulary.rows(corpus.words)[sentences.tokens]
    counts = sparse.csr_array(
        ((columns > UNKNOWN).astype(np.float32), columns, sentences.boundaries), (len(sentences), len(vocabulary.words))
    )
    counts.sum_duplicates()
    return counts
