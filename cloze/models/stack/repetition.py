"""How each option relates to the other words of its passage. Teachers often blank out a word that comes up again."""

from collections.abc import Iterator

import numpy as np

from cloze.text.questions import ABSENT, Questions
from cloze.text.vocabulary import UNKNOWN, rarity

_REACH = 300  # tokens
_BLOCK = 256  # questions
_SCALES = np.array([4, 20, 200])  # tokens
_OFFSETS = np.arange(-_REACH, _REACH + 1)[:, None]
_NEAR = np.exp(-np.abs(_OFFSETS) / _SCALES, dtype=np.float32)
_LEVELS, _SPREAD = (0.2, 0.35, 0.5, 0.65, 0.8), 0.1  # cosines
_COMMON = 300  # a word of this rank has half the weight of a rare one


def rarest_words(questions: Questions, rows: np.ndarray) -> np.ndarray:
    """One word id for each phrase."""
    return np.take_along_axis(questions.phrases, rows[questions.phrases].argmax(axis=1)[:, None], 1)[:, 0]


def repetition(questions: Questions, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each option's rarest word, (questions, options, 8). `rows` gives each word's vector, commonest first.

    The columns count it before the blank, after it, and near it at two scales. Then come its cosine with the most
    similar other word, and its mean cosine with the words around the blank at three scales.
    """
    blocks = []
    for same, cosines, weights in _windows(questions, rows, _units(rows, vectors)):
        counts = same @ np.concatenate([_OFFSETS < 0, _OFFSETS > 0, _NEAR[:, :2]], axis=-1)
        weighed = cosines * weights
        means = weighed @ _NEAR / np.maximum(weights @ _NEAR, 0.1)
        blocks.append(np.dstack([np.log1p(counts), (weighed * (1 - same)).max(-1), means]))
    return np.concatenate(blocks)


def likeness(questions: Questions, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """As `repetition`, (questions, options, 13).

    The columns count the words around the blank at five levels of similarity and two scales. Then come the largest
    and the mean cosine with the blank's other options, and how often the passage's blanks offer the word.
    """
    units, real = _units(rows, vectors), questions.options != ABSENT
    counts = [
        np.dstack([np.exp(-(((cosines - level) / _SPREAD) ** 2)) * weights @ _NEAR[:, 1:] for level in _LEVELS])
        for _, cosines, weights in _windows(questions, rows, units)
    ]
    words = rarest_words(questions, rows)[questions.options]
    others = real[:, None] & ~np.eye(real.shape[1], dtype=bool)
    among = np.einsum("qod,qpd->qop", units[words], units[words]) * others
    passages = np.searchsorted(questions.corpus.boundaries, questions.positions)[:, None]
    _, index, offers = np.unique((passages * len(rows) + words) * real, return_inverse=True, return_counts=True)
    mean = among.sum(-1) / np.maximum(others.sum(-1), 1)
    return np.dstack([np.log1p(np.concatenate(counts)), among.max(-1), mean, np.log(offers[index])])


def _units(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    centred = vectors[rows] - vectors[:_COMMON].mean(axis=0)
    return centred * (rows > UNKNOWN)[:, None] / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)


def _windows(questions: Questions, rows: np.ndarray, units: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """By blocks, (questions, options, window): whether each word is the option, their cosine, and the word's weight."""
    rarest, weights = rarest_words(questions, rows), rarity(rows, _COMMON).astype(np.float32)
    for chosen in (slice(start, start + _BLOCK) for start in range(0, len(questions.options), _BLOCK)):
        words, options = questions.around(chosen, _REACH), rarest[questions.options[chosen]]
        distinct, index = np.unique(words, return_inverse=True)
        table = (units[options.ravel()] @ units[distinct].T).reshape(*options.shape, -1)
        cosines = np.take_along_axis(table, index.reshape(len(words), 1, -1), 2)
        yield (words[:, None] == options[..., None]).astype(np.float32), cosines, weights[words][:, None]
