"""The index's two hash tables. Each takes an array of keys, and gives their counts, with 0 for one that it lacks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cloze.ngrams.keys import RARE_BYTES, RARE_MOST, RARE_REACH, common_entry, home_slot, rare_entry, top_bits
from cloze.ngrams.mapped import MappedFile

COMMON_ENTRIES, COMMON_ENDS, RARE_SLOTS = "entries.bin", "ends.bin", "rare.bin"
_ROW_BYTES = RARE_BYTES * RARE_REACH + 1


class CommonTable:
    """entries.bin has a uint64, (fingerprint, count), for each n-gram, by bucket; ends.bin, where each bucket ends."""

    def __init__(self, folder: Path, entries: int, bucket_bits: int) -> None:
        self._entries = MappedFile(folder / COMMON_ENTRIES, 8 * entries)
        self._ends = MappedFile(folder / COMMON_ENDS, 8 << bucket_bits)
        self._bucket_bits = bucket_bits
        self.files = [self._entries, self._ends]

    def counts(self, keys: np.ndarray) -> np.ndarray:
        buckets = top_bits(keys, self._bucket_bits)
        self._ends.fetch(8 * buckets)
        ends = self._ends.bytes.view(np.int64)
        starts = np.where(buckets > 0, ends.take(buckets - 1), 0)
        sizes = ends.take(buckets) - starts

        # The entries of all the keys' buckets, one bucket after another.
        self._entries.fetch(8 * starts)
        key_numbers = np.repeat(np.arange(len(keys)), sizes)
        shifts = starts - (sizes.cumsum() - sizes)
        entries = self._entries.bytes.view(np.uint64).take(np.arange(len(key_numbers)) + shifts.take(key_numbers))

        differences = entries ^ common_entry(keys).take(key_numbers)  # only the count, where the fingerprint matches
        matches = np.flatnonzero(differences < 2**32)
        counts = np.zeros(len(keys), np.int64)
        counts[key_numbers[matches]] = differences[matches]
        return counts


class RareTable:
    """rare.bin has three bytes, (fingerprint, count), in each slot. A look-up reads 16 slots in a row: one page."""

    def __init__(self, folder: Path, shard_ends: Sequence[int], shard_bits: int) -> None:
        self._file = MappedFile(folder / RARE_SLOTS, RARE_BYTES * shard_ends[-1])
        self._shard_starts = np.array([0, *shard_ends[:-1]])
        self._homes = np.array(shard_ends) - self._shard_starts - RARE_REACH
        self._shard_bits = shard_bits
        self.files = [self._file]
        # One item for each home slot: the bytes of the slots within its reach, and one more.
        rows = shard_ends[-1] - RARE_REACH
        self._rows: np.ndarray = np.ndarray(rows, f"V{_ROW_BYTES}", self._file.bytes, strides=RARE_BYTES)

    def counts(self, keys: np.ndarray) -> np.ndarray:
        shards = top_bits(keys, self._shard_bits)
        homes = self._shard_starts[shards] + home_slot(keys, self._shard_bits, self._homes[shards])
        self._file.fetch(RARE_BYTES * homes)
        self._file.bytes.take(RARE_BYTES * homes)  # this short loop lets the processor wait for many rows at once

        # NumPy has no three-byte type, so each slot is read with the first byte of the next, which is masked.
        shape, strides = (RARE_REACH, len(keys)), (RARE_BYTES, _ROW_BYTES)
        slots: np.ndarray = np.ndarray(shape, "<u4", self._rows[homes], strides=strides).copy()
        slots &= 2 ** (8 * RARE_BYTES) - 1
        slots ^= rare_entry(keys)  # only the count is left, where the fingerprint matches
        slots *= slots <= RARE_MOST
        return slots.max(axis=0)
