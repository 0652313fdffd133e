"""Whole passages as examples."""

import math

import numpy as np

from cloze.text.batches import Examples
from cloze.text.questions import ABSENT, Questions
from cloze.text.windows import Sites

_ROUNDED = 64  # tokens; the tuned kernels are compiled for each length
_BATCH = 32  # passages
_ALIKE = 0.08  # of the passages


class WholePassages:
    """The passages that have a blank, by number."""

    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self._sites = Sites.of_blanks(questions.corpus, questions.positions)
        first_questions = np.searchsorted(questions.positions, questions.corpus.boundaries)
        has_blank = np.diff(first_questions) > 0
        self._firsts = first_questions[:-1][has_blank]
        self._ends = first_questions[1:][has_blank]
        self._lengths = np.diff(questions.corpus.boundaries)[has_blank]
        self._by_length = np.argsort(self._lengths, kind="stable")

    def __len__(self) -> int:
        return len(self._firsts)

    def draw(self, batch_size: int, rng: np.random.Generator) -> np.ndarray:
        """Each passage is as likely as any other, but a batch's have similar lengths, which saves padding."""
        span = max(batch_size, int(_ALIKE * len(self)))
        places = rng.integers(len(self)) + rng.integers(span, size=batch_size)
        return self._by_length[places % len(self)]

    def in_turn(self) -> list[np.ndarray]:
        """All the passages in batches, from the shortest on."""
        return [self._by_length[start : start + _BATCH] for start in range(0, len(self), _BATCH)]

    def examples(self, numbers: np.ndarray) -> Examples:
        firsts = self._firsts[numbers, None]
        ends = self._ends[numbers, None]
        chosen = firsts + np.arange((ends - firsts).max())
        chosen[chosen >= ends] = ABSENT
        length = math.ceil(self._lengths[numbers].max() / _ROUNDED) * _ROUNDED
        words, positions = self._sites.cut(chosen, 2 * length + 1)
        options = np.where(chosen[..., None] == ABSENT, ABSENT, self._questions.options[chosen])
        answers = np.where(chosen == ABSENT, ABSENT, self._questions.answers[chosen])
        return Examples(np.ascontiguousarray(words[:, :length]), positions, options, answers)

    def filled(self, examples: Examples) -> np.ndarray:
        """The windows with the first word of each answer in its blank."""
        rows, slots = np.nonzero(examples.answers != ABSENT)
        phrases = examples.options[rows, slots, examples.answers[rows, slots]]
        words = examples.windows.copy()
        words[rows, examples.positions[rows, slots]] = self._questions.phrases[phrases, 0]
        return words
