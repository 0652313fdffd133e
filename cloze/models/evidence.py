"""What a model can tell another that builds on it."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

from cloze.models.scorer import Scorer, by_blank, softmax
from cloze.passage import Passage

_LEAST = 1e-9  # probability


@dataclasses.dataclass(frozen=True)
class Evidence:
    of_options: np.ndarray
    """(options of all the blanks, width). The first column is the model's own logit."""
    of_blanks: np.ndarray
    """(blanks, another width): the model's state there."""

    @classmethod
    def of_probabilities(cls, probabilities: Sequence[np.ndarray]) -> Self:
        logits = np.log(np.concatenate(probabilities) + _LEAST)
        return cls(logits[:, None], np.zeros((len(probabilities), 0)))

    @classmethod
    def of(cls, scorer: Scorer, passages: Sequence[Passage]) -> Self:
        """A scorer that knows more than its probabilities has a method `evidence`."""
        if hasattr(scorer, "evidence"):
            return scorer.evidence(passages)
        return cls.of_probabilities(scorer.score(passages))

    def probabilities(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return [softmax(logits) for logits in by_blank(self.of_options[:, 0], passages)]
