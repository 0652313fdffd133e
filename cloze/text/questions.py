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
        tokenizer, blanks = Tokenizer(), blanks_of(passages)
        tokens = join(tokenizer.encode(*passage.segments) for passage in passages)
        phrases: dict[tuple[int, ...], int] = {}

        @functools.cache
        def phrase(option: str) -> int:
            return phrases.setdefault(tuple(tokenizer.encode(option).tolist() or [BLANK]), len(phrases))

        options = _padded([list(map(phrase, blank.options)) for blank in blanks], ABSENT)
        answers = np.array([ABSENT if blank.answer is None else blank.answer for blank in blanks], np.int32)
        return cls(Corpus(tokenizer.words, tokens), _padded(list(phrases), BOUNDARY), options, answers)

    @functools.cached_property
    def positions(self) -> np.ndarray:
        """Where each question's blank is in the corpus."""
        return np.flatnonzero(self.corpus.tokens == BLANK)

    def around(self, chosen: slice, reach: int) -> np.ndarray:
        """The tokens with each of these blanks in the middle, (blanks, 2 * reach + 1). BOUNDARY pads the passage."""
        places, edges = self.positions[chosen, None], self.corpus.boundaries
        after = np.searchsorted(edges, places)
        return self.corpus.tokens[(places + np.arange(-reach, reach + 1)).clip(edges[after - 1], edges[after])]

    def fillings(self, before: int, after: int) -> Iterator[tuple[np.ndarray, list[np.ndarray], np.ndarray]]:
        """For a language model: the tokens before each blank, what each option adds, and the tokens after it."""
        tokens, edges, words = self.corpus.tokens, self.corpus.boundaries, self.corpus.words
        added = [phrase[phrase != BOUNDARY] for phrase in self.phrases]
        added = [ids if spoken(" ".join(words[word] for word in ids)) else ids[:0] for ids in added]
        for at, edge, options in zip(self.positions, np.searchsorted(edges, self.positions), self.options, strict=True):
            left, right = (
                tokens[max(at - before, edges[edge - 1] + 1) : at],
                tokens[at + 1 : min(at + 1 + after, edges[edge])],
            )
            yield left, [added[phrase] for phrase in options if phrase != ABSENT], right


def _padded(rows: Sequence[Sequence[int]], fill: int) -> np.ndarray:
    width = max(map(len, rows), default=1)
    return np.array([[*row, *[fill] * (width - len(row))] for row in rows], np.int32).reshape(-1, width)
