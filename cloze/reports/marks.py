"""Marks a class: a score for each pupil, and how each question did."""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Sequence

import numpy as np

from cloze.errors import ClozeError
from cloze.exams.sheets import AnswerSheet, Pupil, question_labels
from cloze.models.solver import Answer
from cloze.passage import LETTERS, Blank, Passage, blanks_of

GROUP_SHARE = 0.27
"""The strong pupils are this share of the class, and so are the weak ones."""

_NO_CHOICE = -1

Solve = Callable[[Sequence[Passage]], Sequence[Answer]]


class MissingKey(ClozeError):
    """Some question has no answer in the exam's key or in the sheet's."""


@dataclasses.dataclass(frozen=True)
class PupilMark:
    pupil: Pupil
    score: int
    percent: float
    missed: tuple[str, ...]
    """The labels of the questions that were wrong or skipped."""


@dataclasses.dataclass(frozen=True)
class QuestionResult:
    """Pupils who answered nothing are in none of these figures."""

    label: str
    options: tuple[str, ...]
    key: int
    counts: tuple[int, ...]
    """How many pupils chose each option."""
    skipped: int
    difficulty: float
    """The percentage of pupils who missed it."""
    discrimination: float | None
    """The share of the strong pupils who got it right, less that of the weak. None if all did alike elsewhere."""
    strong_choice: int | None
    """An option that more of the strong pupils chose than chose the key."""
    model_choice: int | None = None
    """None if the model was not asked, or gave no verdict."""

    @property
    def flag(self) -> str:
        """A sentence, if the strong pupils and the model prefer the same option to the key."""
        if self.strong_choice is None or self.strong_choice != self.model_choice:
            return ""
        preferred, key = self.named(self.strong_choice), self.named(self.key)
        return f"The strong pupils and the model both prefer {preferred} to the key, {key}."

    def named(self, option: int) -> str:
        return f'{LETTERS[option]} "{self.options[option]}"'


@dataclasses.dataclass(frozen=True)
class Marks:
    pupils: tuple[PupilMark, ...]
    questions: tuple[QuestionResult, ...]
    notes: tuple[str, ...]
    """What was assumed or set aside, in sentences."""
    model_key_note: str = ""
    """Says so, if any answer in the key is the model's."""

    @property
    def sat(self) -> list[PupilMark]:
        """The pupils who answered something."""
        return [mark for mark in self.pupils if mark.pupil.answered]

    @property
    def mean(self) -> float:
        return float(np.mean([mark.score for mark in self.sat]))

    @property
    def flagged(self) -> list[QuestionResult]:
        return [question for question in self.questions if question.flag]


def mark(
    passages: Sequence[Passage], sheet: AnswerSheet, solve: Solve | None = None, *, model_key: bool = False
) -> Marks:
    """Marks by the exam's key, or by the sheet's where the exam has none.

    Args:
        passages: the exam.
        sheet: the class's answers to it.
        solve: such as `cloze.load().solve`. It is called only for passages where the strong pupils doubt the key.
        model_key: whether `solve` may supply the answers that both keys lack.

    Raises:
        MissingKey: if some question has no answer.
    """
    blanks = blanks_of(passages)
    labels = question_labels(passages)
    key, notes = _teachers_key(blanks, labels, sheet)
    unkeyed = [index for index, answer in enumerate(key) if answer is None]
    model_choices: dict[int, int] = {}
    model_key_note = ""
    if unkeyed and model_key and solve:
        model_choices = _model_choices(passages, unkeyed, solve)
        key = [model_choices.get(index) if answer is None else answer for index, answer in enumerate(key)]
        which = "" if len(unkeyed) == len(key) else f" for {_questions([labels[index] for index in unkeyed])}"
        model_key_note = f"Marked with the model's answers{which}, not a teacher's key. A model can be wrong."
    full_key = _require_full(key, labels)

    choices = _choice_matrix(sheet.pupils)
    correct = np.column_stack(
        [np.isin(choices[:, index], _right_options(blank, full_key[index])) for index, blank in enumerate(blanks)]
    )
    answered = np.array([pupil.answered for pupil in sheet.pupils])
    questions = _question_results(blanks, labels, full_key, choices[answered], correct[answered])

    doubted = [index for index, question in enumerate(questions) if question.strong_choice is not None]
    unasked = [index for index in doubted if index not in model_choices]
    if unasked and solve:
        try:
            model_choices |= _model_choices(passages, unasked, solve)
        except ClozeError as error:  # The marks do not depend on the model.
            notes.append(f"The model could not be asked about the key: {error}")
    for index in doubted:
        questions[index] = dataclasses.replace(questions[index], model_choice=model_choices.get(index))
    if unchecked := [labels[index] for index in doubted if index not in model_choices]:
        notes.append(f"The strong pupils prefer another option to the key in {_questions(unchecked)}.")

    pupils = [_pupil_mark(pupil, row, labels) for pupil, row in zip(sheet.pupils, correct.tolist(), strict=True)]
    return Marks(tuple(pupils), tuple(questions), (*notes, *sheet.notes), model_key_note)


def _teachers_key(
    blanks: Sequence[Blank], labels: Sequence[str], sheet: AnswerSheet
) -> tuple[list[int | None], list[str]]:
    key: list[int | None] = []
    borrowed = []
    disputed = []
    for blank, label, in_sheet in zip(blanks, labels, sheet.key or [None] * len(blanks), strict=True):
        key.append(in_sheet if blank.answer is None else blank.answer)
        if in_sheet is not None and blank.answer is None:
            borrowed.append(label)
        elif in_sheet is not None and in_sheet != blank.answer:
            disputed.append(label)
    notes = []
    if borrowed:
        which = "" if len(borrowed) == len(key) else f" for {_questions(borrowed)}"
        notes.append(f"The exam has no key{which}, so the sheet's own key was used.")
    if disputed:
        notes.append(f"The sheet's own key differs in {_questions(disputed)}. The exam's key was used.")
    return key, notes


def _require_full(key: Sequence[int | None], labels: Sequence[str]) -> list[int]:
    missing = [label for label, answer in zip(labels, key, strict=True) if answer is None]
    if missing:
        which = "" if len(missing) == len(key) else f" for {_questions(missing)}"
        raise MissingKey(f"The exam has no key{which}.")
    return [answer for answer in key if answer is not None]


def _questions(labels: Sequence[str], most: int = 12) -> str:
    more = f" and {len(labels) - most:,} more" if len(labels) > most else ""
    return f"question{'s' if len(labels) > 1 else ''} {', '.join(labels[:most])}{more}"


def _model_choices(passages: Sequence[Passage], wanted: Sequence[int], solve: Solve) -> dict[int, int]:
    """The model's choice for each blank of the passages that hold the wanted blanks, by its index in the exam."""
    asked = []
    indices: list[int] = []
    start = 0
    for passage in passages:
        span = range(start, start + len(passage.blanks))
        if not set(span).isdisjoint(wanted):
            asked.append(passage)
            indices += span
        start = span.stop
    answers = zip(indices, solve(asked), strict=True)
    return {index: answer.choice for index, answer in answers if not answer.unjudged}


def _choice_matrix(pupils: Sequence[Pupil]) -> np.ndarray:
    """[pupils, questions], int8."""
    rows = [[_NO_CHOICE if choice is None else choice for choice in pupil.choices] for pupil in pupils]
    return np.array(rows, dtype=np.int8)


def _right_options(blank: Blank, key: int) -> list[int]:
    """A pupil cannot be wrong to choose another option with the very same text."""
    return [index for index, option in enumerate(blank.options) if option == blank.options[key]]


def _pupil_mark(pupil: Pupil, correct: list[bool], labels: Sequence[str]) -> PupilMark:
    score = sum(correct)
    missed = itertools.compress(labels, (not is_right for is_right in correct))
    return PupilMark(pupil, score, 100 * score / len(labels), tuple(missed))


def _question_results(
    blanks: Sequence[Blank], labels: Sequence[str], key: Sequence[int], choices: np.ndarray, correct: np.ndarray
) -> list[QuestionResult]:
    scores = correct.sum(axis=1)
    results = []
    for index, blank in enumerate(blanks):
        chosen, is_right = choices[:, index], correct[:, index]
        # Pupils are ranked by the other questions, so that a wrong key does not choose who judges it.
        other_scores = scores - is_right
        strong, weak = _top_group(other_scores), _top_group(-other_scores)
        counts = collections.Counter(chosen.tolist())
        support = [strong[chosen == option].sum() for option in range(len(blank.options))]
        favourite = int(np.argmax(support))
        results.append(
            QuestionResult(
                label=labels[index],
                options=blank.options,
                key=key[index],
                counts=tuple(counts[option] for option in range(len(blank.options))),
                skipped=counts[_NO_CHOICE],
                difficulty=100 * float(1 - is_right.mean()),
                discrimination=float((strong - weak) @ is_right) if np.ptp(other_scores) else None,
                strong_choice=favourite if support[favourite] > strong @ is_right + 1e-9 else None,
            )
        )
    return results


def _top_group(scores: np.ndarray) -> np.ndarray:
    """Each pupil's weight in the top group; they sum to 1. Pupils who tie at its edge share the places left."""
    size = max(1, round(GROUP_SHARE * len(scores)))
    edge = np.sort(scores)[-size]
    above, tied = scores > edge, scores == edge
    return (above + tied * (size - above.sum()) / tied.sum()) / size
