"""Eq 8: two models' probabilities, mixed."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze.models import saved
from cloze.models.scorer import Scorer
from cloze.passage import Passage

PARTS = ("first", "second")


def interpolate(first: Sequence[np.ndarray], second: Sequence[np.ndarray], beta: float) -> list[np.ndarray]:
    """Eq 8."""
    return [beta * one + (1 - beta) * other for one, other in zip(first, second, strict=True)]


@dataclasses.dataclass(frozen=True)
class Interpolation:
    first: Scorer
    second: Scorer
    beta: float

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return interpolate(self.first.score(passages), self.second.score(passages), self.beta)


def load(folder: Path, settings: Mapping[str, Any]) -> Interpolation:
    first, second = (saved.load(folder / part) for part in PARTS)
    return Interpolation(first, second, settings["beta"])
