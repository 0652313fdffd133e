"""Looks up n-gram counts in a memory-mapped index."""

from collections.abc import Sequence
from pathlib import Path

import numba
import numpy as np

from cloze import storage
from cloze.data.corpus import BLANK, BOUNDARY, word_hashes
from cloze.ngrams.keys import ORDER, extend, key, top

CONTEXTS = tuple((before, around - before) for around in range(ORDER) for before in range(around + 1))
"""The 15 n-grams that cover an option, as (words before it, words after it)."""

_Table = tuple[np.ndarray, np.ndarray, int, int]


class NgramIndex:
    """entries.bin holds a uint64 (fingerprint, count) for each n-gram, by bucket; ends.bin, where each bucket ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with storage.reading(folder, storage.REMAKE):
            about = storage.read_record(folder / "index.json")
            entries = np.memmap(folder / "entries.bin", np.uint64, "r", shape=(about["ngrams"],))
            ends = np.memmap(folder / "ends.bin", np.int64, "r", shape=(1 << about["bucket_bits"],))
        self._table = (np.asarray(entries), np.asarray(ends), about["shard_bits"], about["bucket_bits"])

    def count(self, words: Sequence[str]) -> int:
        """How often these tokens occur in a row. Past five tokens: the least count of their 5-grams."""
        return int(_count(self._table, word_hashes(words), 0, len(words)))

    def around(self, windows: np.ndarray, positions: np.ndarray, options: np.ndarray, hashes: np.ndarray) -> np.ndarray:
        """The count of each option in each of the CONTEXTS. One that crosses another blank or the text's end is 0.

        Args:
            windows: word ids, (batch, window).
            positions: where the blanks are, (batch, blanks).
            options: word ids, (batch, blanks, options, words), padded with BOUNDARY.
            hashes: the hash of each word id.

        Returns:
            float32, (batch, blanks, options, 15).
        """
        return _around(self._table, windows, positions, options, hashes)


@numba.njit(inline="always")
def _count(table: _Table, line: np.ndarray, start: int, end: int) -> int:
    entries, ends, shard_bits, bucket_bits = table
    least = 2**32
    for first in range(start, max(start + 1, end - ORDER + 1)):
        lead = state = line[first]
        for at in range(first + 1, min(end, first + ORDER)):
            state = extend(state, line[at])
            if at == first + 1:
                lead = state
        wanted = key(lead, state, shard_bits)
        bucket, count = top(wanted, bucket_bits), 0
        for at in range(ends[bucket - 1] if bucket else 0, ends[bucket]):
            difference = entries[at] ^ (wanted << np.uint64(32))
            count += np.int64(difference) if difference < np.uint64(2**32) else 0
        least = min(least, count)
    return least


@numba.njit(cache=True, nogil=True)
def _around(
    table: _Table, windows: np.ndarray, positions: np.ndarray, options: np.ndarray, hashes: np.ndarray
) -> np.ndarray:
    counts = np.zeros((*options.shape[:3], len(CONTEXTS)), np.float32)
    reach = ORDER - 1
    line = np.zeros(options.shape[3] + 2 * reach, np.uint64)
    for row, blank in np.ndindex(positions.shape):
        window, position = windows[row], positions[row, blank]
        left = right = 0
        while left < min(reach, position) and window[position - left - 1] > BLANK:
            left += 1
            line[reach - left] = hashes[window[position - left]]
        while right < min(reach, len(window) - position - 1) and window[position + right + 1] > BLANK:
            right += 1
        for option in range(options.shape[2]):
            end = reach
            for word in options[row, blank, option]:
                if word != BOUNDARY:
                    line[end] = hashes[word]
                    end += 1
            if end == reach:
                continue
            for step in range(right):
                line[end + step] = hashes[window[position + step + 1]]
            found = counts[row, blank, option]
            for context, (before, after) in enumerate(CONTEXTS):
                # An n-gram cannot occur unless both of the shorter ones inside it do, which saves half the look-ups.
                shorter = context - before - after
                absent = (before > 0 and not found[shorter - 1]) or (after > 0 and not found[shorter])
                if before <= left and after <= right and not absent:
                    found[context] = _count(table, line, reach - before, end + after)
    return counts
