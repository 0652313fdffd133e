"""The one interface that every model meets."""

import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from cloze.passage import Passage, blanks_of

SPACE_BEFORE_MARK = re.compile(r" (?=[.,!?;:)]|'(?:s|m|d|t|re|ve|ll)\b|n't\b)")
"""CLOTH puts spaces around its blanks, which sub-word models would read as typing errors."""


class Scorer(Protocol):
    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """For each blank of each passage, in order: the probabilities of its options, which sum to 1."""


def by_blank(values: np.ndarray, passages: Sequence[Passage]) -> list[np.ndarray]:
    """Splits one value for each option into one array for each blank."""
    return np.split(values, np.cumsum([len(blank.options) for blank in blanks_of(passages)], dtype=int))[:-1]


def softmax(logits: Sequence[float] | np.ndarray) -> np.ndarray:
    weights = np.exp(np.asarray(logits, np.float64) - np.max(logits))
    return weights / weights.sum()
