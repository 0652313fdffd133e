"""Eq 8."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cloze.models.interface import SavedModel
from cloze.models.interpolation.settings import InterpolationSettings
from cloze.models.scorer import Scorer
from cloze.passage import Passage


@dataclasses.dataclass(frozen=True)
class Interpolation:
    first: Scorer
    second: Scorer
    beta: float

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        pairs = zip(self.first.score(passages), self.second.score(passages), strict=True)
        return [self.beta * first + (1 - self.beta) * second for first, second in pairs]  # Eq 8


def load(saved: SavedModel[InterpolationSettings]) -> Interpolation:
    first, second = saved.parts
    return Interpolation(first, second, saved.settings.beta)
