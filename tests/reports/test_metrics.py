import numpy as np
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


def simulated_runs(rng, difficulty, skill, seeds):
    """The key is always A. A seed shifts a run's skill."""
    shifts = rng.normal(0, 0.03, (seeds, 1))
    return ["".join(row) for row in np.where(difficulty < skill + shifts, "A", "B")]


@pytest.mark.parametrize("seeds", [3, 1])
def test_a_differences_interval_covers_the_questions_and_the_seeds(seeds):
    rng = np.random.default_rng(0)
    marker = Marker([Passage("", ("",) * 1001, (Blank(1, ("a", "b"), 0),) * 1000)])
    covered = []
    covered_without_seeds = []
    for _ in range(200):
        difficulty = rng.random(1000)
        better, reference = simulated_runs(rng, difficulty, 0.55, seeds), simulated_runs(rng, difficulty, 0.5, 3)
        low, high = marker.difference_over_seeds(better, reference, both_seeded=True).difference_interval
        covered.append(low < 5 < high)
        low, high = marker.difference(better[0], reference[0])["difference_interval"]
        covered_without_seeds.append(low < 5 < high)
    assert np.mean(covered) > 0.88 and np.mean(covered_without_seeds) < 0.5
