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

    @classmethod
    def of(cls, passages: Sequence[Passage], lexicon: Lexicon) -> Self:
        options, cues, numbers = [], [], []
        for number, passage in enumerate(passages):
            text, keys = keyed.whole_text(passage)
            for key, wrong in zip(keys, keyed.wrong_options(passage), strict=True):
                options.append([lexicon.rows.get(option, ABSENT) for option in (key.lower, *sorted(wrong))])
                cues.append(_cues(text, key))
                numbers.append(number)
        width = max(map(len, options))
        padded = np.array([row + [ABSENT] * (width - len(row)) for row in options])
        return cls(lexicon, padded, _incidence(cues, _CUES), np.array(numbers))

    def without(self, passages: Sequence[int]) -> "PastPapers":
        kept = ~np.isin(self.passages, passages)
        return PastPapers(self.lexicon, self.options[kept], self.cues[kept], self.passages[kept])

    @functools.cached_property
    def together(self) -> sparse.csr_array:
        """Eq 7's counts: how often two words were options of one question."""
        return matching.co_occurrences(self.options, len(self.lexicon)).astype(np.float32)

    def evidence(self, site: Site) -> dict[str, np.ndarray]:
        """Counts and shares, each with one value for every word of the lexicon."""
        key = np.zeros(len(self.lexicon), np.float32)
        key[[] if site.row is None else site.row] = 1
        beside_key = key @ self.together
        nearest = np.argpartition(-site.similarities, _NEIGHBOURS)[:_NEIGHBOURS]
        nearness = site.similarities[nearest].clip(min=0) ** 4 * (nearest != site.row)
        relatives = self._relatives @ (key @ self._relatives)

        cues = _incidence([_cues(site.text, site.word)], _CUES).multiply(self._cue_weights).tocsr()
        cues = cues / max(np.linalg.norm(cues.data), 1e-9)
        likeness = (cues @ self._questions_by_cue).toarray()[0]
        same_key = (self.options[:, 0] == site.row).astype(np.float32)
        return {
            "beside the key": beside_key,
            "wrong for the key": same_key @ self._wrong,
            "beside any form": self._relatives @ ((relatives @ self.together) @ self._relatives),
            "beside its options": (key @ self._shares) @ self._shares,
            "beside its neighbours": nearness @ self._shares[nearest],
            "beside what is expected": site.votes @ self._shares,
            "wrong in like places": (same_key * likeness) @ self._wrong,
            "wrong in very like places": (same_key * likeness**3) @ self._wrong,
            "wrong for any key there": likeness**3 @ self._wrong,
            "ever wrong": self._times_wrong,
        }

    @functools.cached_property
    def _shares(self) -> sparse.csr_array:
        return sparse.csr_array(self.together / (self.together.sum(axis=1)[:, None] + 3))

    @functools.cached_property
    def _wrong(self) -> sparse.csr_array:
        """(questions, words)"""
        return _incidence([row[row != ABSENT] for row in self.options[:, 1:]], len(self.lexicon))

    @functools.cached_property
    def _times_wrong(self) -> np.ndarray:
        return self._wrong.sum(axis=0)

    @functools.cached_property
    def _relatives(self) -> sparse.csr_array:
        """(words, lemmas): the shortest dictionary form of each word."""
        rows = zip(self.lexicon.rows, self.lexicon.lemmas.tolist(), strict=True)
        lemmas = [min(filter(None, lemmas), key=len, default=word) for word, lemmas in rows]
        return _incidence(np.unique(lemmas, return_inverse=True)[1][:, None], len(lemmas))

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
    return [zlib.crc32(cue.encode()) % _CUES for cue in cues]


def _incidence(rows: Sequence[Sequence[int]] | np.ndarray, width: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.concatenate(rows).astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
    matrix.sum_duplicates()
    return matrix
