"""A style says which words are worth blanking and which wrong options tempt. The default one needs no past papers."""

from typing import Protocol

import numpy as np

from cloze.writing import wrong_options
from cloze.writing.lexicon import CLASSES, FORMS, FUNCTION_WORDS, Lexicon
from cloze.writing.site import Site
from cloze.writing.wrong_options import Difficulty

_WORTH_OF_PART = {"V": 0.3, "J": 0.4, "N": 0.0, "R": 0.4}
_WORTH_OF_CLASS = {"linking adverb": 0.5, "question word": 0.0, "reflexive": 0.0, "indefinite": 0.0, "other": 0.0}
_WORTH_OF_OTHER_CLASSES = -0.4
_EVERYDAY_RARITY = 6.3  # words commoner than this, such as "of" and "said", make dull blanks


class Style(Protocol):
    def worth(self, word: str, lexicon: Lexicon) -> float:
        """The log-odds, give or take a constant, that a teacher blanks this lower-case word."""

    def appeal(self, site: Site, difficulty: Difficulty) -> np.ndarray:
        """A score for every word of the lexicon as a wrong option."""


class DefaultStyle:
    def worth(self, word: str, lexicon: Lexicon) -> float:
        row = lexicon.rows[word]
        dullness = 0.6 * max(0, _EVERYDAY_RARITY - lexicon.rarities[row])
        if word in FUNCTION_WORDS:
            classes = [name for name, words in CLASSES.items() if word in words]
            return max((_WORTH_OF_CLASS.get(name, _WORTH_OF_OTHER_CLASSES) for name in classes), default=0) - dullness
        parts = [form[0] for form, is_usual in zip(FORMS, lexicon.usual_forms[row], strict=True) if is_usual]
        return max((_WORTH_OF_PART[part] for part in parts), default=0) - dullness

    def appeal(self, site: Site, difficulty: Difficulty) -> np.ndarray:
        return wrong_options.appeal(site, difficulty)
