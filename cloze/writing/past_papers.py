"""What a set of past papers says without any model: Eq 6 and 7, and the items that are most like a new one."""

import dataclasses
import functools
import re
import zlib
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from cloze.models.mpnet import matching
from cloze.passage import Passage
from cloze.text.batches import spell
from cloze.text.questions import ABSENT, Questions
from cloze.writing import keyed, story
from cloze.writing.lexicon import Lexicon
from cloze.writing.site import Site
from cloze.writing.story import Word

_CUES = 1 << 18  # the words around a blank are hashed to this many columns
_CUE_CHARACTERS = 70
_NEIGHBOURS = 20
_UNLIKE_BELOW, _ALIKE_FROM = 0.01, 0.15  # cosines between the cues of two blanks
_LEVEL_SPREAD = 0.3
_LETTERS = re.compile(r"[a-z]+")


def blank_probabilities(passages: Sequence[Passage], gamma: float) -> dict[str, float]:
    """Eq 6 for each option that is one word, with the passages themselves as the background text."""
    questions = Questions.encode(passages)
    _, in_text = matching.occurrences(questions.corpus.tokens, questions.phrases)
    keys = questions.options[np.arange(len(questions.answers)), questions.answers]
    probabilities = matching.blank_probabilities(questions, np.concatenate([in_text, keys]), gamma)
    phrases = (spell(phrase, questions.corpus.words) for phrase in questions.phrases)
    return {words[0]: p for words, p in zip(phrases, probabilities.tolist(), strict=True) if len(words) == 1}


@dataclasses.dataclass(frozen=True, eq=False)
class PastPapers:
    """Each array has one row for each question."""

    lexicon: Lexicon
    options: np.ndarray
    """Rows of the lexicon, the key first. ABSENT pads, and stands for a word that the lexicon lacks."""
    cues: sparse.csr_array
    """The words around the blank."""
    passages: np.ndarray
    """The number of its passage."""
    levels: np.ndarray
    """The `text_level` of its passage."""

    @classmethod
    def of(cls, passages: Sequence[Passage], lexicon: Lexicon) -> Self:
        options, cues, numbers, levels = [], [], [], []
        for number, passage in enumerate(passages):
            text, keys = keyed.whole_text(passage)
            levels.append(text_level(text))
            for key, wrong in zip(keys, keyed.wrong_options(passage), strict=True):
                options.append([lexicon.rows.get(option, ABSENT) for option in (key.lower, *sorted(wrong))])
                cues.append(_cues(text, key))
                numbers.append(number)
        width = max(map(len, options))
        padded = np.array([row + [ABSENT] * (width - len(row)) for row in options])
        return cls(lexicon, padded, _incidence(cues, _CUES), np.array(numbers), np.array(levels)[numbers])

    def without(self, passages: np.ndarray) -> PastPapers:
        kept = ~np.isin(self.passages, passages)
        return PastPapers(self.lexicon, self.options[kept], self.cues[kept], self.passages[kept], self.levels[kept])

    @functools.cached_property
    def together(self) -> sparse.csr_array:
        """Eq 7's counts: how often two words were options of one question."""
        return matching.co_occurrences(self.options, len(self.lexicon)).astype(np.float32)

    def evidence(self, site: Site) -> dict[str, np.ndarray]:
        """Counts and shares, each with one value for every word of the lexicon."""
        key = np.zeros(len(self.lexicon), np.float32)
        key[[] if site.row is None else site.row] = 1
        nearest = np.argpartition(-site.similarities, _NEIGHBOURS)[:_NEIGHBOURS]
        nearness = np.zeros_like(key)
        nearness[nearest] = site.similarities[nearest].clip(min=0) ** 4 * (1 - key[nearest])
        relatives = np.isin(self._lemmas, self._lemmas[key > 0])
        beside_lemmas = np.bincount(self._lemmas, _sum_of_rows(relatives, self.together))

        cues, counts = np.unique(_cues(site.text, site.word), return_counts=True)
        weights = counts * self._cue_weights[cues]
        likeness = weights / max(np.linalg.norm(weights), 1e-9) @ self._questions_by_cue[cues]
        likeness[likeness < _UNLIKE_BELOW] = 0
        like_level = np.exp(-np.square((self.levels - text_level(site.text)) / _LEVEL_SPREAD))
        same_key = self.options[:, 0] == site.row
        has_key = (self.options == site.row).any(axis=1)
        return {
            "beside the key": _sum_of_rows(key, self.together),
            "wrong for the key": _sum_of_rows(same_key, self._wrong),
            "beside any form": beside_lemmas[self._lemmas],
            "beside its options": _sum_of_rows(_sum_of_rows(key, self._shares), self._shares),
            "beside its neighbours": _sum_of_rows(nearness, self._shares),
            "beside what is expected": _sum_of_rows(site.votes, self._shares),
            "beside it at this level": _sum_of_rows(has_key * like_level, self._offered),
            "beside it in like places": _sum_of_rows(has_key * likeness, self._offered),
            "wrong at this level": _sum_of_rows(same_key * like_level, self._wrong),
            "wrong in like places": _sum_of_rows(same_key * likeness, self._wrong),
            "wrong in very like places": _sum_of_rows(same_key * likeness**3, self._wrong),
            "wrong for any key there": _sum_of_rows((likeness > _ALIKE_FROM) * likeness**3, self._wrong),
            "ever wrong": self._times_wrong,
            "ever the key": self._times_the_key,
        }

    @functools.cached_property
    def _offered(self) -> sparse.csr_array:
        """(questions, words)"""
        return _offers(self.options, len(self.lexicon))

    @functools.cached_property
    def _shares(self) -> sparse.csr_array:
        return sparse.csr_array(self.together / (self.together.sum(axis=1)[:, None] + 3))

    @functools.cached_property
    def _wrong(self) -> sparse.csr_array:
        """(questions, words)"""
        return _offers(self.options[:, 1:], len(self.lexicon))

    @functools.cached_property
    def _times_wrong(self) -> np.ndarray:
        return self._wrong.sum(axis=0)

    @functools.cached_property
    def _times_the_key(self) -> np.ndarray:
        return _offers(self.options[:, :1], len(self.lexicon)).sum(axis=0)

    @functools.cached_property
    def _lemmas(self) -> np.ndarray:
        """For each word, the number of its shortest dictionary form."""
        rows = zip(self.lexicon.rows, self.lexicon.lemmas.tolist(), strict=True)
        lemmas = [min(filter(None, lemmas), key=len, default=word) for word, lemmas in rows]
        return np.unique(lemmas, return_inverse=True)[1]

    @functools.cached_property
    def _cue_weights(self) -> np.ndarray:
        """Inverse document frequency."""
        return np.log((len(self.options) + 1) / (self.cues.sum(axis=0) + 1)).astype(np.float32)

    @functools.cached_property
    def _questions_by_cue(self) -> sparse.csr_array:
        weighted = self.cues.multiply(self._cue_weights).tocsr()
        lengths = np.sqrt(weighted.power(2).sum(axis=1)).clip(min=1e-9)
        return sparse.csr_array((weighted / lengths[:, None]).T)


def _cues(text: str, word: Word) -> list[int]:
    """The words within a line or so. The two that touch the blank count again, with their side."""
    before, after = story.word_before(text, word), story.word_after(text, word)
    line = f"{text[max(0, word.start - _CUE_CHARACTERS) : word.start]} {text[word.end : word.end + _CUE_CHARACTERS]}"
    cues = [*_LETTERS.findall(line.lower()), *[f"{before} _", f"_ {after}"] * 2, f"{before} _ {after}"]
    cues += ["Capital"] * 2 * word.has_capital
    return [zlib.crc32(cue.encode()) % _CUES for cue in cues]


def _incidence(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.concatenate(rows).astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
    matrix.sum_duplicates()
    return matrix


def _offers(options: np.ndarray, size: int) -> sparse.csr_array:
    questions, columns = np.nonzero(options != ABSENT)
    ones = np.ones(len(questions), np.float32)
    return sparse.csr_array((ones, (questions, options[questions, columns])), (len(options), size))


def _sum_of_rows(weights: np.ndarray, matrix: sparse.csr_array) -> np.ndarray:
    """weights @ matrix, for weights that are nearly all 0."""
    rows = np.flatnonzero(weights)
    return weights[rows].astype(np.float32) @ matrix[rows]


def text_level(text: str) -> float:
    """The mean length of its words, which parts beginners' texts from advanced ones."""
    return len(text) / (text.count(" ") + 1)
