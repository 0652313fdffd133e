"""Latent semantic analysis by scikit-learn, with each sentence of the background text as a document."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from cloze.models.interface import Job
from cloze.models.lsa.settings import LSASettings
from cloze.text.corpus import Corpus
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary, commonest


def train(job: Job[LSASettings]) -> None:
    settings = job.settings
    corpora = settings.text.corpora(job.store)
    vocabulary = commonest(corpora, settings.known_words)
    counts = sparse.vstack([_counts(corpus, vocabulary) for corpus in corpora])
    dimensions = min(settings.dimensions, *counts.shape)
    svd = TruncatedSVD(dimensions, n_iter=2, random_state=settings.seed).fit(counts)
    vectors = svd.components_.T * svd.singular_values_**0.75
    vectors[:, 0] = 0  # the first direction says only how frequent a word is
    Vectors(list(vocabulary.words), normalize(vectors)).save(job.model)


def _counts(corpus: Corpus, vocabulary: Vocabulary) -> sparse.csr_array:
    """(sentences, words)."""
    sentences = corpus.sentences()
    columns = vocabulary.rows(corpus.words)[sentences.tokens]
    is_known = (columns > UNKNOWN).astype(np.float32)
    counts = sparse.csr_array((is_known, columns, sentences.boundaries), (len(sentences), len(vocabulary.words)))
    counts.sum_duplicates()
    return counts
