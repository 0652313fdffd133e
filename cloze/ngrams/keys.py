"""The 64-bit key of an n-gram, and where each of the index's two tables keeps it.

A key's top bits choose its shard, and depend on the first two words alone. Each table takes its place from the bits
below those, and stores only the key's lowest bits, as a fingerprint.

The reader calls these functions on uint64 arrays. The writer compiles the same ones with Numba.
"""

from typing import Any

import numpy as np

ORDER = 5
LAYOUT = 2
"""The version of the index's files. Layout 1 has every n-gram in the table of common ones."""

RARE_BYTES = 3
RARE_COUNT_BITS = 4
RARE_MOST = 2**RARE_COUNT_BITS - 1
"""The largest count that the table of rare n-grams holds."""
RARE_REACH = 16
"""A rare n-gram is in one of so many slots, from its home slot on."""

_ODD = np.uint64(0x9E3779B97F4A7C15)
_ALL_BITS = np.uint64(2**64 - 1)
_RARE_BITS = np.uint64(2 ** (8 * RARE_BYTES) - 1)

Bits = Any
"""A uint64, or an array of them."""


def extend(state: Bits, word: Bits) -> Bits:
    """The hash of an n-gram, from that of its first n - 1 words. A word's own hash is that of its unigram."""
    mixed = state ^ (state >> np.uint64(29))
    return (mixed * _ODD + word) * _ODD


def join_key(lead: Bits, state: Bits, shard_bits: int) -> Bits:
    """Joins the hash of an n-gram's first two words with its whole hash."""
    low_bits = _ALL_BITS >> np.uint64(shard_bits)
    return (lead & ~low_bits) | (state & low_bits)


def top_bits(key: Bits, bits: int) -> Bits:
    """The number of a key's shard or bucket. It shifts twice, as a shift by 64 is undefined."""
    return np.int64((key >> np.uint64(1)) >> np.uint64(63 - bits))


def common_entry(key: Bits) -> Bits:
    """A key's fingerprint in the top half of a uint64. The bottom half is for the count."""
    return key << np.uint64(32)


def rare_entry(key: Bits) -> Bits:
    """A key's fingerprint in the top 20 of 24 bits. The bottom four are for the count."""
    return np.uint32((key << np.uint64(RARE_COUNT_BITS)) & _RARE_BITS)


def home_slot(key: Bits, shard_bits: int, homes: Bits) -> Bits:
    """Spreads a shard's keys evenly, and in order, over so many slots."""
    fraction = (key << np.uint64(shard_bits)) >> np.uint64(32)
    return np.int64((fraction * np.uint64(homes)) >> np.uint64(32))
