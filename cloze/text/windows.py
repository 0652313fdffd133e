"""Cuts the windows of text that the network reads."""

import dataclasses
import functools

import numba
import numpy as np

from cloze.text.corpus import BLANK, BOUNDARY, Corpus
from cloze.text.questions import ABSENT

_MARGIN = 4  # tokens between a further blank and the window's edge, so that all of its 5-grams can be counted
_TRIES = 3  # draws for each further blank of a window


@dataclasses.dataclass(frozen=True)
class Sites:
    """The places in a corpus where a blank is, or may be put, in order. `lengths` is how many tokens each hides."""

    corpus: Corpus
    places: np.ndarray
    lengths: np.ndarray
    weights: np.ndarray

    @classmethod
    def of_blanks(cls, corpus: Corpus, places: np.ndarray) -> "Sites":
        return cls(corpus, places, np.ones(len(places), np.int32), np.ones(len(places)))

    @functools.cached_property
    def _cumulative(self) -> np.ndarray:
        return np.append(0, self.weights.cumsum(dtype=np.float64))

    def draw(self, rows: int, blanks: int, window: int, rng: np.random.Generator) -> np.ndarray:
        """Site numbers, (rows, blanks), padded with ABSENT. The first of a row is drawn in proportion to its weight.

        The others are drawn likewise from those in its window, and neither touch each other nor the window's edge.
        """
        cumulative = self._cumulative
        anchors = np.searchsorted(cumulative, rng.random(rows) * cumulative[-1], "right") - 1
        starts, ends = self._extents(anchors, window)
        first = np.searchsorted(self.places, starts + _MARGIN)
        last = np.searchsorted(self.places, ends - _MARGIN)
        tickets = rng.random((rows, _TRIES * (blanks - 1)))
        return _add_neighbours(self.places, self.lengths, cumulative, anchors, first, last, ends, tickets, blanks)

    def cut(self, chosen: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
        """Windows centred on the first site of each row, with every chosen site blanked.

        Returns:
            Word ids, (rows, window), padded on the right where the document ends; and the blanks' positions in them.
        """
        starts, ends = self._extents(chosen[:, 0], window)
        return _cut(self.corpus.tokens, self.places, self.lengths, chosen, starts, ends, window)

    def _extents(self, anchors: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
        places = self.places[anchors]
        boundaries = self.corpus.boundaries
        after = np.searchsorted(boundaries, places)
        starts = np.maximum(places - window // 2, boundaries[after - 1] + 1)
        ends = np.minimum(places + self.lengths[anchors] + (window - 1) // 2, boundaries[after])
        return starts, ends


@numba.njit(cache=True, nogil=True)
def _add_neighbours(
    places: np.ndarray,
    lengths: np.ndarray,
    cumulative: np.ndarray,
    anchors: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    ends: np.ndarray,
    tickets: np.ndarray,
    blanks: int,
) -> np.ndarray:
    chosen = np.full((len(anchors), blanks), ABSENT, np.int64)
    for row in range(len(anchors)):
        chosen[row, 0] = anchors[row]
        filled = 1
        totals = cumulative[first[row] : last[row] + 1]
        for ticket in tickets[row]:
            if filled == blanks or len(totals) < 2:
                break
            total = totals[0] + ticket * (totals[-1] - totals[0])
            site = first[row] + np.searchsorted(totals[:-1], total, "right") - 1
            free = places[site] + lengths[site] <= ends[row]
            for other in chosen[row, :filled]:
                free &= places[site] > places[other] + lengths[other] or places[other] > places[site] + lengths[site]
            if free:
                chosen[row, filled] = site
                filled += 1
    return chosen


@numba.njit(cache=True, nogil=True)
def _cut(
    tokens: np.ndarray,
    places: np.ndarray,
    lengths: np.ndarray,
    chosen: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    window: int,
) -> tuple[np.ndarray, np.ndarray]:
    words = np.full((len(chosen), window), BOUNDARY, np.int32)
    positions = np.zeros(chosen.shape, np.int32)
    for row in range(len(chosen)):
        slots = np.full(ends[row] - starts[row], ABSENT)
        for slot, site in enumerate(chosen[row]):
            if site != ABSENT:
                slots[places[site] - starts[row]] = slot
        read = written = 0
        while read < len(slots):
            slot = slots[read]
            if slot == ABSENT:
                words[row, written] = tokens[starts[row] + read]
                read += 1
            else:
                words[row, written] = BLANK
                positions[row, slot] = written
                read += lengths[chosen[row, slot]]
            written += 1
    return words, positions
