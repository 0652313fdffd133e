"""What reading a class's sheet gives."""

import dataclasses
from collections.abc import Sequence

from cloze.passage import Passage, blanks_of

Choices = tuple[int | None, ...]
"""The index of an option for each blank of the exam, or None where no one option was chosen."""


@dataclasses.dataclass(frozen=True)
class Pupil:
    name: str
    identifier: str
    """A student number or an e-mail address, if the sheet has one beside the name."""
    place: str
    """Where the pupil is in the file, such as "row 3"."""
    choices: Choices
    answered: bool
    """False if every answer is empty."""


@dataclasses.dataclass(frozen=True)
class AnswerSheet:
    pupils: tuple[Pupil, ...]
    """In the sheet's order."""
    key: Choices | None = None
    """The key that the sheet itself holds."""
    notes: tuple[str, ...] = ()
    """What was set aside or assumed, in sentences."""


def question_labels(passages: Sequence[Passage]) -> list[str]:
    """Each blank's number, and its passage too if the numbers repeat."""
    numbers = [blank.number for blank in blanks_of(passages)]
    if len(set(numbers)) == len(numbers):
        return [str(number) for number in numbers]
    return [
        f"{blank.number} (passage {passage_number})"
        for passage_number, passage in enumerate(passages, 1)
        for blank in passage.blanks
    ]


def with_shares(passages: Sequence[Passage], sheet: AnswerSheet) -> list[Passage]:
    """The passages, with the share of pupils who chose each option. A pupil who answered nothing does not count."""
    columns = zip(*(pupil.choices for pupil in sheet.pupils if pupil.answered), strict=True)
    counted = []
    for passage in passages:
        blanks = []
        for blank in passage.blanks:
            choices = next(columns)
            shares = tuple(choices.count(option) / len(choices) for option in range(len(blank.options)))
            blanks.append(dataclasses.replace(blank, shares=shares))
        counted.append(dataclasses.replace(passage, blanks=tuple(blanks)))
    return counted
