"""Solves the blanks that share a word bank together, as no word may fill two of them."""

from collections.abc import Sequence

import numpy as np

_FLOOR = 1e-12  # keeps every assignment possible
_MOST_EXACT_WORDS = 16
_BALANCING_ROUNDS = 200


def solve(probabilities: Sequence[np.ndarray]) -> tuple[list[np.ndarray], list[int]]:
    """Takes each blank's probabilities over the bank, scored alone. There are at least as many words as blanks.

    Returns:
        Each blank's probabilities given that no word is used twice, and its word in the most probable assignment.
        That word is nearly always the blank's most probable one, but only the assignment never repeats a word.
    """
    from scipy.optimize import linear_sum_assignment

    weights = np.maximum(np.array(probabilities, dtype=np.float64), _FLOOR)
    _, choices = linear_sum_assignment(np.log(weights), maximize=True)
    is_small = weights.shape[1] <= _MOST_EXACT_WORDS
    marginals = _exact_marginals(weights) if is_small else _balanced(weights)
    marginals /= marginals.sum(axis=1, keepdims=True)
    return list(marginals), choices.tolist()


def _exact_marginals(weights: np.ndarray) -> np.ndarray:
    """Sums over all assignments, forwards and backwards through the blanks. A state is the set of words used."""
    blank_count, word_count = weights.shape
    states = np.arange(2**word_count)
    sizes = np.bitwise_count(states)

    def steps(blank: int) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """Each word that the blank can take, with the states before and after it does."""
        reached = states[sizes == blank]
        free = [reached[reached & (1 << word) == 0] for word in range(word_count)]
        return [(word, before, before | (1 << word)) for word, before in enumerate(free)]

    all_steps = [steps(blank) for blank in range(blank_count)]
    forward = (sizes == 0).astype(np.float64)
    for blank in range(blank_count):
        for word, before, after in all_steps[blank]:
            forward[after] += forward[before] * weights[blank, word]

    backward = (sizes == blank_count).astype(np.float64)
    marginals = np.zeros_like(weights)
    for blank in reversed(range(blank_count)):
        for word, before, after in all_steps[blank]:
            onward = weights[blank, word] * backward[after]
            backward[before] += onward
            marginals[blank, word] = forward[before] @ onward
    return marginals


def _balanced(weights: np.ndarray) -> np.ndarray:
    """Sinkhorn's approximation, for a bank too large to sum over. Extra rows take the words that are left over."""
    blank_count, word_count = weights.shape
    square = np.ones((word_count, word_count))
    square[:blank_count] = weights
    for _ in range(_BALANCING_ROUNDS):
        square /= square.sum(axis=1, keepdims=True)
        square /= square.sum(axis=0, keepdims=True)
    return square[:blank_count]
