"""Latent semantic analysis as a scorer: the option most like the words around it wins (Zweig et al. 2012)."""

from collections.abc import Sequence

import numpy as np

from cloze.models.interface import SavedModel
from cloze.models.scorer import softmax
from cloze.passage import Passage
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary, rarity

_REACH = 40  # tokens on each side
_COMMON = 100  # a word of this rank has half the weight of a rare one
SHARPNESS = 22.0  # turns a mean cosine into a logit, and changes no answer; scripts/fit_evidence_weights.py


class LSA:
    """`vectors` have length 1, and the commonest words come first."""

    def __init__(self, vectors: Vectors) -> None:
        self._matrix = vectors.matrix
        self._vocabulary = Vocabulary(vectors.words)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        rows = self._vocabulary.rows(questions.corpus.words)

        def mean(ids: np.ndarray) -> np.ndarray:
            weights = rarity(rows[ids], _COMMON)
            return weights @ self._matrix[rows[ids]] / max(weights.sum(), 1e-9)

        scores = []
        for left, options, right in questions.fillings(_REACH, _REACH):
            context = mean(np.append(left, right))
            scores.append(softmax([SHARPNESS * float(mean(option) @ context) for option in options]))
        return scores


def load(saved: SavedModel) -> LSA:
    return LSA(Vectors.load(saved.folder))
