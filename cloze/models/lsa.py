"""Latent semantic analysis as a scorer: the option most like the words around it wins (Zweig et al. 2012)."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze.data.vectors import Vectors
from cloze.models.scorer import softmax
from cloze.passage import Passage
from cloze.pipeline.questions import Questions
from cloze.pipeline.vocabulary import Vocabulary

_REACH = 40  # tokens on each side
_SHARPNESS = 30.0  # turns a mean cosine into a logit


class LSA:
    """`vectors` have length 1, or 0 for the special words."""

    def __init__(self, vectors: Vectors) -> None:
        self._matrix, self._vocabulary = vectors.matrix, Vocabulary(vectors.words)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        rows, scores = self._vocabulary.rows(questions.corpus.words), []

        def mean(ids: np.ndarray) -> np.ndarray:
            vectors = self._matrix[rows[ids]]
            return vectors.sum(axis=0) / max(1, vectors.any(axis=1).sum())

        for left, options, right in questions.fillings(_REACH, _REACH):
            context = mean(np.append(left, right))
            scores.append(softmax([_SHARPNESS * float(mean(option) @ context) for option in options]))
        return scores


def load(folder: Path, settings: Mapping[str, Any]) -> LSA:
    return LSA(Vectors.load(folder))
