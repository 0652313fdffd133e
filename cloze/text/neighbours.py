"""Draws the further blanks of a window. It is apart because Numba is slow to import, and only training needs it."""

import numba
import numpy as np

from cloze.text.questions import ABSENT


@numba.njit(cache=True, nogil=True)
def add_neighbours(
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
