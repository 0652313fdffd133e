"""How each option relates to the other words of its passage. Teachers often blank out a word that comes up again."""

import numpy as np

from cloze.pipeline.questions import Questions
from cloze.pipeline.vocabulary import UNKNOWN, rarity

_REACH = 300  # tokens
_BLOCK = 256  # questions
_SCALES = np.array([4, 20, 200])  # tokens
_COMMON = 300  # a word of this rank has half the weight of a rare one


def rarest_words(questions: Questions, rows: np.ndarray) -> np.ndarray:
    """One word id for each phrase."""
    return np.take_along_axis(questions.phrases, rows[questions.phrases].argmax(axis=1)[:, None], 1)[:, 0]


def repetition(questions: Questions, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each option's rarest word, (questions, options, 8). `rows` gives each word's vector, commonest first.

    The columns count it before the blank, after it, and near it at two scales. Then come its cosine with the most
    similar other word, and its mean cosine with the words around the blank at three scales.
    """
    units = vectors[rows] - vectors[:_COMMON].mean(axis=0)
    units *= (rows > UNKNOWN)[:, None] / (np.linalg.norm(units, axis=1, keepdims=True) + 1e-9)
    weights = rarity(rows, _COMMON).astype(np.float32)
    rarest = rarest_words(questions, rows)
    offsets, blocks = np.arange(-_REACH, _REACH + 1)[:, None], []
    near = np.exp(-np.abs(offsets) / _SCALES, dtype=np.float32)
    for chosen in (slice(start, start + _BLOCK) for start in range(0, len(questions.options), _BLOCK)):
        words, options = questions.around(chosen, _REACH), rarest[questions.options[chosen]]
        same = (words[:, None] == options[..., None]).astype(np.float32)
        distinct, index = np.unique(words, return_inverse=True)
        table = (units[options.ravel()] @ units[distinct].T).reshape(*options.shape, -1)
        cosines = np.take_along_axis(table, index.reshape(len(words), 1, -1), 2) * weights[words][:, None]
        counts = same @ np.concatenate([offsets < 0, offsets > 0, near[..., :2]], axis=-1)
        means = cosines @ near / np.maximum(weights[words][:, None] @ near, 0.1)
        blocks.append(np.concatenate([np.log1p(counts), (cosines * (1 - same)).max(-1, keepdims=True), means], -1))
    return np.concatenate(blocks)
