"""Distribution matching (section 2.2): which words become blanks, and which become their wrong options."""

import numba
import numpy as np
from scipy import sparse

from cloze.text.corpus import BOUNDARY
from cloze.text.questions import ABSENT, Questions


def occurrences(tokens: np.ndarray, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every place where a phrase of V stands in the text, in order, and which phrase it is."""
    lengths = (phrases != BOUNDARY).sum(axis=1)
    places, found = [], []
    for length in np.unique(lengths):
        own = np.flatnonzero(lengths == length)
        starts = np.flatnonzero(np.isin(tokens[: max(0, len(tokens) - length)], phrases[own, 0], kind="table"))
        # Walk down a trie of the phrases of this length. Its nodes at each depth are numbered by np.unique.
        base = max(int(tokens.max()), int(phrases.max())) + 1
        node_of_phrase, node_of_start = phrases[own, 0].astype(np.int64), tokens[starts].astype(np.int64)
        for depth in range(1, length):
            edges, node_of_phrase = np.unique(node_of_phrase * base + phrases[own, depth], return_inverse=True)
            wanted = node_of_start * base + tokens[starts + depth]
            matched = np.isin(wanted, edges)
            starts, node_of_start = starts[matched], np.searchsorted(edges, wanted[matched])
        phrase_of_node = np.zeros(node_of_phrase.max() + 1, np.int32)
        phrase_of_node[node_of_phrase] = own
        places.append(starts)
        found.append(phrase_of_node[node_of_start])
    order = np.argsort(np.concatenate(places), kind="stable")
    return np.concatenate(places)[order], np.concatenate(found)[order]


def blank_probabilities(questions: Questions, found: np.ndarray, gamma: float) -> np.ndarray:
    """Eq 6: p(w) for each phrase of V, given the phrases `found` in the background text D_u."""
    size = len(questions.phrases)
    as_option = np.bincount(questions.options[questions.options != ABSENT], minlength=size)
    in_text = np.bincount(found, minlength=size)
    scale = gamma * in_text.sum() / as_option.sum()
    return np.minimum(1, np.divide(as_option * scale, in_text, out=np.ones(size), where=in_text > 0))


class Negatives:
    """Eq 7: with probability lambda any phrase of V; otherwise one that teachers have put beside the answer."""

    def __init__(self, questions: Questions, exploration: float) -> None:
        rows, columns = np.nonzero(questions.options != ABSENT)
        offered = sparse.csr_array((np.ones(len(rows), np.int64), (rows, questions.options[rows, columns])))
        together = sparse.csr_array(offered.T @ offered)
        together.setdiag(0)
        self._table = (together.indptr, together.indices, np.append(0, together.data.cumsum()))
        self._exploration = exploration
        self.width = min(int(np.bincount(np.bincount(rows)).argmax()), len(questions.phrases))
        """Options in a constructed question: the commonest number in the labelled ones."""

    def draw(self, positives: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Distinct options, (n, width), and the answers' places among them, (n,). A repeat is drawn again."""
        options = _draw(*self._table, positives, self.width, self._exploration, rng)
        answers, rows = rng.integers(self.width, size=len(positives)), np.arange(len(positives))
        options[:, 0] = options[rows, answers]
        options[rows, answers] = positives
        return options, answers


@numba.njit(cache=True, nogil=True)
def _draw(
    starts: np.ndarray,
    neighbours: np.ndarray,
    cumulative: np.ndarray,
    positives: np.ndarray,
    width: int,
    exploration: float,
    rng: np.random.Generator,
) -> np.ndarray:
    options = np.full((len(positives), width), ABSENT, np.int32)
    for row, positive in enumerate(positives):
        options[row, 0], filled = positive, 1
        own = cumulative[starts[positive] : starts[positive + 1] + 1]
        while filled < width:
            if rng.random() < exploration or own[0] == own[-1]:
                drawn = int(rng.random() * (len(starts) - 1))
            else:
                ticket = own[0] + int(rng.random() * (own[-1] - own[0]))
                drawn = neighbours[starts[positive] + np.searchsorted(own, ticket, "right") - 1]
            if drawn not in options[row]:
                options[row, filled] = drawn
                filled += 1
    return options
