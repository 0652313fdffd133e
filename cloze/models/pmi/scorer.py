"""Scores an option by its pointwise mutual information with the words around it, over word stems."""

from collections.abc import Mapping, Sequence

import numpy as np

from cloze import storage
from cloze.models.evidence import Evidence
from cloze.models.interface import SavedModel
from cloze.passage import Passage
from cloze.text.questions import ABSENT, Questions
from cloze.text.vocabulary import UNKNOWN

STEMS = "stems.json"
NEAR_TABLE = "near.npy"
FAR_TABLE = "far.npy"
NEAR = 4  # tokens
COMMON = 100  # a stem of a lower rank says nothing of the topic
STEP = 1 / 16  # nats in a unit of the tables
_REACH = 100  # tokens
_DISTANCES = np.abs(np.arange(-_REACH, _REACH + 1))
_DECAYS = np.exp(-_DISTANCES[:, None] / [4, 15, 100], dtype=np.float32)
_SENTENCE = 12  # tokens
# scripts/fit_evidence_weights.py fits these two.
NEAR_WEIGHT = 2.6
FAR_WEIGHT = 1.8  # of the mean at the middle scale
_BLOCK = 512  # questions


class PMI:
    """`near` is indexed by the later stem and then the earlier one. `far` is symmetric."""

    def __init__(self, stems: Mapping[str, int], near: np.ndarray, far: np.ndarray) -> None:
        self._stems = stems
        self._near = near
        self._far = far

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return self.evidence(passages).probabilities(passages)

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        questions = Questions.encode(passages)
        rows = stem_rows(self._stems, questions.corpus.words)
        options = rows[questions.rarest_words(rows)][questions.options]
        blocks = [np.zeros((0, 2 * NEAR + 9))]
        for start in range(0, len(options), _BLOCK):
            block = slice(start, start + _BLOCK)
            words = rows[questions.around(block, _REACH)]
            figures = self._figures(options[block, :, None], words[:, None])
            blocks.append(figures[questions.options[block] != ABSENT])
        return Evidence(np.concatenate(blocks, dtype=np.float32), np.zeros((len(options), 0)))

    def _figures(self, options: np.ndarray, words: np.ndarray) -> np.ndarray:
        """(questions, options, 1), (questions, 1, window) -> (questions, options, figures).

        After the logit comes the PMI with each near word. Then, of the far words, come the mean PMI and the mean
        square of its positive part, at three scales; and the largest, in about a sentence and in all.
        """
        before = words[..., _REACH - NEAR : _REACH]
        after = words[..., _REACH + 1 : _REACH + 1 + NEAR]
        near = np.float32(STEP) * np.concatenate([self._near[options, before], self._near[after, options]], -1)
        far = np.float32(STEP) * self._far[options, words] * (words != options)
        total_weights = (words >= COMMON) @ _DECAYS + 0.5
        means = far @ _DECAYS / total_weights
        peaks = far.clip(0) ** 2 @ _DECAYS / total_weights
        logits = NEAR_WEIGHT * near.mean(-1) + FAR_WEIGHT * means[..., 1]
        return np.dstack([logits, near, means, peaks, far[..., _DISTANCES <= _SENTENCE].max(-1), far.max(-1)])


def stem_rows(stems: Mapping[str, int], words: Sequence[str]) -> np.ndarray:
    """The tables' row for each word."""
    return np.array([stems.get(word, UNKNOWN) for word in words], np.int32)


def load(saved: SavedModel) -> PMI:
    with storage.reading(saved.folder):
        near = np.load(saved.folder / NEAR_TABLE, "r")
        far = np.load(saved.folder / FAR_TABLE, "r")
    return PMI(storage.read_record(saved.folder / STEMS)["rows"], near, far)
