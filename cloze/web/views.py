"""An exam, with whatever answers the model has so far, in the shape that the templates show."""

import dataclasses
from collections.abc import Mapping, Sequence

from cloze.models.solver import Answer
from cloze.passage import Blank, Passage, parts_of
from cloze.reports import review

BLANKS_AT_ONCE = 300
"""A longer exam, such as a bank of questions, is shown and checked a part at a time."""

_CONTEXT = 90  # characters on each side of a blank


@dataclasses.dataclass(frozen=True)
class ShownBlank:
    index: int
    """Among all the exam's blanks."""
    blank: Blank
    answer: Answer | None
    """None until the model has a verdict."""
    concerns: list[str]
    was: str | None
    """If a click changed the key: the letter that it had, or "" if it had none."""

    @property
    def filling(self) -> int | None:
        """The option that the text shows: the key's, or else the model's."""
        return self.answer.choice if self.blank.answer is None and self.answer else self.blank.answer


@dataclasses.dataclass(frozen=True)
class ShownPassage:
    number: int
    passage: Passage
    blanks: list[ShownBlank]
    unjudged: str | None

    def gaps(self) -> list[tuple[ShownBlank, str, str]]:
        """Each gap's blank, the words in it, and the text after it."""
        gaps = []
        for shown in self.blanks:
            blank = shown.blank
            words = [""] * blank.gaps if shown.filling is None else parts_of(blank.options[shown.filling], blank.gaps)
            gaps += [(shown, part) for part in words]
        return [(*gap, after) for gap, after in zip(gaps, self.passage.segments[1:], strict=True)]

    def context(self, wanted: ShownBlank) -> tuple[str, list[str], str]:
        """The words before a blank, those between its gaps, and those after it."""
        pieces = [self.passage.segments[0]]
        for shown, words, after in self.gaps():
            if shown is wanted:
                pieces.append(after)
            else:
                pieces[-1] += (words or "____") + after
        before, *between, after = pieces
        if len(before) > _CONTEXT:
            before = "… " + before[-_CONTEXT:].split(" ", 1)[-1]
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT].rsplit(" ", 1)[0] + " …"
        return before, between, after


def parts(passages: Sequence[Passage]) -> list[range]:
    """The indices of the passages in each part."""
    starts = [0]
    blank_count = 0
    for index, passage in enumerate(passages):
        if blank_count and blank_count + len(passage.blanks) > BLANKS_AT_ONCE:
            starts.append(index)
            blank_count = 0
        blank_count += len(passage.blanks)
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(passages)], strict=True)]


def shown_passages(
    passages: Sequence[Passage], answers: Mapping[int, list[Answer] | None], changes: Mapping[str, str]
) -> list[ShownPassage]:
    """`answers` has an entry for each passage to show, by its index. `changes` has the key's old letters."""
    index = sum(len(passage.blanks) for passage in passages[: min(answers)])
    shown = []
    for passage_index, passage_answers in answers.items():
        passage = passages[passage_index]
        unjudged = passage_answers[0].unjudged if passage_answers else None
        verdicts = passage_answers if passage_answers and not unjudged else [None] * len(passage.blanks)
        blanks = []
        for blank, answer in zip(passage.blanks, verdicts, strict=True):
            concerns = review.concerns(answer) if answer else []
            blanks.append(ShownBlank(index, blank, answer, concerns, changes.get(str(index))))
            index += 1
        shown.append(ShownPassage(passage_index + 1, passage, blanks, unjudged))
    return shown
