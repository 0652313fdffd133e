"""Accuracy, its interval, and paired differences. All figures are in percent."""

import dataclasses
import functools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from cloze import storage
from cloze.models.solver import Answer
from cloze.passage import LETTERS, LEVELS, Passage, answers
from cloze.reports.results import Difference, Score

_Z = 1.959964  # two-sided 95%


def predictions(probabilities: Sequence[np.ndarray]) -> str:
    """One letter for each question."""
    return "".join(LETTERS[options.argmax()] for options in probabilities)


def letters_of(model_answers: Sequence[Answer]) -> str:
    return "".join(answer.letter for answer in model_answers)


def mean_loss(model_answers: Sequence[Answer]) -> float:
    """The cross-entropy of the key, in nats."""
    probabilities = [answer.probabilities[answer.blank.answer or 0] for answer in model_answers]
    return -float(np.log(np.maximum(probabilities, 1e-30)).mean())


def questions_digest(passages: Sequence[Passage]) -> str:
    """It changes with any text, option or key, and not with a file's name or its numbering."""
    contents = []
    for passage in passages:
        contents.append([passage.segments, [(blank.options, blank.answer, blank.gaps) for blank in passage.blanks]])
    return storage.digest(contents)


@dataclasses.dataclass(frozen=True)
class Marker:
    """Marks predictions for these passages. `copied` numbers those with a near-copy in training text, if known."""

    passages: Sequence[Passage]
    copied: Collection[int] | None = None

    @property
    def questions(self) -> int:
        return sum(len(passage.blanks) for passage in self.passages)

    @functools.cached_property
    def digest(self) -> str:
        return questions_digest(self.passages)

    def correct(self, letters: str) -> np.ndarray:
        return np.array([LETTERS.index(letter) for letter in letters]) == np.array(answers(self.passages))

    def score(self, letters: str) -> Score:
        return Score(**self.summary(letters), predictions=letters, digest=self.digest)

    def has_made(self, score: Score) -> bool:
        """Whether a stored score is of these questions. Format 1 has no digest, so there every figure must agree."""
        if score.digest:
            return score.digest == self.digest
        if len(score.predictions) != self.questions:
            return False
        summary = self.summary(score.predictions)
        return all(summary[name] == getattr(score, name) for name in ("accuracy", "middle", "high"))

    def summary(self, letters: str) -> dict[str, Any]:
        correct = self.correct(letters)
        low, high = wilson_interval(correct.mean(), len(correct))
        summary = {"accuracy": percent(correct), "interval": [percent(low), percent(high)], "questions": len(correct)}
        for level in LEVELS:
            is_of_level = self._by_question([passage.level == level for passage in self.passages])
            summary[level] = percent(correct[is_of_level])
        if self.copied is not None:
            is_clean = self._by_question([number not in self.copied for number in range(len(self.passages))])
            summary |= {"clean": percent(correct[is_clean]), "clean_questions": int(is_clean.sum())}
        return summary

    def difference(self, letters: str, reference: str) -> dict[str, Any]:
        """How much better `letters` are than `reference`, with a paired 95% interval."""
        return vars(self.difference_over_seeds([letters], [reference]))

    def difference_over_seeds(
        self, runs: Sequence[str], reference_runs: Sequence[str], *, both_seeded: bool = False
    ) -> Difference:
        """The mean difference, with a 95% interval that covers the choice of questions and the seeds of both rows.

        Its variance is that of the paired mean over questions, plus each row's variance over seeds divided by their
        number. With seeds, the quantile is Student's, at Welch and Satterthwaite's degrees of freedom. If the rows are
        `both_seeded` and one has a single run, it is taken to vary as the other does.
        """
        correct = np.array([self.correct(letters) for letters in runs])
        reference = np.array([self.correct(letters) for letters in reference_runs])
        gains = correct.mean(axis=0) - reference.mean(axis=0)
        seed_terms = []
        for marks in (correct, reference):
            if len(marks) > 1:
                share = 1 / len(marks)
                if both_seeded and min(len(correct), len(reference)) == 1:
                    share += 1
                seed_terms.append((share * marks.mean(axis=1).var(ddof=1), len(marks) - 1))
        variance = gains.var() / len(gains) + sum(term for term, _ in seed_terms)
        uncertainty = sum(term**2 / freedom for term, freedom in seed_terms)
        quantile = _student_quantile(variance**2 / uncertainty) if uncertainty else _Z
        spread = quantile * np.sqrt(variance)
        low, difference, high = (round(100 * float(gains.mean() + side * spread), 2) for side in (-1, 0, 1))
        return Difference(difference, [low, high])

    def _by_question(self, by_passage: Sequence[bool]) -> np.ndarray:
        return np.repeat(by_passage, [len(passage.blanks) for passage in self.passages])


def _student_quantile(degrees_of_freedom: float) -> float:
    from scipy import special

    return float(special.stdtrit(degrees_of_freedom, 0.975))


def wilson_interval(share: float, size: int) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * size)
    spread = _Z * np.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return (centre - spread) / scale, (centre + spread) / scale


def percent(values: np.ndarray | float) -> float | None:
    return round(100 * float(np.mean(values)), 2) if np.size(values) else None
