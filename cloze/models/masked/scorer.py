"""Scores options with a masked language model.

One pass, with every blank masked, settles the options that are a single token, and gives a guess at words of several.
An option of k tokens needs k masks, so it is read in a short window of its own, token by token, if it can still matter.
"""

import concurrent.futures
import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import processor, progress
from cloze.errors import ClozeError
from cloze.models.evidence import Evidence
from cloze.models.masked.layout import Layout
from cloze.models.masked.options import Option
from cloze.models.masked.runtime import Roberta
from cloze.models.scorer import softmax
from cloze.passage import Passage, blanks_of

_HOPELESS = 5.0  # a phrase this far below the best logit has under 1% of the probability
_CLOSE = 3.0  # a guess at a word is checked if this is all that parts it from the lead
_BEFORE, _AFTER = 40, 24  # tokens in the window of an option of several
_MARGIN = 64  # tokens of context on each side of a part of a long passage
_LONGEST_OPTION = 100  # tokens
_PASSAGES = 64  # in hand at once


@dataclasses.dataclass(frozen=True)
class _Question:
    options: list[Option]
    state: np.ndarray
    before: list[int]
    after: list[int]


class MaskedLanguageModel:
    def __init__(self, model: Roberta) -> None:
        self.model = model

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return [softmax([option.logit for option in question.options]) for question in self._read(passages)]

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        questions = list(self._read(passages))
        figures = [option.figures() for question in questions for option in question.options]
        return Evidence(np.array(figures), np.array([question.state for question in questions]))

    def _read(self, passages: Sequence[Passage]) -> Iterator[_Question]:
        pool = concurrent.futures.ThreadPoolExecutor(processor.cores())
        try:
            with progress.bar(
                "Answering", total=len(blanks_of(passages)), unit=" questions", delay=3, leave=False
            ) as bar:
                for start in range(0, len(passages), _PASSAGES):
                    read = pool.map(self._first_pass, passages[start : start + _PASSAGES])
                    for question in pool.map(self._finish, itertools.chain.from_iterable(read)):
                        yield question
                        bar.update()
        finally:
            pool.shutdown(cancel_futures=True)

    def _first_pass(self, passage: Passage) -> list[_Question]:
        layout, seen = Layout.of(passage, self.model.encode, self.model.mask), []
        text = [*layout.ids, self.model.end]
        for blank, spelt in zip(passage.blanks, layout.options, strict=True):
            if max(map(len, spelt)) > _LONGEST_OPTION:
                raise ClozeError(f"{passage.name}: blank {blank.number} has an option of over {_LONGEST_OPTION} tokens")
        rows = zip(passage.blanks, layout.places, layout.options, self._predictions(layout), strict=True)
        for blank, at, spelt, (row, state) in rows:
            options = [
                Option(tokens, float(row[list(tokens)].mean()) if tokens and len(words.split()) == 1 else None)
                for words, tokens in zip(blank.options, spelt, strict=True)
            ]
            if whole := [option for option in options if option.at_mask is not None and not option.in_pieces]:
                text[at] = max(whole, key=lambda option: option.logit).tokens[0]
            seen.append((at, options, state.astype(np.float16)))
        questions = []
        for at, options, state in seen:
            before, after = text[max(0, at - _BEFORE) : at], text[at + 1 : min(at + 1 + _AFTER, len(layout.ids))]
            if not all(option.tokens for option in options):  # "no word" has nothing to mask, but the next token
                options, after = [Option((*option.tokens, text[at + 1]), None) for option in options], after[1:]
            questions.append(_Question(options, state, before, after))
        return questions

    def _predictions(self, layout: Layout) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Log-probabilities and the state at each blank. A passage that is too long is read in overlapping parts."""
        size, longest = len(layout.ids), self.model.longest
        margin = min(_MARGIN, longest // 4)
        parts = 1 if size <= longest else math.ceil(size / (longest - 2 * margin))
        for part in range(parts):
            start, end = size * part // parts, size * (part + 1) // parts
            first = max(0, start - margin)
            if places := [at - first for at in layout.places if start <= at < end]:
                yield from zip(*self.model.predict(layout.ids[first : end + margin], places), strict=True)

    def _finish(self, question: _Question) -> _Question:
        options = question.options

        @functools.cache
        def next_token(shown: tuple[int, ...], masks: int) -> np.ndarray:
            ids = [*question.before, *shown, *[self.model.mask] * masks, *question.after]
            return self.model.predict(ids, [len(question.before) + len(shown)])[0][0]

        def advance(option: Option) -> None:
            row = next_token(option.tokens[: option.read], len(option.tokens) - option.read)
            option.chain, option.read = option.chain + float(row[option.tokens[option.read]]), option.read + 1

        def within(distance: float) -> list[Option]:
            return [option for option in options if option.logit > max(each.logit for each in options) - distance]

        while phrases := [each for each in within(_HOPELESS) if each.at_mask is None and each.read < len(each.tokens)]:
            advance(max(phrases, key=lambda option: option.logit))
        if len(close := within(_CLOSE)) > 1:
            for option in close:
                while option.in_pieces and option.read < len(option.tokens):
                    advance(option)
        return question


def load(folder: Path, settings: Mapping[str, Any]) -> MaskedLanguageModel:
    return MaskedLanguageModel(Roberta(settings["pretrained"]))
