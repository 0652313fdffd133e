"""What a masked language model expects at a blank, for every word of the lexicon at once."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cloze.errors import ClozeError
from cloze.models.pretrained.masked.encoder import Encoder, Query
from cloze.models.pretrained.masked.layout import Layout
from cloze.models.solver import Model
from cloze.passage import Blank, Passage
from cloze.writing import lexicon, story
from cloze.writing.lexicon import NO_TOKEN
from cloze.writing.story import Word

NEARBY_TOKENS = 3
"""On each side of a blank: what a pupil sees who does not follow the text."""

_WORDS_FOR_EACH_MASK = 7
_NEARBY_CHARACTERS = 80
_RARITY_CREDIT = 0.5  # a rare word is improbable even where it fits


@dataclasses.dataclass(frozen=True)
class Prediction:
    key: float
    """The log-probability of the text's own word, or of its first token."""
    words: np.ndarray
    """That of each word of the lexicon. NaN if, spelt as it would be here, it is not one token."""
    margins: np.ndarray
    """How much worse than the key each word fits, in nats."""


class Predictor:
    def __init__(self, encoder: Encoder, words: lexicon.Lexicon) -> None:
        self.encoder = encoder
        self.lexicon = words
        self._tokens = functools.cache(self._encode_lexicon)

    def together(self, text: str, words: Sequence[Word]) -> list[Prediction]:
        """With all of these words blanked, as a pupil meets them. They are in the order of the text."""
        if not words:
            return []
        layout = self._layout(text, words)
        result = self.encoder.predict_and_keep(layout.ids, layout.places)
        return self._predictions(words, layout, result.log_probabilities)

    def apart(self, text: str, words: Sequence[Word]) -> list[Prediction]:
        """With few others blanked. Each pass takes words that are spread over the text."""
        passes = math.ceil(_WORDS_FOR_EACH_MASK * len(words) / len(story.words_of(text)))
        groups = [words[first::passes] for first in range(passes)]
        predictions = self._predict(groups, [self._layout(text, group) for group in groups])
        by_word = dict(zip(itertools.chain(*groups), predictions, strict=True))
        return [by_word[word] for word in words]

    def nearby(self, text: str, words: Sequence[Word]) -> list[Prediction]:
        """From the few words around each one alone."""
        return self._predict([[word] for word in words], [self._fragment(text, word) for word in words])

    def _predict(self, groups: Sequence[Sequence[Word]], layouts: Sequence[Layout]) -> list[Prediction]:
        results = self.encoder.predict_many([Query(layout.ids, layout.places) for layout in layouts])
        predictions = []
        for group, layout, result in zip(groups, layouts, results, strict=True):
            predictions += self._predictions(group, layout, result.log_probabilities)
        return predictions

    def _predictions(self, words: Sequence[Word], layout: Layout, rows: np.ndarray) -> list[Prediction]:
        blanks = zip(words, layout.options, rows, strict=True)
        return [self._prediction(word, options[0], row) for word, options, row in blanks]

    def _fragment(self, text: str, word: Word) -> Layout:
        start = max(0, word.start - _NEARBY_CHARACTERS)
        inside = Word(word.start - start, word.end - start, word.text)
        layout = self._layout(text[start : word.end + _NEARBY_CHARACTERS], [inside])
        (place,) = layout.places
        first = max(0, place - NEARBY_TOKENS)
        return Layout(layout.ids[first : place + NEARBY_TOKENS + 1], [place - first], layout.options)

    def _layout(self, text: str, words: Sequence[Word]) -> Layout:
        segments = story.segments_around(text, [(word.start, word.end) for word in words])
        blanks = tuple(Blank(number, (word.text, word.text)) for number, word in enumerate(words))
        return Layout.of(Passage("text", segments, blanks), self.encoder.encode, self.encoder.mask)

    def _prediction(self, word: Word, key_tokens: Sequence[int], row: np.ndarray) -> Prediction:
        pieces = list(key_tokens)
        spellings = itertools.product((" ", ""), (word.has_capital, True))
        matching = (
            (space, capital)
            for space, capital in spellings
            if pieces == self.encoder.encode(space + (word.lower.capitalize() if capital else word.lower))
        )
        tokens = self._tokens(*next(matching, (" ", word.has_capital)))
        words = np.where(tokens == NO_TOKEN, np.float32("nan"), row[tokens])
        key = float(row[pieces[0]] if pieces else np.nanmax(words))
        rarities = self.lexicon.rarities
        key_rarity = rarities[self.lexicon.rows[word.lower]] if word.lower in self.lexicon.rows else rarities.mean()
        margins = key - words + _RARITY_CREDIT * (key_rarity - rarities)
        return Prediction(key, words, margins.astype(np.float32))

    def _encode_lexicon(self, space: str, capital: bool) -> np.ndarray:
        spellings = (space + (word.capitalize() if capital else word) for word in self.lexicon.rows)
        return np.array([pieces[0] if len(pieces) == 1 else NO_TOKEN for pieces in map(self.encoder.encode, spellings)])


def predictors_of(model: Model) -> list[Predictor]:
    """One for the model, and one for its second opinion if it has that."""
    scorer: Any = model.scorer
    if not hasattr(getattr(scorer, "model", None), "predict_many"):
        raise ClozeError("Writing needs a masked language model, such as the default or FacebookAI/roberta-base")
    return _predictors(scorer)


@functools.lru_cache(maxsize=1)
def _predictors(scorer: Any) -> list[Predictor]:
    first = scorer.model
    words = lexicon.load(first.name, first.encode, first.embeddings, first.cache_dir)
    return [Predictor(encoder, words) for encoder in (first, scorer.second) if encoder]
