"""Counts the 1- to 5-grams of a corpus into an index, one shard of the key space at a time.

Each shard takes one quick pass over the memory-mapped tokens and one sort, and is appended to the index's two files.
Memory is set by the shard, not the corpus, and an interrupted build goes on from its last whole shard.
"""

import math
import os
from pathlib import Path

import numba
import numpy as np

from cloze import progress, storage
from cloze.ngrams.keys import ORDER, extend, key, top
from cloze.text.corpus import BOUNDARY, Corpus

SHARD_KEYS = 1 << 28
"""N-grams in a shard, at most and on average. Each takes 8 bytes."""

_TOKENS_PER_BUCKET = 8


def build_index(corpus: Corpus, folder: Path, shard_keys: int = SHARD_KEYS) -> None:
    tokens, hashes = corpus.tokens, corpus.hashes
    shard_bits = max(0, math.ceil(math.log2(len(tokens) * (ORDER - 1) / shard_keys)))
    bucket_bits = max(shard_bits, math.ceil(math.log2(len(tokens) / _TOKENS_PER_BUCKET)))
    buckets = 1 << (bucket_bits - shard_bits)
    unigrams, sizes = _survey(tokens, hashes, shard_bits)
    with (folder / "entries.bin").open("ab") as entries, (folder / "ends.bin").open("ab") as ends:
        done = ends.tell() // (8 * buckets)
        written = int(np.fromfile(ends.name, np.int64, 1, offset=8 * (done * buckets - 1))[0]) if done else 0
        ends.truncate(8 * done * buckets)
        entries.truncate(8 * written)
        buffer = np.empty(sizes.max(), np.uint64)
        for shard in progress.bar("Counting n-grams", range(done, len(sizes)), unit="shard"):
            keys = buffer[: _collect(tokens, hashes, unigrams, shard, shard_bits, buffer)]
            keys.sort()
            own = np.flatnonzero((unigrams > 0) & (hashes >> np.uint64(1) >> np.uint64(63 - shard_bits) == shard))
            own = own[np.argsort(hashes[own])]
            bucket_sizes = _count(keys, hashes[own], unigrams[own], bucket_bits, buckets)
            for file, block in ((entries, keys[: bucket_sizes.sum()]), (ends, written + bucket_sizes.cumsum())):
                file.write(block.data)
                file.flush()
                os.fsync(file.fileno())  # ends.bin marks a shard as done, so its entries must be on disk first
            written += int(bucket_sizes.sum())
    about = {"shard_bits": shard_bits, "bucket_bits": bucket_bits, "ngrams": written, "tokens": int(unigrams.sum())}
    storage.write_record(folder / "index.json", about)


@numba.njit(cache=True, nogil=True)
def _survey(tokens: np.ndarray, hashes: np.ndarray, shard_bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each word's count, and how many keys each shard has at most."""
    unigrams, sizes = np.zeros(len(hashes), np.int64), np.zeros(1 << shard_bits, np.int64)
    for at in range(len(tokens) - 1):
        unigrams[tokens[at]] += 1
        sizes[top(extend(hashes[tokens[at]], hashes[tokens[at + 1]]), shard_bits)] += ORDER - 1
    unigrams[BOUNDARY] = 0
    for word_hash in hashes:
        sizes[top(word_hash, shard_bits)] += 1
    return unigrams, sizes


@numba.njit(cache=True, nogil=True)
def _collect(
    tokens: np.ndarray, hashes: np.ndarray, unigrams: np.ndarray, shard: int, shard_bits: int, keys: np.ndarray
) -> int:
    """Fills `keys` with the shard's: each word once, and each longer n-gram as often as it occurs."""
    size = 0
    for word in range(len(hashes)):
        if unigrams[word] and top(hashes[word], shard_bits) == shard:
            keys[size] = hashes[word]
            size += 1
    for at in range(len(tokens) - 1):
        lead = extend(hashes[tokens[at]], hashes[tokens[at + 1]])
        if top(lead, shard_bits) == shard and tokens[at] != BOUNDARY:
            state = hashes[tokens[at]]
            for ahead in range(at + 1, at + ORDER):
                if tokens[ahead] == BOUNDARY:
                    break
                state = extend(state, hashes[tokens[ahead]])
                keys[size] = key(lead, state, shard_bits)
                size += 1
    return size


@numba.njit(cache=True, nogil=True)
def _count(keys: np.ndarray, words: np.ndarray, word_counts: np.ndarray, bucket_bits: int, buckets: int) -> np.ndarray:
    """Overwrites the sorted keys with one entry for each run of equal ones, and returns the size of each bucket."""
    bucket_sizes = np.zeros(buckets, np.int64)
    start = size = word = 0
    while start < len(keys):
        current, end = keys[start], start + 1
        while end < len(keys) and keys[end] == current:
            end += 1
        count = end - start
        if word < len(words) and words[word] == current:
            count = word_counts[word]
            word += 1
        bucket_sizes[top(current, bucket_bits) % buckets] += 1
        keys[size] = (current << np.uint64(32)) | np.uint64(min(count, 2**32 - 1))
        start, size = end, size + 1
    return bucket_sizes
