"""The index's two hash tables. Each takes an array of keys, and gives their counts, with 0 for one that it lacks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cloze.ngrams.keys import RARE_BYTES, RARE_MOST, RARE_REACH, common_entry, home_slot, rare_entry, top_bits
from cloze.ngrams.mapped import MappedFile

COMMON_ENTRIES, COMMON_ENDS, RARE_SLOTS = "entries.bin", "ends.bin", "rare.bin"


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
        # A row for each home slot. NumPy has no three-byte type, so each slot comes with the first byte of the next.
        shape = (shard_ends[-1] - RARE_REACH, RARE_REACH)
        self._rows: np.ndarray = np.ndarray(shape, "<u4", self._file.bytes, strides=(RARE_BYTES, RARE_BYTES))

    def counts(self, keys: np.ndarray) -> np.ndarray:
        shards = top_bits(keys, self._shard_bits)
        homes = self._shard_starts[shards] + home_slot(keys, self._shard_bits, self._homes[shards])
        self._file.fetch(RARE_BYTES * homes)
        slots = self._rows[homes] & (2 ** (8 * RARE_BYTES) - 1)
        differences = (slots ^ rare_entry(keys)[:, None]).ravel()  # only the count, where the fingerprint matches
        matches = np.flatnonzero((differences > 0) & (differences <= RARE_MOST))
        counts = np.zeros(len(keys), np.int64)
        counts[matches // RARE_REACH] = differences[matches]
        return counts
