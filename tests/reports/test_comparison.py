import csv

import numpy as np
import pytest
from scipy import stats

from cloze import Blank, Passage
from cloze.reports import comparison_tables
from cloze.reports.comparison import compare, mcnemar

SHARES = [(1, 0, 0), (0.8, 0.2, 0), (0.4, 0.1, 0.5), (0.2, 0.7, 0.1)]
PASSAGES = [Passage("", ("", ""), (Blank(1, ("x", "y", "z"), 0, shares=shares),)) for shares in SHARES]


def test_a_comparison_worked_by_hand():
    result = compare(PASSAGES, {"one": "AACC", "two": "ABAC"})
    one, (pair,) = result["models"][0], result["pairs"]
    assert (result["people"], result["all_wrong"], one["wrong_alone"]) == (60, 1, 1)
    assert (one["people_where_right"], one["people_where_wrong"], one["peoples_wrong_option"]) == (90, 30, 50)
    assert one["correlation"] == pytest.approx(stats.pointbiserialr([1, 1, 0, 0], [1, 0.8, 0.4, 0.2])[0], abs=1e-3)
    assert (pair["both_wrong"], pair["overlap"], pair["same_wrong_option"]) == (1, 33.33, 100)
    assert [question["difficulty"] for question in result["questions"]] == [0, 20, 60, 80]


@pytest.mark.parametrize("seed", range(5))
def test_mcnemar_is_the_exact_binomial_test(seed):
    first, second = np.random.default_rng(seed).random((2, 60)) < [[0.3], [0.5]]
    expected = stats.binomtest((first & ~second).sum(), (first != second).sum()).pvalue
    assert mcnemar(first, second) == pytest.approx(expected)
    assert mcnemar(first, first) == 1


def test_perfect_models_and_awkward_names():
    result = compare(PASSAGES, {"=1+1": "AAAA", "\x1b[2J": "AAAA"})
    assert "\x1b" not in comparison_tables.as_text(result)
    assert "'=1+1 says" in next(csv.reader(comparison_tables.as_csv(result).splitlines()))
