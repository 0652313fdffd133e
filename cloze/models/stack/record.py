"""How often each option was right when the training questions offered it. Teachers have favourite wrong options."""

import dataclasses
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from cloze import storage
from cloze.ngrams.keys import extend
from cloze.text.corpus import BOUNDARY
from cloze.text.questions import ABSENT, Questions

FILE = "record.npz"
_FOLDS = 10
# These are added to the counts, which draws a rare option's odds toward 1 in 4, and a rare pair's toward even.
_PRIOR_RIGHT, _PRIOR_WRONG, _PRIOR_WINS = 5, 15, 3
_PHRASE, _STEM, _WORD_BEFORE, _WORD_AFTER, _RIVAL = np.arange(1, 6, dtype=np.uint64)[:, None]


class Offers(NamedTuple):
    """The keys under which each option is counted."""

    alone: np.ndarray
    """As it is written, by its stem, and by its stem with the word before and after: (questions, options, 4)."""
    pairs: np.ndarray
    """By its stem and that of each of the blank's options, (questions, options, options)."""
    mask: np.ndarray
    """(questions, options); false for padding."""

    @classmethod
    def of(cls, questions: Questions, option_words: np.ndarray, stems: np.ndarray) -> Self:
        hashes = questions.corpus.hashes
        phrases = np.broadcast_to(_PHRASE, len(questions.phrases))
        for words in questions.phrases.T:
            phrases = np.where(words == BOUNDARY, phrases, extend(phrases, hashes[words]))
        before, _, after = hashes[questions.around(slice(None), 1)].T[..., None]
        option_stems = stems[option_words]

        def stem_key(kind: np.ndarray) -> np.ndarray:
            return extend(kind, option_stems)

        beside = [extend(stem_key(_WORD_BEFORE), before), extend(stem_key(_WORD_AFTER), after)]
        alone = np.dstack([phrases[questions.options], stem_key(_STEM), *beside])
        pairs = extend(stem_key(_RIVAL)[..., None], option_stems[:, None])
        return cls(alone, pairs, questions.options != ABSENT)

    def take(self, chosen: np.ndarray) -> Offers:
        return Offers(self.alone[chosen], self.pairs[chosen], self.mask[chosen])

    def pair_mask(self) -> np.ndarray:
        return self.mask[..., None] & self.mask[:, None]


@dataclasses.dataclass(frozen=True)
class Record:
    keys: np.ndarray
    """Sorted."""
    right: np.ndarray
    offered: np.ndarray

    @classmethod
    def count(cls, offers: Offers, answers: np.ndarray) -> Self:
        keys = np.dstack([offers.alone, offers.pairs])
        is_real = np.dstack([np.broadcast_to(offers.mask[..., None], offers.alone.shape), offers.pair_mask()])
        is_right = np.arange(keys.shape[1]) == answers[:, None]
        is_right = np.broadcast_to(is_right[..., None], keys.shape)
        distinct, index, offered = np.unique(keys[is_real], return_inverse=True, return_counts=True)
        right = np.bincount(index, is_right[is_real])
        return cls(distinct, right.astype(np.int32), offered.astype(np.int32))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**storage.read_arrays(folder / FILE))

    def save(self, folder: Path) -> None:
        storage.write_arrays(folder / FILE, vars(self))

    def figures(self, offers: Offers) -> np.ndarray:
        """(questions, options, 7): the log odds of its four keys, its offers as written and by stem, and its lead."""
        right, offered = self._look_up(offers.alone)
        odds = (right + _PRIOR_RIGHT) / (offered - right + _PRIOR_WRONG)
        wins, _ = self._look_up(offers.pairs)
        leads = np.log((wins + _PRIOR_WINS) / (wins.swapaxes(1, 2) + _PRIOR_WINS))
        return np.dstack([np.log(odds), np.log1p(offered[..., :2]), (leads * offers.pair_mask()).sum(axis=-1)])

    def _look_up(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        starts = np.searchsorted(self.keys, keys)
        is_known = np.searchsorted(self.keys, keys, "right") > starts
        right, offered = np.zeros((2, *keys.shape), np.int32)
        right[is_known] = self.right[starts[is_known]]
        offered[is_known] = self.offered[starts[is_known]]
        return right, offered


def held_out_figures(offers: Offers, questions: Questions) -> np.ndarray:
    """`Record.figures` of the training questions themselves. Each is looked up in a record that lacks its passage."""
    folds = np.searchsorted(questions.corpus.boundaries, questions.positions) % _FOLDS
    figures = np.zeros((*offers.mask.shape, 7))
    for fold in np.unique(folds):
        is_held_out = folds == fold
        others = Record.count(offers.take(~is_held_out), questions.answers[~is_held_out])
        figures[is_held_out] = others.figures(offers.take(is_held_out))
    return figures
