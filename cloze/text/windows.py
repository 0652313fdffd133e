"""Cuts the windows of text that the network reads."""

import dataclasses
import functools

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
    def of_blanks(cls, corpus: Corpus, places: np.ndarray) -> Sites:
        return cls(corpus, places, np.ones(len(places), np.int32), np.ones(len(places)))

    @functools.cached_property
    def _cumulative(self) -> np.ndarray:
        return np.append(0, self.weights.cumsum(dtype=np.float64))

    def draw(self, rows: int, blanks: int, window: int, rng: np.random.Generator) -> np.ndarray:
        """Site numbers, (rows, blanks), padded with ABSENT. The first of a row is drawn in proportion to its weight.

        The others are drawn likewise from those in its window, and neither touch each other nor the window's edge.
        """
        from cloze.text.neighbours import add_neighbours

        cumulative = self._cumulative
        anchors = np.searchsorted(cumulative, rng.random(rows) * cumulative[-1], "right") - 1
        starts, ends = self._extents(anchors, window)
        first = np.searchsorted(self.places, starts + _MARGIN)
        last = np.searchsorted(self.places, ends - _MARGIN)
        tickets = rng.random((rows, _TRIES * (blanks - 1)))
        return add_neighbours(self.places, self.lengths, cumulative, anchors, first, last, ends, tickets, blanks)

    def cut(self, chosen: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
        """Windows centred on the first site of each row, with every chosen site blanked.

        Returns:
            Word ids, (rows, window), padded on the right where the document ends; and the blanks' positions in them.
        """
        starts, ends = self._extents(chosen[:, 0], window)
        sources = starts[:, None] + np.arange((ends - starts).max(initial=0))
        is_chosen = chosen != ABSENT
        offsets = np.where(is_chosen, self.places[chosen] - starts[:, None], 0)
        hidden_lengths = np.where(is_chosen, self.lengths[chosen], 0)

        # A site's first token becomes the blank, and its others are left out.
        into_site = np.arange(sources.shape[1]) - offsets[:, :, None]
        is_left_out = ((into_site > 0) & (into_site < hidden_lengths[:, :, None])).any(axis=1)
        is_kept = ~is_left_out & (sources < ends[:, None])
        columns = is_kept.cumsum(axis=1, dtype=np.int32) - 1
        positions = np.take_along_axis(columns, offsets, axis=1)

        words = np.full((len(chosen), window), BOUNDARY, np.int32)
        words[is_kept.nonzero()[0], columns[is_kept]] = self.corpus.tokens[sources[is_kept]]
        words[is_chosen.nonzero()[0], positions[is_chosen]] = BLANK
        return words, positions

    def _extents(self, anchors: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
        places = self.places[anchors]
        boundaries = self.corpus.boundaries
        after = np.searchsorted(boundaries, places)
        starts = np.maximum(places - window // 2, boundaries[after - 1] + 1)
        ends = np.minimum(places + self.lengths[anchors] + (window - 1) // 2, boundaries[after])
        return starts, ends
