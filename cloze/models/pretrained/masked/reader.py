"""Asks one masked language model about the options of a passage.

One pass, with the blanks masked, settles the options that are a single token, and gives a guess at words of several.
An option of k tokens needs k masks, so it is read in a short window of its own, token by token, if it can still matter.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from cloze.errors import ClozeError
from cloze.models.pretrained.masked.encoder import Encoder
from cloze.models.pretrained.masked.layout import Layout
from cloze.models.pretrained.masked.options import Option
from cloze.passage import Passage

_HOPELESS = 5.0  # a phrase this far below the best logit has under 1% of the probability
_CLOSE = 1.0  # a guess at a word is checked if this is all that parts it from the lead
_BEFORE, _AFTER = 40, 24  # tokens in the window of an option of several
_MARGIN = 64  # tokens of context on each side of a part of a long passage
_LONGEST_OPTION = 100  # tokens


@dataclasses.dataclass(frozen=True)
class Question:
    model: Encoder
    options: list[Option]
    state: np.ndarray
    before: list[int]
    after: list[int]

    @property
    def choice(self) -> int:
        return max(range(len(self.options)), key=lambda at: self.options[at].logit)

    def within(self, distance: float) -> list[Option]:
        """The options whose logits are this near the best, which is one of them."""
        least = self.options[self.choice].logit - distance
        return [option for option in self.options if option.logit > least]

    def read_phrases(self) -> None:
        advance = self._advancer()
        while phrases := [each for each in self.within(_HOPELESS) if each.at_mask is None and each.unread]:
            advance(max(phrases, key=lambda option: option.logit))

    def read_pieces(self) -> None:
        advance = self._advancer()
        if len(close := self.within(_CLOSE)) > 1:
            for option in close:
                while option.in_pieces and option.unread:
                    advance(option)

    def _advancer(self) -> Callable[[Option], None]:
        """A function that reads an option's next token. Options that begin alike share their passes."""

        @functools.cache
        def next_token(shown: tuple[int, ...], masks: int) -> np.ndarray:
            ids = [*self.before, *shown, *[self.model.mask] * masks, *self.after]
            return self.model.predict(ids, [len(self.before) + len(shown)])[0][0]

        def advance(option: Option) -> None:
            row = next_token(option.tokens[: option.read], option.unread)
            option.chain, option.read = option.chain + float(row[option.tokens[option.read]]), option.read + 1

        return advance


def first_pass(model: Encoder, passage: Passage, settled: Mapping[int, int]) -> list[Question]:
    """The blanks that are not `settled`. Those that are, by their place in the passage, are filled with that option."""
    whole, seen = Layout.of(passage, model.encode, model.mask), []
    for blank, spelt in zip(passage.blanks, whole.options, strict=True):
        if max(map(len, spelt)) > _LONGEST_OPTION:
            raise ClozeError(f"{passage.name}: blank {blank.number} has an option of over {_LONGEST_OPTION} tokens")
    layout, blanks = whole.filled(settled), [blank for at, blank in enumerate(passage.blanks) if at not in settled]
    text = [*layout.ids, model.end]
    rows = zip(blanks, layout.places, layout.options, _predictions(model, layout), strict=True)
    for blank, at, spelt, (row, state) in rows:
        options = [
            Option(tokens, float(row[list(tokens)].mean()) if tokens and len(words.split()) == 1 else None)
            for words, tokens in zip(blank.options, spelt, strict=True)
        ]
        if single := [option for option in options if option.at_mask is not None and not option.in_pieces]:
            text[at] = max(single, key=lambda option: option.logit).tokens[0]
        seen.append((at, options, state.astype(np.float16)))
    questions = []
    for at, options, state in seen:
        before, after = text[max(0, at - _BEFORE) : at], text[at + 1 : min(at + 1 + _AFTER, len(layout.ids))]
        if not all(option.tokens for option in options):  # "no word" has nothing to mask, but the next token
            options, after = [Option((*option.tokens, text[at + 1]), None) for option in options], after[1:]
        questions.append(Question(model, options, state, before, after))
    return questions


def _predictions(model: Encoder, layout: Layout) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Log-probabilities and the state at each blank. A passage that is too long is read in overlapping parts."""
    size, margin = len(layout.ids), min(_MARGIN, model.longest // 4)
    parts = 1 if size <= model.longest else math.ceil(size / (model.longest - 2 * margin))
    for part in range(parts):
        start, end = size * part // parts, size * (part + 1) // parts
        first = max(0, start - margin)
        if places := [at - first for at in layout.places if start <= at < end]:
            yield from zip(*model.predict(layout.ids[first : end + margin], places), strict=True)
