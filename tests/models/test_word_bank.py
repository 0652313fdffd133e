import itertools

import numpy as np
import pytest

from cloze.models import word_bank


@pytest.mark.parametrize(("blanks", "words"), [(1, 2), (3, 3), (4, 6)])
def test_it_equals_a_sum_over_every_assignment(blanks, words):
    alone = np.random.default_rng(0).dirichlet(np.ones(words), blanks)
    assignments = list(itertools.permutations(range(words), blanks))
    weights = np.array([alone[range(blanks), assignment].prod() for assignment in assignments])
    expected = np.zeros_like(alone)
    for assignment, weight in zip(assignments, weights / weights.sum(), strict=True):
        expected[range(blanks), assignment] += weight

    probabilities, choices = word_bank.solve(list(alone))

    np.testing.assert_allclose(probabilities, expected)
    assert tuple(choices) == assignments[weights.argmax()]


@pytest.mark.parametrize("words", [15, 26])
def test_a_word_goes_to_the_blank_that_needs_it_most(words):
    alone = np.zeros((2, words))
    alone[0, :2] = 0.6, 0.4
    alone[1, 0] = 1

    probabilities, choices = word_bank.solve(list(alone))

    assert choices == [1, 0]
    assert probabilities[0][1] > 0.9
    np.testing.assert_allclose(np.sum(probabilities, axis=1), 1)
