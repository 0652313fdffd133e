"""The one interface that every model meets."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from cloze.passage import Passage


class Scorer(Protocol):
    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """For each blank of each passage, in order: the probabilities of its options, which sum to 1."""


def softmax(logits: Sequence[float] | np.ndarray) -> np.ndarray:
    weights = np.exp(np.asarray(logits, np.float64) - np.max(logits))
    return weights / weights.sum()
