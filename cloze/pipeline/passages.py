"""Whole passages as examples, for the baselines."""

import numpy as np

from cloze.data.corpus import BOUNDARY
from cloze.pipeline.batches import Examples
from cloze.pipeline.questions import ABSENT, Questions
from cloze.pipeline.windows import Sites


class WholePassages:
    """The passages that have a blank, by number."""

    def __init__(self, questions: Questions) -> None:
        self._questions, self._sites = questions, Sites.of_blanks(questions.corpus, questions.positions)
        firsts = np.searchsorted(questions.positions, questions.corpus.boundaries)
        kept = np.diff(firsts) > 0
        self._firsts, self._ends = firsts[:-1][kept], firsts[1:][kept]
        self._lengths = np.diff(questions.corpus.boundaries)[kept]

    def __len__(self) -> int:
        return len(self._firsts)

    def examples(self, numbers: np.ndarray) -> Examples:
        firsts, ends = self._firsts[numbers, None], self._ends[numbers, None]
        chosen = firsts + np.arange((ends - firsts).max())
        chosen[chosen >= ends] = ABSENT
        words, positions = self._sites.cut(chosen, 2 * self._lengths[numbers].max() + 1)
        options = np.where(chosen[..., None] == ABSENT, ABSENT, self._questions.options[chosen])
        answers = np.where(chosen == ABSENT, ABSENT, self._questions.answers[chosen])
        return Examples(words[:, : (words != BOUNDARY).sum(axis=1).max()], positions, options, answers)

    def filled(self, examples: Examples) -> np.ndarray:
        """The windows with the first word of each answer in its blank."""
        rows, slots = np.nonzero(examples.answers != ABSENT)
        words, phrases = examples.windows.copy(), examples.options[rows, slots, examples.answers[rows, slots]]
        words[rows, examples.positions[rows, slots]] = self._questions.phrases[phrases, 0]
        return words
