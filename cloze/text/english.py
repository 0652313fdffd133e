"""Whether a text is English, which is all that the models know.

A language identifier alone misjudges short sentences, and a dictionary alone is thrown by names, slips and British
spellings. So a text is refused only if it has words that the dictionary lacks, and the identifier agrees.
"""

import functools
import re
from typing import Any

from cloze.passage import Passage

_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_LATIN = re.compile(r"[a-zA-ZÀ-ɏḀ-ỿ']+")
_GLOSS = re.compile(r"[(（][^()（）]{0,40}[)）]")
_ENOUGH_CHARACTERS = 2000
_USUAL_UNKNOWN_SHARE = 0.15
_GIBBERISH_SHARE = 0.6
_GIBBERISH_WORDS = 4
_LEAST_PROBABILITY = 0.02
_LEAST_PROBABILITY_ON_ONE_WORD = 0.002


def is_english_passage(passage: Passage) -> bool:
    """Wrong options may be misspelt on purpose, so each blank counts with its most English one."""
    passage = passage.single_gaps()
    pieces = [passage.segments[0]]
    for blank, after in zip(passage.blanks, passage.segments[1:], strict=True):
        pieces += [min(blank.options, key=lambda option: len(_unknown(_WORD.findall(option)))), after]
    options = " ".join(option for blank in passage.blanks for option in blank.options)
    return is_english(" ".join(pieces), options)


def is_english(text: str, options: str = "") -> bool:
    """True unless there is good evidence against it. `options` are more words for the identifier to go by."""
    text = _GLOSS.sub(" ", text[:_ENOUGH_CHARACTERS]).replace("’", "'")
    words = _WORD.findall(text.lower() if text.isupper() else text)
    latin = [word for word in words if _LATIN.fullmatch(word)]
    if 2 * len("".join(latin)) < len("".join(words)):
        return False
    plain = [word for word in latin if word.islower()]  # a capital may be a name
    unknown = _unknown(plain)
    if len(unknown) <= _USUAL_UNKNOWN_SHARE * len(plain):
        return True
    if len(unknown) >= max(_GIBBERISH_WORDS, _GIBBERISH_SHARE * len(plain)):
        return False
    without_names = [word for place, word in enumerate(latin) if place == 0 or word.islower() or not _unknown([word])]
    probabilities = dict(_identifier().rank(" ".join([*without_names, options[:_ENOUGH_CHARACTERS]])))
    return probabilities["en"] >= (_LEAST_PROBABILITY if len(set(unknown)) > 1 else _LEAST_PROBABILITY_ON_ONE_WORD)


def _unknown(words: list[str]) -> list[str]:
    return [word for word in words if word not in _dictionary()]


@functools.cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(language="en")


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
