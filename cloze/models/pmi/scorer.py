"""Scores an option by its pointwise mutual information with the words around it, over word stems."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import storage
from cloze.models.evidence import Evidence
from cloze.models.stack.repetition import rarest_words
from cloze.passage import Passage
from cloze.text.questions import ABSENT, Questions
from cloze.text.vocabulary import UNKNOWN

STEMS, NEAR_TABLE, FAR_TABLE = "stems.json", "near.npy", "far.npy"
NEAR = 4  # tokens
COMMON = 100  # a stem of a lower rank says nothing of the topic
STEP = 1 / 16  # nats in a unit of the tables
_REACH = 100  # tokens
_DISTANCES = np.abs(np.arange(-_REACH, _REACH + 1))
_DECAYS = np.exp(-_DISTANCES[:, None] / [4, 15, 100], dtype=np.float32)
_SENTENCE = 12  # tokens
_WEIGHTS = (2.6, 1.8)  # of the mean over the near words, and of that over the far ones at the middle scale
_BLOCK = 512  # questions


class PMI:
    """`near` is indexed by the later stem and then the earlier one. `far` is symmetric."""

    def __init__(self, stems: Mapping[str, int], near: np.ndarray, far: np.ndarray) -> None:
        self._stems, self._near, self._far = stems, near, far

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return self.evidence(passages).probabilities(passages)

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        questions = Questions.encode(passages)
        rows = stem_rows(self._stems, questions.corpus.words)
        options, blocks = rows[rarest_words(questions, rows)][questions.options], [np.zeros((0, 2 * NEAR + 9))]
        for block in (slice(start, start + _BLOCK) for start in range(0, len(options), _BLOCK)):
            figures = self._figures(options[block, :, None], rows[questions.around(block, _REACH)][:, None])
            blocks.append(figures[questions.options[block] != ABSENT])
        return Evidence(np.concatenate(blocks, dtype=np.float32), np.zeros((len(options), 0)))

    def _figures(self, options: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(questions, options, 1), (questions, 1, window) -> (questions, options, figures).

        After the logit comes the PMI with each near word. Then, of the far words, come the mean PMI and the mean
        square of its positive part, at three scales; and the largest, in about a sentence and in all.
        """
        before, after = words[..., _REACH - NEAR : _REACH], words[..., _REACH + 1 : _REACH + 1 + NEAR]
        near = np.float32(STEP) * np.concatenate([self._near[options, before], self._near[after, options]], -1)
        far = np.float32(STEP) * self._far[options, words] * (words != options)
        total = (words >= COMMON) @ _DECAYS + 0.5
        means, peaks = far @ _DECAYS / total, far.clip(0) ** 2 @ _DECAYS / total
        logits = _WEIGHTS[0] * near.mean(-1) + _WEIGHTS[1] * means[..., 1]
        return np.dstack([logits, near, means, peaks, far[..., _DISTANCES <= _SENTENCE].max(-1), far.max(-1)])


def stem_rows(stems: Mapping[str, int], words: Sequence[str]) -> np.ndarray:
    """The tables' row for each word."""
    return np.array([stems.get(word, UNKNOWN) for word in words], np.int32)


def load(folder: Path, settings: Mapping[str, Any]) -> PMI:
    near, far = (np.load(folder / name, "r") for name in (NEAR_TABLE, FAR_TABLE))
    return PMI(storage.read_record(folder / STEMS)["rows"], near, far)
