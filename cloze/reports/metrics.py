"""Accuracy, its interval, and paired differences. All figures are in percent."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from cloze.passage import LETTERS, LEVELS, Passage, answers

_Z = 1.959964  # two-sided 95%


def predictions(probabilities: Sequence[np.ndarray]) -> str:
    """One letter for each question."""
    return "".join(LETTERS[options.argmax()] for options in probabilities)


@dataclasses.dataclass(frozen=True)
class Marker:
    """Marks predictions for these passages. `copied` numbers those with a near-copy in training text, if known."""

    passages: Sequence[Passage]
    copied: Collection[int] | None = None

    @property
    def questions(self) -> int:
        return sum(len(passage.blanks) for passage in self.passages)

    def correct(self, letters: str) -> np.ndarray:
        return np.array([LETTERS.index(letter) for letter in letters]) == np.array(answers(self.passages))

    def summary(self, letters: str) -> dict[str, Any]:
        correct = self.correct(letters)
        low, high = wilson_interval(correct.mean(), len(correct))
        result = {"accuracy": percent(correct), "interval": [percent(low), percent(high)], "questions": len(correct)}
        for level in LEVELS:
            result[level] = percent(correct[self._each([passage.level == level for passage in self.passages])])
        if self.copied is not None:
            clean = correct[self._each([number not in self.copied for number in range(len(self.passages))])]
            result |= {"clean": percent(clean), "clean_questions": len(clean)}
        return result

    def difference(self, letters: str, reference: str) -> dict[str, Any]:
        """How much better `letters` are than `reference`, with a paired 95% interval."""
        gains = self.correct(letters).astype(int) - self.correct(reference)
        spread = _Z * gains.std() / np.sqrt(len(gains))
        interval = [percent(gains.mean() - spread), percent(gains.mean() + spread)]
        return {"difference": percent(gains), "difference_interval": interval}

    def _each(self, of_passage: Sequence[Any]) -> np.ndarray:
        return np.repeat(of_passage, [len(passage.blanks) for passage in self.passages])


def wilson_interval(share: float, size: int) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * size)
    spread = _Z * np.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    return (centre - spread) / (1 + _Z**2 / size), (centre + spread) / (1 + _Z**2 / size)


def percent(values: np.ndarray | float) -> float | None:
    return round(100 * float(np.mean(values)), 2) if np.size(values) else None
