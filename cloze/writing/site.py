"""A word that could be blanked, with all that is known of it: its form, and which words may stand beside it."""

import dataclasses
import functools
import itertools

import numpy as np

from cloze.writing import story, word_lists
from cloze.writing.lexicon import CLASSES, FORMS, FUNCTION_WORDS, HIGHEST_LEVEL, Lexicon
from cloze.writing.predictions import Prediction
from cloze.writing.story import Word

SYNONYM_FROM = 0.45
"""The cosine between two words' vectors."""

_VOTERS = 30
_LOWEST_RANK = 60
_UNUSUAL_FORM = 0.25
_POLAR_FROM = 0.15
_SUBJECTS = ("i", "he", "she", "it", "we", "they")
_ALSO_CONTENT = ("like", "back", "past", "little", "mine", "still", "near")
_NEGATING = ("un", "in", "im", "ir", "il", "dis")
_VERB_FORMS = [number for number, form in enumerate(FORMS) if form.startswith("V")]
_INTERCHANGEABLE = [group.split() for group in word_lists.INTERCHANGEABLE]
_OPPOSITES = [pair.split(":") for pair in word_lists.OPPOSITES.split()]


@dataclasses.dataclass(frozen=True, eq=False)
class Site:
    """Its arrays have one value for each word of the lexicon."""

    lexicon: Lexicon
    text: str
    word: Word
    in_text: Prediction
    """From the whole text."""
    nearby: Prediction
    """From the few words around it."""

    @property
    def row(self) -> int | None:
        return self.lexicon.rows.get(self.word.lower)

    @property
    def level(self) -> float:
        return HIGHEST_LEVEL if self.row is None else float(self.lexicon.levels[self.row])

    @functools.cached_property
    def ranks(self) -> np.ndarray:
        """How many words the model prefers to each, up to _LOWEST_RANK."""
        expected = np.nan_to_num(self.in_text.words, nan=-np.inf)
        best = np.argpartition(-expected, _LOWEST_RANK)[:_LOWEST_RANK]
        ranks = np.full(len(self.lexicon), _LOWEST_RANK, np.float32)
        ranks[best[np.argsort(-expected[best])]] = np.arange(_LOWEST_RANK)
        return ranks

    @functools.cached_property
    def votes(self) -> np.ndarray:
        """A weight for each of the other words that the model expects here. Their forms tell the key's."""
        expected = np.nan_to_num(self.in_text.words + self.nearby.words / 4, nan=-np.inf)
        if self.row is not None:
            expected[self.row] = -np.inf
        best = np.argpartition(-expected, _VOTERS)[:_VOTERS]
        votes = np.zeros(len(self.lexicon), np.float32)
        votes[best[np.argsort(-expected[best])]] = 1 / np.arange(2, _VOTERS + 2)
        return votes / votes.sum()

    @functools.cached_property
    def expected_vector(self) -> np.ndarray:
        """The mean vector of those words, scaled to a length of 1."""
        voters = np.flatnonzero(self.votes)
        vector = self.votes[voters] @ self.lexicon.vectors[voters]
        return vector / np.linalg.norm(vector)

    @functools.cached_property
    def _form_votes(self) -> np.ndarray:
        voters = np.flatnonzero(self.votes * ~self.lexicon.function_words)
        return self.votes[voters] @ np.maximum(self.lexicon.usual_forms[voters], 0.3 * self.lexicon.forms[voters])

    @functools.cached_property
    def form(self) -> int | None:
        """Its place in FORMS. None for a function word, or if the word has no form that the dictionary knows."""
        lemmas = self.lexicon.lemmas_of(self.word.lower)
        possible = np.array([form in lemmas for form in FORMS])
        usual = possible if self.row is None else self.lexicon.usual_forms[self.row]
        support = (self._form_votes + 0.02) * np.where(usual, 1, _UNUSUAL_FORM * possible)
        if self.before in _SUBJECTS and possible[_VERB_FORMS].any():  # "it rains", where few other verbs would do
            support[[form[0] == "N" for form in FORMS]] = 0
        if self.word.lower in FUNCTION_WORDS:
            is_content = self.word.lower in _ALSO_CONTENT and (self._form_votes * possible).max() > 0.5
            return int(support.argmax()) if is_content else None
        if not possible.any():
            return int(self._form_votes.argmax())
        return int(support.argmax())

    @functools.cached_property
    def lemma(self) -> str:
        lemmas = self.lexicon.lemmas_of(self.word.lower)
        return self.word.lower if self.form is None else lemmas.get(FORMS[self.form], self.word.lower)

    @functools.cached_property
    def word_class(self) -> str | None:
        """Of a function word's classes, the one whose other words the model expects most."""
        if self.form is not None:
            return None
        names = [name for name, words in CLASSES.items() if self.word.lower in words]
        return max(names, key=lambda name: self.votes[self.lexicon.mask(CLASSES[name])].sum(), default=None)

    @functools.cached_property
    def same_kind(self) -> np.ndarray:
        """The words of the same form, or the same closed class."""
        if self.form is None:
            return self.lexicon.mask(CLASSES[self.word_class] if self.word_class else [])
        return self.lexicon.forms[:, self.form] & ~self.lexicon.function_words

    @functools.cached_property
    def usually_same_kind(self) -> np.ndarray:
        return self.same_kind if self.form is None else self.same_kind & self.lexicon.usual_forms[:, self.form]

    @functools.cached_property
    def other_forms(self) -> np.ndarray:
        """For a verb: its other forms."""
        if self.form not in _VERB_FORMS:
            return np.zeros(len(self.lexicon), bool)
        return self.lexicon.forms_of(self.lemma, _VERB_FORMS) & (self.lexicon.words != self.word.lower)

    @functools.cached_property
    def similarities(self) -> np.ndarray:
        """To the key. For a key that is not in the lexicon, to the words that the model expects in its place."""
        vectors = self.lexicon.vectors
        vector = self.expected_vector if self.row is None else vectors[self.row]
        return vectors @ (vector / np.linalg.norm(vector))

    @functools.cached_property
    def opposites(self) -> np.ndarray:
        lemmas = [other for pair in _OPPOSITES if self.lemma in pair for other in pair if other != self.lemma]
        if self.form is not None and FORMS[self.form] in ("JJ", "RB"):
            lemmas += [prefix + self.lemma for prefix in _NEGATING if prefix != "in"]  # but invaluable, infamous
            lemmas += [self.lemma.removeprefix(prefix) for prefix in _NEGATING if self.lemma.startswith(prefix)]
        forms = (self.lexicon.forms_of(lemma, range(len(FORMS))) for lemma in lemmas)
        return functools.reduce(np.logical_or, forms, self.lexicon.mask(lemmas))

    @functools.cached_property
    def synonyms(self) -> np.ndarray:
        """The key, and the words that may mean much the same. It errs on the side of calling a word a synonym."""
        word, lexicon = self.word.lower, self.lexicon
        if self.form is None:
            return lexicon.mask([word, *itertools.chain(*(group for group in _INTERCHANGEABLE if word in group))])
        alike = self.similarities >= SYNONYM_FROM
        alike |= np.char.startswith(lexicon.words, word[:5]) if len(word) >= 5 else lexicon.words == word
        alike |= lexicon.forms_of(self.lemma, range(len(FORMS)))
        if self.row is not None and FORMS[self.form][0] in "JR" and abs(lexicon.polarities[self.row]) >= _POLAR_FROM:
            alike |= lexicon.polarities * np.sign(lexicon.polarities[self.row]) >= _POLAR_FROM
        return alike & ~self.opposites

    @property
    def before(self) -> str:
        return story.word_before(self.text, self.word)

    @property
    def after(self) -> str:
        return story.word_after(self.text, self.word)
