"""Real exams, at the sizes that users bring."""

import itertools
from collections.abc import Sequence

from cloze.benchmarks.measure import Setup
from cloze.data.datasets import read_splits
from cloze.passage import Passage

MANY_EXAMS = 10_000
_BLANKS_IN_AN_EXAM = 20


class Exams:
    """The dataset's passages, the test split's first. Each is an exam."""

    def __init__(self, setup: Setup) -> None:
        splits = read_splits(setup.catalog.require(setup.dataset))
        passages = [*splits["test"], *splits["valid"], *splits["train"]]
        self._passages = [passage for passage in passages if passage.blanks]

    def __len__(self) -> int:
        return len(self._passages)

    def one_exam(self) -> Sequence[Passage]:
        return [min(self._passages, key=lambda passage: abs(len(passage.blanks) - _BLANKS_IN_AN_EXAM))]

    def one_question(self) -> Sequence[Passage]:
        passage = self.one_exam()[0].single_gaps()
        return [Passage(passage.name, passage.segments[:2], passage.blanks[:1])]

    def many(self, count: int) -> Sequence[Passage]:
        """They come round again only if the dataset has too few."""
        return list(itertools.islice(itertools.cycle(self._passages), count))
