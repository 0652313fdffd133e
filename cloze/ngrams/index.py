"""Looks up n-gram counts in a memory-mapped index."""

import mmap
import os
from pathlib import Path

import numba
import numpy as np

from cloze import storage
from cloze.ngrams.keys import ORDER, extend, key, top
from cloze.text.corpus import BLANK, BOUNDARY

CONTEXTS = tuple((before, around - before) for around in range(ORDER) for before in range(around + 1))
"""The 15 n-grams that cover an option, as (words before it, words after it)."""

_Table = tuple[np.ndarray, np.ndarray, int, int]


class NgramIndex:
    """entries.bin holds a uint64 (fingerprint, count) for each n-gram, by bucket; ends.bin, where each bucket ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with storage.reading(folder):
            about = storage.read_record(folder / "index.json")
            entries = np.memmap(folder / "entries.bin", np.uint64, "r", shape=(about["ngrams"],))
            ends = np.memmap(folder / "ends.bin", np.int64, "r", shape=(1 << about["bucket_bits"],))
        self._table = (np.asarray(entries), np.asarray(ends), about["shard_bits"], about["bucket_bits"])

    def preload(self) -> None:
        """Reads the index into the page cache if it fits. Before many look-ups, that beats random page faults."""
        if self._table[0].nbytes < os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE // 2:
            for array in self._table[:2]:
                array[:: mmap.PAGESIZE // array.itemsize].max()

    def around(self, windows: np.ndarray, positions: np.ndarray, options: np.ndarray, hashes: np.ndarray) -> np.ndarray:
        """The count of each option in each of the CONTEXTS. One that crosses another blank or the text's end is 0.

        Past five tokens, the count is the least of its 5-grams' counts.

        Args:
            windows: word ids, (batch, window).
            positions: where the blanks are, (batch, blanks).
            options: word ids, (batch, blanks, options, words), padded with BOUNDARY.
            hashes: the hash of each word id.

        Returns:
            float32, (batch, blanks, options, 15).
        """
        counts = _around(self._table, *_lines(windows, positions, options, hashes))
        return counts.reshape(*options.shape[:3], len(CONTEXTS))


@numba.njit(inline="always")
def _add_keys(line: np.ndarray, start: int, end: int, shard_bits: int, keys: np.ndarray, size: int) -> int:
    """Appends the key of line[start:end], or of each of its 5-grams if it is longer, and returns the new size."""
    for first in range(start, max(start + 1, end - ORDER + 1)):
        lead = state = line[first]
        for at in range(first + 1, min(end, first + ORDER)):
            state = extend(state, line[at])
            if at == first + 1:
                lead = state
        keys[size] = key(lead, state, shard_bits)
        size += 1
    return size


@numba.njit(cache=True, nogil=True)
def _look_up(table: _Table, keys: np.ndarray) -> np.ndarray:
    """Nearly every read misses the cache. Short loops with no branches let the processor wait for many at once."""
    entries, ends, _, bucket_bits = table
    starts, stops, counts = np.empty((3, len(keys)), np.int64)
    for number, wanted in enumerate(keys):
        bucket = top(wanted, bucket_bits)
        starts[number], stops[number] = ends[max(bucket - 1, 0)] * (bucket > 0), ends[bucket]
    for block in range(0, len(keys), 256):
        numbers = range(block, min(block + 256, len(keys)))
        for number in numbers:  # only to fetch the buckets
            counts[number] = entries[min(starts[number], len(entries) - 1)] ^ entries[max(stops[number] - 1, 0)]
        for number in numbers:
            counts[number] = 0
            for entry in entries[starts[number] : stops[number]]:
                difference = entry ^ (keys[number] << np.uint64(32))
                counts[number] += np.int64(difference) if difference < np.uint64(2**32) else 0
    return counts


@numba.njit(cache=True, nogil=True)
def _lines(windows: np.ndarray, positions: np.ndarray, options: np.ndarray, hashes: np.ndarray) -> tuple:
    """For each option: the hashes of it and the known words around it; and where those begin, it ends and they end."""
    reach, size = ORDER - 1, options.size // options.shape[3]
    lines, edges = np.zeros((size, options.shape[3] + 2 * reach), np.uint64), np.zeros((size, 3), np.int64)
    for number, (row, blank, option) in enumerate(np.ndindex(options.shape[:3])):
        position, start, end = positions[row, blank], reach, reach
        while start > max(0, reach - position) and windows[row, position - reach + start - 1] > BLANK:
            start -= 1
            lines[number, start] = hashes[windows[row, position - reach + start]]
        while end - reach < options.shape[3] and options[row, blank, option, end - reach] != BOUNDARY:
            lines[number, end] = hashes[options[row, blank, option, end - reach]]
            end += 1
        stop = end
        while (
            stop - end < min(reach, windows.shape[1] - position - 1) and windows[row, position + stop - end + 1] > BLANK
        ):
            lines[number, stop] = hashes[windows[row, position + stop - end + 1]]
            stop += 1
        edges[number] = start, end, stop
    return lines, edges


@numba.njit(cache=True, nogil=True)
def _around(table: _Table, lines: np.ndarray, edges: np.ndarray) -> np.ndarray:
    reach = ORDER - 1
    counts = np.zeros((len(lines), len(CONTEXTS)), np.float32)
    keys, bounds = np.empty(lines.size, np.uint64), np.zeros(len(lines) + 1, np.int64)
    for context, (before, after) in enumerate(CONTEXTS):
        shorter = context - before - after
        for number in range(len(lines)):
            start, end, stop = edges[number, 0], edges[number, 1], edges[number, 2]
            size = bounds[number]
            # An n-gram cannot occur unless both of the shorter ones inside it do, which saves half the look-ups.
            absent = (before > 0 and not counts[number, shorter - 1]) or (after > 0 and not counts[number, shorter])
            if end > reach and start <= reach - before and end + after <= stop and not absent:
                size = _add_keys(lines[number], reach - before, end + after, table[2], keys, size)
            bounds[number + 1] = size
        found = _look_up(table, keys[: bounds[-1]])
        for number in range(len(lines)):
            for at in range(bounds[number], bounds[number + 1]):
                counts[number, context] = found[at] if at == bounds[number] else min(counts[number, context], found[at])
    return counts
