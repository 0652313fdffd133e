"""What reading a file gives: its passages, and the items that were left out."""

import dataclasses
import warnings
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.passage import Passage, blanks_of


@dataclasses.dataclass(frozen=True)
class LeftOut:
    """An item of the paper that is not among the passages."""

    number: int | None
    place: str
    """Where it is in the file, such as "line 12" or "page 3"."""
    reason: str
    broken: bool = False
    """Whether it seems to be a cloze item with a fault, and not another kind of question."""
    blanks_before: int = 0
    """How many of the exam's blanks come before it."""
    text: str = ""
    """A broken item as it was typed, so that it can be corrected."""

    def __str__(self) -> str:
        item = self.place if self.number is None else f"question {self.number} ({self.place})"
        return f"{item}: {self.reason.removeprefix(f'{self.place}: ')}"


@dataclasses.dataclass(frozen=True)
class Exam:
    passages: tuple[Passage, ...]
    left_out: tuple[LeftOut, ...] = ()

    def unbroken_passages(self) -> list[Passage]:
        """The passages, for a dataset: a broken item is an error, and other kinds of question get a warning."""
        for item in self.left_out:
            if item.broken:
                raise ClozeError(f"{self._file_name()}: {item}")
        return self.passages_with_warning()

    def passages_with_warning(self) -> list[Passage]:
        """The passages, for a caller who does not look at `left_out`."""
        if self.left_out:
            items = "\n".join(summary(self.left_out))
            warnings.warn(f"{self._file_name()}: left out\n{items}", stacklevel=3)
        return list(self.passages)

    def _file_name(self) -> str:
        return self.passages[0].name.rsplit("#", 1)[0] if self.passages else "exam"


def joined(exams: Sequence[Exam]) -> Exam:
    """Several exams as one."""
    passages: list[Passage] = []
    left_out: list[LeftOut] = []
    blank_count = 0
    for exam in exams:
        for item in exam.left_out:
            left_out.append(dataclasses.replace(item, blanks_before=blank_count + item.blanks_before))
        passages += exam.passages
        blank_count += len(blanks_of(exam.passages))
    return Exam(tuple(passages), tuple(left_out))


def summary(left_out: Sequence[LeftOut]) -> list[str]:
    """A line for each run of items that were left out for one reason: "questions 9-16 (page 3): ..."."""
    return [describe(run) for run in runs(left_out)]


def runs(left_out: Sequence[LeftOut]) -> list[list[LeftOut]]:
    groups: list[list[LeftOut]] = []
    for item in left_out:
        previous = groups[-1][-1] if groups else None
        if previous and previous.number and previous.reason == item.reason and item.number == previous.number + 1:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def describe(run: Sequence[LeftOut]) -> str:
    first, last = run[0], run[-1]
    if len(run) == 1:
        return str(first)
    return f"questions {first.number}-{last.number} (from {first.place}): {first.reason}"
