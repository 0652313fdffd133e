import pytest
import scipy.stats

from cloze.passage import Blank, Passage
from cloze.reports.metrics import Marker, wilson_interval


@pytest.mark.parametrize(("right", "size"), [(0, 5), (7, 10), (8000, 11516)])
def test_the_interval_is_wilsons(right, size):
    expected = scipy.stats.binomtest(right, size).proportion_ci(method="wilson")
    assert wilson_interval(right / size, size) == pytest.approx(tuple(expected), abs=1e-6)


def test_accuracy_by_level_and_on_clean_passages():
    blank = Blank(1, ("a", "b"), 0)
    passages = [
        Passage("", ("",) * (n + 1), (blank,) * n, level) for n, level in ((1, "middle"), (3, "high"), (1, "high"))
    ]
    summary = Marker(passages, copied={1}).summary("AABBA")
    assert [summary[name] for name in ("accuracy", "middle", "high", "clean", "clean_questions")] == [
        60,
        100,
        50,
        100,
        2,
    ]
