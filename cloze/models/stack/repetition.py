"""How each option relates to the other words of its passage. Teachers often blank out a word that comes up again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cloze.text.questions import ABSENT, Questions
from cloze.text.vocabulary import UNKNOWN, rarity

_REACH = 300  # tokens
_BLOCK = 256  # questions
_SCALES = np.array([4, 20, 200])  # tokens
_OFFSETS = np.arange(-_REACH, _REACH + 1)[:, None]
_NEARNESS = np.exp(-np.abs(_OFFSETS) / _SCALES, dtype=np.float32)
_COSINE_LEVELS = (0.2, 0.35, 0.5, 0.65, 0.8)
_COSINE_SPREAD = 0.1
_COMMON = 300  # a word of this rank has half the weight of a rare one


class _Surroundings(NamedTuple):
    """For a block of questions, each option against each word around its blank: (questions, options, window)."""

    is_same: np.ndarray
    cosines: np.ndarray
    weights: np.ndarray


def repetition(questions: Questions, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each option's rarest word, (questions, options, 8). `rows` gives each word's vector, commonest first.

    The columns count it before the blank, after it, and near it at two scales. Then come its cosine with the most
    similar other word, and its mean cosine with the words around the blank at three scales.
    """
    regions = np.concatenate([_OFFSETS < 0, _OFFSETS > 0, _NEARNESS[:, :2]], axis=-1)
    blocks = []
    for is_same, cosines, weights in _surroundings(questions, rows, _unit_vectors(rows, vectors)):
        weighted = cosines * weights
        most_similar = (weighted * (1 - is_same)).max(-1)
        means = weighted @ _NEARNESS / np.maximum(weights @ _NEARNESS, 0.1)
        blocks.append(np.dstack([np.log1p(is_same @ regions), most_similar, means]))
    return np.concatenate(blocks)


def likeness(questions: Questions, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """As `repetition`, (questions, options, 13).

    The columns count the words around the blank at five levels of similarity and two scales. Then come the largest
    and the mean cosine with the blank's other options, and how often the passage's blanks offer the word.
    """
    units = _unit_vectors(rows, vectors)
    blocks = []
    for _, cosines, weights in _surroundings(questions, rows, units):
        closeness = [np.exp(-(((cosines - level) / _COSINE_SPREAD) ** 2)) for level in _COSINE_LEVELS]
        blocks.append(np.dstack([to_level * weights @ _NEARNESS[:, 1:] for to_level in closeness]))

    mask = questions.options != ABSENT
    words = questions.rarest_words(rows)[questions.options]
    is_other_option = mask[:, None] & ~np.eye(mask.shape[1], dtype=bool)
    option_cosines = np.einsum("qod,qpd->qop", units[words], units[words]) * is_other_option
    mean_cosines = option_cosines.sum(-1) / np.maximum(is_other_option.sum(-1), 1)

    passages = np.searchsorted(questions.corpus.boundaries, questions.positions)[:, None]
    word_in_passage = (passages * len(rows) + words) * mask
    _, index, offers = np.unique(word_in_passage, return_inverse=True, return_counts=True)
    return np.dstack([np.log1p(np.concatenate(blocks)), option_cosines.max(-1), mean_cosines, np.log(offers[index])])


def _unit_vectors(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    centred = vectors[rows] - vectors[:_COMMON].mean(axis=0)
    return centred * (rows > UNKNOWN)[:, None] / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)


def _surroundings(questions: Questions, rows: np.ndarray, units: np.ndarray) -> Iterator[_Surroundings]:
    rarest = questions.rarest_words(rows)
    weights = rarity(rows, _COMMON).astype(np.float32)
    for start in range(0, len(questions.options), _BLOCK):
        block = slice(start, start + _BLOCK)
        words = questions.around(block, _REACH)
        options = rarest[questions.options[block]]
        distinct, index = np.unique(words, return_inverse=True)
        table = (units[options.ravel()] @ units[distinct].T).reshape(*options.shape, -1)
        cosines = np.take_along_axis(table, index.reshape(len(words), 1, -1), 2)
        is_same = (words[:, None] == options[..., None]).astype(np.float32)
        yield _Surroundings(is_same, cosines, weights[words][:, None])
