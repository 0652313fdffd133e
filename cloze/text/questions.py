"""Passages as arrays."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from cloze.passage import Passage, blanks_of, spoken
from cloze.text.corpus import BLANK, BOUNDARY, Corpus, join
from cloze.text.tokenizer import Tokenizer

ABSENT = -1
"""Pads options and answers."""


@dataclasses.dataclass(frozen=True)
class Questions:
    corpus: Corpus
    """The passages, with BLANK tokens."""
    phrases: np.ndarray
    """V, the distinct options: word ids, (phrases, words), padded with BOUNDARY."""
    options: np.ndarray
    """Rows of `phrases`, (questions, options), padded with ABSENT."""
    answers: np.ndarray
    """Columns of `options`, (questions,); ABSENT where there is no key."""

    @classmethod
    def encode(cls, passages: Sequence[Passage]) -> Self:
        tokenizer = Tokenizer()
        blanks = blanks_of(passages)
        tokens = join(tokenizer.encode(*passage.segments) for passage in passages)
        phrases: dict[tuple[int, ...], int] = {}

        @functools.cache
        def phrase(option: str) -> int:
            words = tokenizer.encode(option).tolist() or [BLANK]
            return phrases.setdefault(tuple(words), len(phrases))

        options = _padded([list(map(phrase, blank.options)) for blank in blanks], ABSENT)
        answers = np.array([ABSENT if blank.answer is None else blank.answer for blank in blanks], np.int32)
        return cls(Corpus(tokenizer.words, tokens), _padded(list(phrases), BOUNDARY), options, answers)

    @functools.cached_property
    def positions(self) -> np.ndarray:
        """Where each question's blank is in the corpus."""
        return np.flatnonzero(self.corpus.tokens == BLANK)

    def around(self, chosen: slice, reach: int) -> np.ndarray:
        """The tokens with each of these blanks in the middle, (blanks, 2 * reach + 1). BOUNDARY pads the passage."""
        places = self.positions[chosen, None]
        boundaries = self.corpus.boundaries
        after = np.searchsorted(boundaries, places)
        windows = places + np.arange(-reach, reach + 1)
        return self.corpus.tokens[windows.clip(boundaries[after - 1], boundaries[after])]

    def fillings(self, before: int, after: int) -> Iterator[tuple[np.ndarray, list[np.ndarray], np.ndarray]]:
        """For a language model: the tokens before each blank, what each option adds, and the tokens after it."""
        tokens = self.corpus.tokens
        boundaries = self.corpus.boundaries
        added = [self._added_by(phrase) for phrase in self.phrases]
        passage_ends = np.searchsorted(boundaries, self.positions)
        for position, end, options in zip(self.positions, passage_ends, self.options, strict=True):
            left = tokens[max(position - before, boundaries[end - 1] + 1) : position]
            right = tokens[position + 1 : min(position + 1 + after, boundaries[end])]
            yield left, [added[phrase] for phrase in options if phrase != ABSENT], right

    def rarest_words(self, rows: np.ndarray) -> np.ndarray:
        """One word id for each phrase. `rows` ranks the words, commonest first."""
        rarest = rows[self.phrases].argmax(axis=1)
        return self.phrases[np.arange(len(self.phrases)), rarest]

    def _added_by(self, phrase: np.ndarray) -> np.ndarray:
        """Its words; none for the option of leaving the blank empty."""
        ids = phrase[phrase != BOUNDARY]
        return ids if spoken(" ".join(self.corpus.words[word] for word in ids)) else ids[:0]


def _padded(rows: Sequence[Sequence[int]], fill: int) -> np.ndarray:
    width = max(map(len, rows), default=1)
    return np.array([[*row, *[fill] * (width - len(row))] for row in rows], np.int32).reshape(-1, width)
