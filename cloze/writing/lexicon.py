"""The words that may be offered as options, with their forms, their levels and the model's vectors for them.

It holds the words that are one token to the model, so that one pass scores all of them at a blank. Forms come from
LemmInflect, each word's usual part of speech and its polarity from TextBlob, and levels from cefrpy.
"""

import collections
import dataclasses
import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from cloze import progress, storage
from cloze.text.closed_classes import CLOSED_CLASSES
from cloze.writing import word_lists

FORMS = ("NN", "NNS", "VB", "VBZ", "VBD", "VBN", "VBG", "JJ", "JJR", "JJS", "RB")
"""Penn Treebank tags. Their first letter is the part of speech."""

Embeddings = Callable[[list[int]], np.ndarray]

NO_TOKEN = -1
HIGHEST_LEVEL = 6.0
CLASSES = {name: words.split() for name, words in CLOSED_CLASSES.items()}
FUNCTION_WORDS = frozenset(word_lists.NEVER_BLANKED.split()).union(*CLASSES.values())

_VERSION = 4
_PARTICIPLE_ADJECTIVES = frozenset(word_lists.PARTICIPLE_ADJECTIVES.split())
_PARTS = {"NOUN": "N", "VERB": "V", "ADJ": "J", "ADV": "R"}
_VOWEL_SOUND = re.compile(r"(?!uni(?![mnd])|us[eu]|ut[io]|ur[ai]|eu|ewe|onc?e$)[aeiou]|hour|honest|hono|heir")
_SAME_WORD_RARITY = 2.0  # a verb's -ed and -ing forms are at most this much rarer than a word that is often a verb


@dataclasses.dataclass(frozen=True, eq=False)
class Lexicon:
    """Each array has one row for each word."""

    words: np.ndarray
    tokens: np.ndarray
    forms: np.ndarray
    """(words, FORMS): whether it can be that form."""
    usual_forms: np.ndarray
    """(words, FORMS): whether it often is."""
    lemmas: np.ndarray
    """(words, FORMS): its dictionary form when it is that form."""
    levels: np.ndarray
    """1 to 6, for the Common European Framework's A1 to C2."""
    polarities: np.ndarray
    """From -1 (awful) to 1 (wonderful)."""
    suitable: np.ndarray
    vectors: np.ndarray
    """The model's embeddings, centred and of length 1."""

    def __len__(self) -> int:
        return len(self.words)

    @functools.cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words.tolist())}

    @functools.cached_property
    def rarities(self) -> np.ndarray:
        """Minus the log of a word's frequency, give or take a constant: tokens are numbered commonest first."""
        return np.log(self.tokens + 10.0)

    @functools.cached_property
    def lengths(self) -> np.ndarray:
        return np.char.str_len(self.words)

    @functools.cached_property
    def takes_an(self) -> np.ndarray:
        return np.array([takes_an(word) for word in self.rows])

    @functools.cached_property
    def function_words(self) -> np.ndarray:
        return self.mask(FUNCTION_WORDS)

    def lemmas_of(self, word: str) -> dict[str, str]:
        """As `lemmas_by_form`, which takes a second to start, and so is left for the words that are not here."""
        if word not in self.rows:
            return lemmas_by_form(word)
        return {form: lemma for form, lemma in zip(FORMS, self.lemmas[self.rows[word]].tolist(), strict=True) if lemma}

    def forms_of(self, lemma: str, forms: Iterable[int]) -> np.ndarray:
        """True for each word that is one of these forms of the lemma."""
        return self.mask([word for form in forms for word in self._spellings.get((lemma, form), ())])

    @functools.cached_property
    def _spellings(self) -> dict[tuple[str, int], list[str]]:
        spellings = collections.defaultdict(list)
        rows, forms = np.nonzero(self.forms)
        for word, lemma, form in zip(
            self.words[rows].tolist(), self.lemmas[rows, forms].tolist(), forms.tolist(), strict=True
        ):
            spellings[lemma, form].append(word)
        return spellings

    def mask(self, words: Iterable[str]) -> np.ndarray:
        """True for each of these words that the lexicon has."""
        mask = np.zeros(len(self), bool)
        mask[[self.rows[word] for word in words if word in self.rows]] = True
        return mask


def takes_an(word: str) -> bool:
    return bool(_VOWEL_SOUND.match(word.lower()))


@functools.cache
def lemmas_by_form(word: str) -> dict[str, str]:
    """The forms that a lower-case word can be, each with its dictionary form: {"NN": "saw", "VBD": "see", ...}."""
    import lemminflect

    lemmas = {"JJ": word} if word in _PARTICIPLE_ADJECTIVES else {}
    for part, candidates in lemminflect.getAllLemmas(word).items():
        for lemma in candidates if part in _PARTS else ():
            inflections = lemminflect.getAllInflections(lemma, part)
            if "VBD" in inflections:
                inflections.setdefault("VBN", inflections["VBD"])  # it lists a participle only where that differs
            for form, spellings in inflections.items():
                is_mass_noun = form == "NNS" and word == lemma and spellings[0] != word
                if form in FORMS and word in spellings and not is_mass_noun:
                    lemmas.setdefault(form, lemma)
    if "NN" in lemmas and lemmas.get("NNS", word) != word:  # it lists "letters" as a noun in its own right
        del lemmas["NN"]
    return lemmas


def load(name: str, encode: Callable[[str], list[int]], embeddings: Embeddings, cache_dir: Path) -> Lexicon:
    """The lexicon for the model of this name. It is made once, and kept in the cache."""

    def make(folder: Path) -> None:
        progress.say("Sorting the model's words, once")
        np.savez(folder / "lexicon.npz", **vars(build(encode, embeddings)))

    inputs = [name, _VERSION, sorted(FUNCTION_WORDS), word_lists.UNSUITABLE, word_lists.PARTICIPLE_ADJECTIVES]
    path = storage.Cache(cache_dir).entry("lexicon", inputs, make) / "lexicon.npz"
    with storage.reading(path), np.load(path) as stored:
        arrays = dict(stored)
    return Lexicon(**arrays)


def build(encode: Callable[[str], list[int]], embeddings: Embeddings) -> Lexicon:
    from cefrpy import CEFRAnalyzer
    from textblob.en import lexicon as usual_tags
    from textblob.en import sentiment

    def token(word: str) -> int:
        pieces = encode(f" {word}")
        return pieces[0] if len(pieces) == 1 else NO_TOKEN

    spellings = {word for word in usual_tags if re.fullmatch("[a-z]{2,}|a", word)} | FUNCTION_WORDS
    tokens = {word: token(word) for word in sorted(spellings)}
    tokens = {word: number for word, number in tokens.items() if number != NO_TOKEN}
    words = [word for word in tokens if word in FUNCTION_WORDS or lemmas_by_form(word)]

    analyzer = CEFRAnalyzer()
    unsuitable = set(word_lists.UNSUITABLE.split())
    lemmas = np.array([[lemmas_by_form(word).get(form, "") for form in FORMS] for word in words])
    usual_forms = np.array([_usual_forms(word, usual_tags, tokens) for word in words])
    vectors = embeddings([tokens[word] for word in words]).astype(np.float32)
    vectors -= vectors.mean(axis=0)

    def level(word: str) -> float:
        spellings = {word, *lemmas_by_form(word).values()}
        levels = [analyzer.get_pos_level_dict_for_word(spelling, True, True).values() for spelling in spellings]
        return min((level for by_tag in levels for level in by_tag), default=HIGHEST_LEVEL)

    return Lexicon(
        words=np.array(words),
        tokens=np.array([tokens[word] for word in words]),
        forms=lemmas != "",
        usual_forms=usual_forms,
        lemmas=lemmas,
        levels=np.array([level(word) for word in words], np.float32),
        polarities=np.array([sentiment.get(word, {None: [0]})[None][0] for word in words], np.float32),
        suitable=np.array([unsuitable.isdisjoint({word, *lemmas_by_form(word).values()}) for word in words]),
        vectors=vectors / np.linalg.norm(vectors, axis=1, keepdims=True),
    )


def _usual_forms(word: str, usual_tags: dict[str, str], tokens: dict[str, int]) -> list[bool]:
    """Its forms in its commonest part of speech. Many a noun is often a verb too, which its -ed and -ing forms show."""
    import lemminflect

    def is_common_verb(lemma: str) -> bool:
        inflections = lemminflect.getAllInflections(lemma, "VERB")
        spellings = [inflections.get(form, ("",))[0] for form in ("VBD", "VBG")]
        limit = tokens[word] * np.exp(_SAME_WORD_RARITY)
        are_verbs = all(usual_tags.get(spelling, "").startswith("V") for spelling in spellings)
        return are_verbs and all(tokens.get(spelling, np.inf) < limit for spelling in spellings)

    lemmas, tag = lemmas_by_form(word), usual_tags.get(word, "")

    def is_usual(form: str) -> bool:
        if form.startswith("V"):
            return tag.startswith("V") or is_common_verb(lemmas[form])
        return form == tag or (form == "JJ" and word in _PARTICIPLE_ADJECTIVES)

    return [form in lemmas and is_usual(form) for form in FORMS]
