"""Counts the 1- to 5-grams of a corpus into an index, one shard of the key space at a time.

Each shard takes one quick pass over the memory-mapped tokens and one sort, and is appended to the index's files.
Memory is set by the shard, not the corpus, and an interrupted build goes on from its last whole shard.
"""

import math
import os
from pathlib import Path
from typing import Any

import numba
import numpy as np

from cloze import progress, storage
from cloze.ngrams import keys as key_functions
from cloze.ngrams.keys import LAYOUT, ORDER, RARE_BYTES, RARE_MOST, RARE_REACH
from cloze.ngrams.tables import COMMON_ENDS, COMMON_ENTRIES, RARE_SLOTS
from cloze.text.corpus import BOUNDARY, Corpus

SHARD_KEYS = 1 << 28
"""N-grams in a shard, at most and on average. Each takes 8 bytes."""

_TOKENS_PER_BUCKET = 200
_RARE_LOAD = 0.95  # at which about 1% of the rare n-grams find no slot, and join the common ones

_inline = numba.njit(inline="always")
_extend = _inline(key_functions.extend)
_join_key = _inline(key_functions.join_key)
_top_bits = _inline(key_functions.top_bits)
_common_entry = _inline(key_functions.common_entry)
_rare_entry = _inline(key_functions.rare_entry)
_home_slot = _inline(key_functions.home_slot)


def build_index(corpus: Corpus, folder: Path, shard_keys: int = SHARD_KEYS) -> None:
    """Writes the files that `NgramIndex` opens. index.json lists the shards that are done."""
    tokens, hashes = corpus.tokens, corpus.hashes
    shard_bits = max(0, math.ceil(math.log2(len(tokens) * (ORDER - 1) / shard_keys)))
    bucket_bits = max(shard_bits, math.ceil(math.log2(len(tokens) / _TOKENS_PER_BUCKET)))
    buckets_per_shard = 1 << (bucket_bits - shard_bits)
    word_counts, shard_sizes = _survey(tokens, hashes, shard_bits)

    about: dict[str, Any] = {"layout": LAYOUT, "shard_bits": shard_bits, "bucket_bits": bucket_bits}
    about |= {"tokens": int(word_counts.sum()), "ngrams": 0, "common_ends": [], "rare_ends": []}
    if (folder / "index.json").exists():
        about = storage.read_record(folder / "index.json")

    buffer = np.empty(shard_sizes.max(), np.uint64)
    for shard in progress.bar("Counting n-grams", range(len(about["rare_ends"]), len(shard_sizes)), unit="shard"):
        words = np.flatnonzero((word_counts > 0) & (key_functions.top_bits(hashes, shard_bits) == shard))
        words = words[np.argsort(hashes[words])]
        buffer[: len(words)] = hashes[words]
        key_count = len(words) + _collect(tokens, hashes, shard, shard_bits, buffer[len(words) :])
        keys = buffer[:key_count]
        keys.sort()
        bucket_sizes = np.zeros(buckets_per_shard, np.int64)
        rare_slots, ngrams = _fill_tables(
            keys, hashes[words], word_counts[words], shard_bits, bucket_bits, bucket_sizes
        )

        common_start = about["common_ends"][-1] if shard else 0
        rare_start = about["rare_ends"][-1] if shard else 0
        bucket_ends = common_start + bucket_sizes.cumsum()
        _write_from(folder / COMMON_ENTRIES, 8 * common_start, keys[: bucket_sizes.sum()])
        _write_from(folder / COMMON_ENDS, 8 * buckets_per_shard * shard, bucket_ends)
        _write_from(folder / RARE_SLOTS, RARE_BYTES * rare_start, rare_slots)
        about["common_ends"].append(int(bucket_ends[-1]))
        about["rare_ends"].append(rare_start + len(rare_slots))
        about["ngrams"] += ngrams
        storage.write_record(folder / "index.json", about)
        del rare_slots  # before the next shard's are made


def _write_from(path: Path, offset: int, array: np.ndarray) -> None:
    """Replaces whatever an interrupted build has left from `offset` on."""
    with path.open("ab") as file:
        file.truncate(offset)
        file.write(array.data)
        file.flush()
        os.fsync(file.fileno())  # index.json is about to say that the shard is done


@numba.njit(cache=True, nogil=True)
def _survey(tokens: np.ndarray, hashes: np.ndarray, shard_bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each word's count, and how many keys each shard has at most."""
    word_counts = np.zeros(len(hashes), np.int64)
    shard_sizes = np.zeros(1 << shard_bits, np.int64)
    for place in range(len(tokens) - 1):
        word_counts[tokens[place]] += 1
        lead = _extend(hashes[tokens[place]], hashes[tokens[place + 1]])
        shard_sizes[_top_bits(lead, shard_bits)] += ORDER - 1
    word_counts[BOUNDARY] = 0
    for word_hash in hashes:
        shard_sizes[_top_bits(word_hash, shard_bits)] += 1
    return word_counts, shard_sizes


@numba.njit(cache=True, nogil=True)
def _collect(tokens: np.ndarray, hashes: np.ndarray, shard: int, shard_bits: int, keys: np.ndarray) -> int:
    """Puts the key of each of the shard's 2- to 5-grams in `keys`, as often as it occurs. Returns how many."""
    size = 0
    for first in range(len(tokens) - 1):
        lead = _extend(hashes[tokens[first]], hashes[tokens[first + 1]])
        if _top_bits(lead, shard_bits) != shard or tokens[first] == BOUNDARY:
            continue
        state = hashes[tokens[first]]
        for last in range(first + 1, first + ORDER):
            if tokens[last] == BOUNDARY:
                break
            state = _extend(state, hashes[tokens[last]])
            keys[size] = _join_key(lead, state, shard_bits)
            size += 1
    return size


@numba.njit(cache=True, nogil=True)
def _fill_tables(
    keys: np.ndarray,
    word_keys: np.ndarray,
    word_counts: np.ndarray,
    shard_bits: int,
    bucket_bits: int,
    bucket_sizes: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Counts each run of equal keys into one of the tables. A word's key is there once, and its count is given.

    The common entries overwrite the start of `keys`, and are counted in `bucket_sizes`.
    Returns the rare slots, (slots, 3), and the number of distinct n-grams.
    """
    ngrams, rare_ngrams = _count_runs(keys)
    homes = int(rare_ngrams / _RARE_LOAD) + 1
    slots = np.zeros((homes + RARE_REACH, RARE_BYTES), np.uint8)
    recent_entries = np.zeros(RARE_REACH, np.uint32)
    start = common_size = next_word = free_slot = 0
    while start < len(keys):
        key = keys[start]
        end = _end_of_run(keys, start)
        count = end - start
        start = end
        if next_word < len(word_keys) and word_keys[next_word] == key:
            count = word_counts[next_word]
            next_word += 1

        home = _home_slot(key, shard_bits, homes)
        slot = max(home, free_slot)
        entry = _rare_entry(key)
        if count <= RARE_MOST and slot < home + RARE_REACH and not _has_fingerprint(recent_entries, entry):
            recent_entries[slot % RARE_REACH] = entry
            for byte in range(RARE_BYTES):
                slots[slot, byte] = (entry + count) >> (8 * byte)
            free_slot = slot + 1
        else:
            keys[common_size] = _common_entry(key) | np.uint64(min(count, 2**32 - 1))
            common_size += 1
            bucket_sizes[_top_bits(key, bucket_bits) % len(bucket_sizes)] += 1
    return slots, ngrams


@_inline
def _end_of_run(keys: np.ndarray, start: int) -> int:
    end = start + 1
    while end < len(keys) and keys[end] == keys[start]:
        end += 1
    return end


@_inline
def _count_runs(keys: np.ndarray) -> tuple[int, int]:
    """How many runs of equal keys there are, and how many of those are short enough for the rare table."""
    start = runs = short_runs = 0
    while start < len(keys):
        end = _end_of_run(keys, start)
        runs += 1
        short_runs += end - start <= RARE_MOST
        start = end
    return runs, short_runs


@_inline
def _has_fingerprint(recent_entries: np.ndarray, entry: int) -> bool:
    """Two n-grams with one fingerprint must not lie within a look-up's reach, or one would get the other's count."""
    matches = 0
    for place in range(RARE_REACH):
        matches += recent_entries[place] == entry
    return matches > 0
