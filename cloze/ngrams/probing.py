"""Writes a back-off model in KenLM's "probing" binary format, version 5, which kenlm opens without parsing.

kenlm's Python package cannot write it. The file is a header, then a hash table from words to their numbers, the
unigrams' weights by number, and a hash table of weights for each longer order.
"""

import struct
from pathlib import Path

import numba
import numpy as np

from cloze.ngrams.kneser_ney import BackoffModel

_MAGIC = b"mmap lm http://kheafield.com/code format version 5\n"
_SANITY = struct.pack("=56s3f3IQ", _MAGIC, 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
_SPARE = np.float32(1.5)  # buckets for each entry


def write_probing(model: BackoffModel, path: Path) -> None:
    unigrams, *longer = model.orders
    known = model.tokens[unigrams.places]
    numbers = np.zeros(len(model.words), np.uint32)
    numbers[known] = 1 + np.arange(len(known))  # 0 is <unk>
    with path.open("wb") as file:
        file.write(_SANITY + struct.pack("=B3xfi?3xI", len(model.orders), _SPARE, 0, False, 0))
        file.write(struct.pack(f"={len(model.orders)}Q4x2I", *model.sizes, 0, model.sizes[0]))
        keys = np.array([_murmur(model.words[word].encode()) for word in known.tolist()], np.uint64)
        file.write(_table(keys, numbers[known, None], model.sizes[0]).data)
        file.write(_marked(np.vstack([[model.unknown, 0], unigrams.weights, [0, 0]])).data)
        for n, grams in enumerate(longer, 2):
            keys = numbers[model.tokens[grams.places + n - 1]].astype(np.uint64)
            for offset in reversed(range(n - 1)):
                word = numbers[model.tokens[grams.places + offset]].astype(np.uint64) + np.uint64(1)
                keys = (keys * np.uint64(8978948897894561157)) ^ (word * np.uint64(17894857484156487943))
            weights = _marked(grams.weights) if n < len(model.orders) else grams.weights
            file.write(_table(keys, weights.view(np.uint32), len(keys)).data)


def _marked(weights: np.ndarray) -> np.ndarray:
    """Signs that send kenlm on to look for longer n-grams: a positive log-probability, and no back-off of -0."""
    return np.column_stack([np.abs(weights[:, 0]), weights[:, 1] + 0.0]).astype(np.float32)


def _table(keys: np.ndarray, values: np.ndarray, entries: int) -> np.ndarray:
    size = max(entries + 1, int(_SPARE * np.float32(entries)))
    rows = np.hstack([keys.view(np.uint32).reshape(-1, 2), values])
    table = np.zeros((size, rows.shape[1]), np.uint32)
    table[_buckets(keys, size)] = rows
    return table


@numba.njit(cache=True)
def _buckets(keys: np.ndarray, size: int) -> np.ndarray:
    """Linear probing."""
    taken = np.zeros(size, np.bool_)
    buckets = (keys % np.uint64(size)).astype(np.int64)
    for number in range(len(keys)):
        while taken[buckets[number]]:
            buckets[number] = (buckets[number] + 1) % size
        taken[buckets[number]] = True
    return buckets


def _murmur(word: bytes) -> int:
    """MurmurHash64A with seed 0."""
    odd, modulus = 0xC6A4A7935BD1E995, 2**64
    state = len(word) * odd % modulus
    for start in range(0, len(word), 8):
        block = int.from_bytes(word[start : start + 8], "little")
        if start + 8 <= len(word):
            block = block * odd % modulus
            block = (block ^ block >> 47) * odd
        state = (state ^ block) * odd % modulus
    state = (state ^ state >> 47) * odd % modulus
    return state ^ state >> 47
