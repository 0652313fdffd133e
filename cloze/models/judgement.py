"""What a model makes of one blank's options."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cloze.models.scorer import Scorer
from cloze.passage import Passage


@dataclasses.dataclass(frozen=True)
class Judgement:
    probabilities: np.ndarray
    fits: np.ndarray | None = None
    """Whether each option fits by itself, however probable the others are. None if the model cannot tell."""


def judge(scorer: Scorer, passages: Sequence[Passage]) -> list[Judgement]:
    """A scorer that can tell which options fit has a method `judge`."""
    if hasattr(scorer, "judge"):
        return scorer.judge(passages)
    return [Judgement(probabilities) for probabilities in scorer.score(passages)]
