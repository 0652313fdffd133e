"""Questions in their windows, and the tensors that a network takes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import ABSENT
from cloze.text.vocabulary import Vocabulary


class Examples(NamedTuple):
    windows: np.ndarray
    """Word ids, (batch, window)."""
    positions: np.ndarray
    """(batch, blanks)."""
    options: np.ndarray
    """Phrase ids, (batch, blanks, options), padded with ABSENT."""
    answers: np.ndarray
    """(batch, blanks), padded with ABSENT."""


class Batcher:
    """Knows what the word and phrase ids of some Examples stand for."""

    def __init__(self, words: Sequence[str], phrases: np.ndarray, vocabulary: Vocabulary) -> None:
        self.words = words
        self._rows = vocabulary.rows(words)
        self._phrases = np.pad(phrases, ((0, 1), (0, 0)), constant_values=BOUNDARY)  # ABSENT takes the last row
        self._lengths = (self._phrases != BOUNDARY).sum(axis=1)

    def inputs(self, examples: Examples) -> dict[str, np.ndarray]:
        """The "words" and "options" as rows of the vocabulary, and the "positions"."""
        words = self._rows[examples.windows]
        options = self._rows[self.option_words(examples)]
        return {"words": words, "positions": examples.positions, "options": options}

    def option_words(self, examples: Examples) -> np.ndarray:
        """Word ids, (batch, blanks, options, words), padded with BOUNDARY."""
        longest = self._lengths[examples.options].max()
        return np.ascontiguousarray(self._phrases[examples.options, :longest])

    def spell_options(self, phrases: np.ndarray) -> list[str]:
        return [" ".join(spell(self._phrases[phrase], self.words)) for phrase in phrases if phrase != ABSENT]

    def show(self, examples: Examples, row: int) -> str:
        """The first question of a window, for people to read. The answer is starred."""
        options = self.spell_options(examples.options[row, 0])
        options[examples.answers[row, 0]] += "*"
        words = spell(examples.windows[row], self.words)
        words[examples.positions[row, 0]] = f"[{' | '.join(options)}]"
        return " ".join(words)


def spell(ids: np.ndarray, words: Sequence[str]) -> list[str]:
    """Word ids as people read them, without the padding."""
    return ["___" if word == BLANK else words[word] for word in ids if word != BOUNDARY]
