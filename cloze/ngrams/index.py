"""Looks up n-gram counts in a memory-mapped index.

N-grams that occur over 15 times are few, and get most of the look-ups. They have a small table that stays in memory.
The others take three bytes each in a large one, where a look-up reads one page.

The count of an n-gram that occurs is exact. One that does not can match another's fingerprint, 1.5 times in 100,000,
and then gets that one's count, which is usually 1.
"""

from pathlib import Path

import numpy as np
import psutil

from cloze import storage
from cloze.errors import ClozeError
from cloze.ngrams.keys import LAYOUT, ORDER, extend, join_key
from cloze.ngrams.tables import CommonTable, RareTable
from cloze.text.corpus import BLANK, BOUNDARY

CONTEXTS = tuple((before, around - before) for around in range(ORDER) for before in range(around + 1))
"""The 15 n-grams that cover an option, as (words before it, words after it)."""

_REACH = ORDER - 1
_OPTIONS_AT_A_TIME = 4096


class NgramIndex:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        about = storage.read_record(folder / "index.json")
        layout = about.get("layout", 1)
        if layout > LAYOUT:
            raise ClozeError(f"{folder} has layout {layout}, and this release reads up to {LAYOUT}. Upgrade cloze.")
        self._shard_bits = about["shard_bits"]
        common_entries = about["ngrams"] if layout == 1 else about["common_ends"][-1]
        self._tables: list[CommonTable | RareTable] = [CommonTable(folder, common_entries, about["bucket_bits"])]
        if layout > 1:
            self._tables.append(RareTable(folder, about["rare_ends"], self._shard_bits))

    def preload(self) -> None:
        """Reads the index into the page cache if it fits. Before many look-ups, that beats reading at random."""
        files = [file for table in self._tables for file in table.files]
        if sum(len(file.bytes) for file in files) < psutil.virtual_memory().total // 2:
            for file in reversed(files):  # the common table last, so that it stays if memory is short after all
                file.preload()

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
        lines, lengths = _lines(windows, positions, options)
        counts = np.zeros((len(lines), len(CONTEXTS)), np.float32)
        for length in np.unique(lengths[lengths > 0]).tolist():
            of_this_length = np.flatnonzero(lengths == length)
            for start in range(0, len(of_this_length), _OPTIONS_AT_A_TIME):
                rows = of_this_length[start : start + _OPTIONS_AT_A_TIME]
                words = np.vstack([lines[rows, : _REACH + length].T, lines[rows, -_REACH:].T])
                counts[rows] = _in_contexts(self._counts_by_order(words, hashes), length)
        return counts.reshape(*options.shape[:3], len(CONTEXTS))

    def _counts_by_order(self, words: np.ndarray, hashes: np.ndarray) -> list[np.ndarray]:
        """For n from 1 to 5, the counts of the n-grams that hold some of the option, (first position, options).

        `words` is (positions, options): four words of context, the option, and four more. An n-gram cannot occur
        unless both of the shorter ones inside it do, which saves over half of the look-ups.
        """
        word_hashes = hashes[words]
        may_occur = words > BLANK
        states = leads = word_hashes
        counts_by_order = []
        for n in range(1, ORDER + 1):
            if n > 1:
                states = extend(states[:-1], word_hashes[n - 1 :])
                leads = states if n == 2 else leads[:-1]
                may_occur = may_occur[:-1] & may_occur[1:]
            wanted = np.zeros_like(may_occur)
            holds_option = slice(ORDER - n, len(words) - _REACH)
            wanted[holds_option] = may_occur[holds_option]
            counts = np.zeros(wanted.shape, np.float32)
            counts[wanted] = self._counts(join_key(leads[wanted], states[wanted], self._shard_bits))
            may_occur[holds_option] = counts[holds_option] > 0
            counts_by_order.append(counts)
        return counts_by_order

    def _counts(self, keys: np.ndarray) -> np.ndarray:
        counts = np.zeros(len(keys), np.int64)
        for table in self._tables:
            missing = np.flatnonzero(counts == 0)
            if len(missing):
                counts[missing] = table.counts(keys[missing])
        return counts


def _lines(windows: np.ndarray, positions: np.ndarray, options: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each option: four words before its blank, the padded option, and four words after. And its length."""
    padded = np.pad(windows, ((0, 0), (_REACH, _REACH)), constant_values=BOUNDARY)
    rows = np.arange(len(windows))[:, None, None]
    contexts = padded[rows, positions[:, :, None] + np.arange(2 * _REACH + 1)]
    contexts = np.repeat(contexts.reshape(-1, 2 * _REACH + 1), options.shape[2], axis=0)
    phrases = options.reshape(len(contexts), options.shape[3])
    lines = np.hstack([contexts[:, :_REACH], phrases, contexts[:, -_REACH:]])
    return lines, (phrases != BOUNDARY).sum(axis=1)


def _in_contexts(counts_by_order: list[np.ndarray], option_length: int) -> np.ndarray:
    """The counts of the CONTEXTS, (options, 15)."""
    columns = []
    for before, after in CONTEXTS:
        first, length = _REACH - before, before + option_length + after
        n = min(length, ORDER)
        columns.append(counts_by_order[n - 1][first : first + length - n + 1].min(axis=0))
    return np.stack(columns, axis=1)
