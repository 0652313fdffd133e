"""Distribution matching (section 2.2): which words become blanks, and which become their wrong options."""

import numba
import numpy as np
from scipy import sparse

from cloze.text.corpus import BOUNDARY
from cloze.text.questions import ABSENT, Questions


def occurrences(tokens: np.ndarray, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every place where a phrase of V stands in the text, in order, and which phrase it is."""
    lengths = (phrases != BOUNDARY).sum(axis=1)
    places_by_length = []
    phrases_by_length = []
    for length in np.unique(lengths):
        numbers = np.flatnonzero(lengths == length)
        starts, matches = _occurrences_of_one_length(tokens, phrases[numbers, :length])
        places_by_length.append(starts)
        phrases_by_length.append(numbers[matches].astype(np.int32))
    places = np.concatenate(places_by_length)
    order = np.argsort(places, kind="stable")
    return places[order], np.concatenate(phrases_by_length)[order]


def _occurrences_of_one_length(tokens: np.ndarray, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walks down a trie of the phrases from every place at once. np.unique numbers the nodes at each depth."""
    length = phrases.shape[1]
    could_start = np.isin(tokens[: max(0, len(tokens) - length)], phrases[:, 0], kind="table")
    starts = np.flatnonzero(could_start)
    base = max(int(tokens.max()), int(phrases.max())) + 1
    node_of_phrase = phrases[:, 0].astype(np.int64)
    node_of_start = tokens[starts].astype(np.int64)
    for depth in range(1, length):
        edges, node_of_phrase = np.unique(node_of_phrase * base + phrases[:, depth], return_inverse=True)
        next_edges = node_of_start * base + tokens[starts + depth]
        goes_on = np.isin(next_edges, edges)
        starts = starts[goes_on]
        node_of_start = np.searchsorted(edges, next_edges[goes_on])
    phrase_of_node = np.zeros(node_of_phrase.max() + 1, np.int32)
    phrase_of_node[node_of_phrase] = np.arange(len(phrases))
    return starts, phrase_of_node[node_of_start]


def blank_probabilities(questions: Questions, phrases_in_text: np.ndarray, gamma: float) -> np.ndarray:
    """Eq 6: p(w) for each phrase of V, given each occurrence of one in the background text D_u."""
    size = len(questions.phrases)
    as_option = np.bincount(questions.options[questions.options != ABSENT], minlength=size)  # #(w, D_c)
    in_text = np.bincount(phrases_in_text, minlength=size)  # #(w, D_u)
    scale = gamma * in_text.sum() / as_option.sum()
    return np.minimum(1, np.divide(as_option * scale, in_text, out=np.ones(size), where=in_text > 0))


def co_occurrences(options: np.ndarray, size: int) -> sparse.csr_array:
    """#(w_i, w_p) of Eq 7: how often two of `size` phrases are in one row of `options`."""
    question_numbers, slots = np.nonzero(options != ABSENT)
    phrases = options[question_numbers, slots]
    offered = sparse.csr_array((np.ones(len(phrases), np.int64), (question_numbers, phrases)), (len(options), size))
    together = sparse.csr_array(offered.T @ offered)
    together.setdiag(0)
    return together


class Negatives:
    """Eq 7: with probability lambda any phrase of V; otherwise one that teachers have put beside the answer."""

    def __init__(self, questions: Questions, exploration: float) -> None:
        together = co_occurrences(questions.options, len(questions.phrases))
        self._table = (together.indptr, together.indices, np.append(0, together.data.cumsum()))
        self._exploration = exploration
        option_counts = (questions.options != ABSENT).sum(axis=1)
        self.width = min(int(np.bincount(option_counts).argmax()), len(questions.phrases))
        """Options in a constructed question: the commonest number in the labelled ones."""

    def draw(self, positives: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Distinct options, (n, width), and the answers' places among them, (n,). A repeat is drawn again."""
        options = _draw(*self._table, positives, self.width, self._exploration, rng)
        answers = rng.integers(self.width, size=len(positives))
        rows = np.arange(len(positives))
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
    """Each row is a positive, and then its negatives."""
    options = np.full((len(positives), width), ABSENT, np.int32)
    for row, positive in enumerate(positives):
        options[row, 0] = positive
        filled = 1
        totals = cumulative[starts[positive] : starts[positive + 1] + 1]
        while filled < width:
            if rng.random() < exploration or totals[0] == totals[-1]:
                negative = int(rng.random() * (len(starts) - 1))
            else:
                ticket = totals[0] + int(rng.random() * (totals[-1] - totals[0]))
                negative = neighbours[starts[positive] + np.searchsorted(totals, ticket, "right") - 1]
            if negative not in options[row]:
                options[row, filled] = negative
                filled += 1
    return options
