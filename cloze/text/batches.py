"""Questions in their windows, and the tensors that MPNet takes."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cloze.ngrams.index import CONTEXTS, NgramIndex
from cloze.text.corpus import BLANK, BOUNDARY, word_hashes
from cloze.text.questions import ABSENT, Questions
from cloze.text.vocabulary import Vocabulary
from cloze.text.windows import Sites

BATCH = 64
"""Questions answered at a time."""

_MANY = 2000  # questions


class Examples(NamedTuple):
    windows: np.ndarray
    """Word ids, (batch, window)."""
    positions: np.ndarray
    """(batch, blanks)."""
    options: np.ndarray
    """Phrase ids, (batch, blanks, options), padded with ABSENT."""
    answers: np.ndarray
    """(batch, blanks), padded with ABSENT."""


@dataclasses.dataclass
class Batcher:
    """Knows what the word and phrase ids of some Examples stand for."""

    words: Sequence[str]
    phrases: np.ndarray
    vocabulary: Vocabulary
    index: NgramIndex | None

    def __post_init__(self) -> None:
        self._rows, self._hashes = self.vocabulary.rows(self.words), word_hashes(self.words)
        self._phrases = np.pad(self.phrases, ((0, 1), (0, 0)), constant_values=BOUNDARY)  # ABSENT takes the last row
        self._lengths = (self._phrases != BOUNDARY).sum(axis=1)

    def inputs(self, examples: Examples) -> dict[str, np.ndarray]:
        """The network's inputs; `cloze.models.mpnet.network.build` gives their shapes."""
        options = np.ascontiguousarray(self._phrases[examples.options, : self._lengths[examples.options].max()])
        if self.index:
            counts = self.index.around(examples.windows, examples.positions, options, self._hashes)
        else:
            counts = np.zeros((*examples.options.shape, len(CONTEXTS)), np.float32)
        words, options = self._rows[examples.windows], self._rows[options]
        return {"words": words, "positions": examples.positions, "options": options, "counts": counts}

    def show(self, examples: Examples, row: int) -> str:
        """The first question of a window, for people to read. The answer is starred."""
        words, phrases = spell(examples.windows[row], self.words), examples.options[row, 0]
        options = [" ".join(spell(self.phrases[phrase], self.words)) for phrase in phrases if phrase != ABSENT]
        options[examples.answers[row, 0]] += "*"
        words[examples.positions[row, 0]] = f"[{' | '.join(options)}]"
        return " ".join(words)


def spell(ids: np.ndarray, words: Sequence[str]) -> list[str]:
    """Word ids as people read them, without the padding."""
    return ["___" if word == BLANK else words[word] for word in ids if word != BOUNDARY]


class Batches:
    """The questions in order, as full batches: the last question fills up the last one."""

    def __init__(self, questions: Questions, window: int, vocabulary: Vocabulary, index: NgramIndex | None) -> None:
        self.questions, self.counted = questions, index is not None
        self._sites, self._window = Sites.of_blanks(questions.corpus, questions.positions), window
        self._batcher = Batcher(questions.corpus.words, questions.phrases, vocabulary, index)
        if index and len(questions.answers) > _MANY:
            index.preload()

    def __len__(self) -> int:
        return -(-len(self.questions.answers) // BATCH)

    def __getitem__(self, number: int) -> tuple[Examples, dict[str, np.ndarray]]:
        options, answers = self.questions.options, self.questions.answers
        chosen = np.minimum(number * BATCH + np.arange(BATCH), len(answers) - 1)[:, None]
        examples = Examples(*self._sites.cut(chosen, self._window), options[chosen], answers[chosen])
        return examples, self._batcher.inputs(examples)
