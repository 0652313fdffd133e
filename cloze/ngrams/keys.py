"""The 64-bit key of an n-gram, as the index's writer and its reader both compute it.

From the top: bits that choose the shard, and depend on the first two words alone; more bits that choose the bucket;
and at the bottom a 32-bit fingerprint, which is all that is stored of the key.
"""

import numba
import numpy as np

ORDER = 5
_ODD = np.uint64(0x9E3779B97F4A7C15)
_ALL = np.uint64(2**64 - 1)


@numba.njit(inline="always")
def extend(state: np.uint64, word: np.uint64) -> np.uint64:
    """The hash of an n-gram, from that of its first n - 1 words. A word's own hash is that of its unigram."""
    return ((state ^ (state >> np.uint64(29))) * _ODD + word) * _ODD


@numba.njit(inline="always")
def key(lead: np.uint64, state: np.uint64, shard_bits: int) -> np.uint64:
    """Joins the hash of an n-gram's first two words with its whole hash."""
    low = _ALL >> np.uint64(shard_bits)
    return (lead & ~low) | (state & low)


@numba.njit(inline="always")
def top(value: np.uint64, bits: int) -> int:
    return int(np.int64((value >> np.uint64(1)) >> np.uint64(63 - bits)))
