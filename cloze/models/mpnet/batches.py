"""Questions as MPNet's inputs, with their n-gram counts."""

import math
from collections.abc import Sequence

import numpy as np

from cloze.ngrams.index import CONTEXTS, NgramIndex
from cloze.text.batches import Batcher, Examples
from cloze.text.corpus import word_hashes
from cloze.text.questions import Questions
from cloze.text.vocabulary import Vocabulary
from cloze.text.windows import Sites

BATCH = 64
"""Questions answered at a time."""

_MANY_QUESTIONS = 2000  # from here on, it pays to read the whole index first


class CountingBatcher(Batcher):
    def __init__(
        self, words: Sequence[str], phrases: np.ndarray, vocabulary: Vocabulary, index: NgramIndex | None
    ) -> None:
        super().__init__(words, phrases, vocabulary)
        self.index = index
        self._hashes = word_hashes(words)

    def inputs(self, examples: Examples) -> dict[str, np.ndarray]:
        """`network.build` gives their shapes."""
        if self.index:
            counts = self.index.around(examples.windows, examples.positions, self.option_words(examples), self._hashes)
        else:
            counts = np.zeros((*examples.options.shape, len(CONTEXTS)), np.float32)
        return super().inputs(examples) | {"counts": counts}


class Batches:
    """The questions in order."""

    def __init__(self, questions: Questions, window: int, vocabulary: Vocabulary, index: NgramIndex | None) -> None:
        self.questions = questions
        self.has_counts = index is not None
        self._sites = Sites.of_blanks(questions.corpus, questions.positions)
        self._window = window
        self._batcher = CountingBatcher(questions.corpus.words, questions.phrases, vocabulary, index)
        if index and len(questions.answers) > _MANY_QUESTIONS:
            index.preload()

    def __len__(self) -> int:
        return math.ceil(len(self.questions.answers) / BATCH)

    def __getitem__(self, number: int) -> tuple[Examples, dict[str, np.ndarray]]:
        end = min((number + 1) * BATCH, len(self.questions.answers))
        chosen = np.arange(number * BATCH, end)[:, None]
        windows, positions = self._sites.cut(chosen, self._window)
        examples = Examples(windows, positions, self.questions.options[chosen], self.questions.answers[chosen])
        return examples, self._batcher.inputs(examples)
