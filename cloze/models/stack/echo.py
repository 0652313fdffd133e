"""Whether the passage uses an option elsewhere, in any form, and beside the words that stand beside the blank."""

import numpy as np

from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import Questions

_REACH = 300  # tokens
_BLOCK = 1024  # questions
_OFFSETS = np.arange(-_REACH, _REACH + 1)
_NEVER = 400  # the distance to a word that does not come again


def echo(questions: Questions, option_words: np.ndarray, stems: np.ndarray) -> np.ndarray:
    """(questions, options, 9), for each option's word id and each word id's stem.

    The first five columns count the stem's uses that share the blank's neighbours: one word before it, two before, one
    after, two after, and one on each side. Then come its uses before the blank and after it, the distance to the
    nearest, and how far through the passage the blank is.
    """
    blocks = []
    for start in range(0, len(option_words), _BLOCK):
        block = slice(start, start + _BLOCK)
        words = questions.around(block, _REACH)
        option_stems = stems[option_words[block]]
        is_use = (stems[words][:, None] == option_stems[..., None]) & (words > BLANK)[:, None]
        counts = is_use.astype(np.float32) @ _places(words)
        distances = np.where(is_use, np.abs(_OFFSETS), _NEVER).min(axis=-1)
        is_text = words != BOUNDARY
        progress = is_text[:, :_REACH].sum(axis=1) / is_text.sum(axis=1)
        progress = np.broadcast_to(progress[:, None], distances.shape)
        blocks.append(np.dstack([np.log1p(counts), np.log1p(distances), progress]))
    return np.concatenate(blocks)


def _places(words: np.ndarray) -> np.ndarray:
    """Which places of each window count for each column, (questions, window, 7)."""

    def shares_neighbour(offset: int) -> np.ndarray:
        neighbour = words[:, [_REACH + offset]]
        return (np.roll(words, -offset, axis=1) == neighbour) & (neighbour > BLANK)

    before, after = shares_neighbour(-1), shares_neighbour(1)
    two_before = before & shares_neighbour(-2)
    two_after = after & shares_neighbour(2)
    places = np.broadcast_arrays(before, two_before, after, two_after, before & after, _OFFSETS < 0, _OFFSETS > 0)
    return np.stack(places, axis=-1, dtype=np.float32)
