"""Items on their way to becoming an exam. Every format ends here."""

import dataclasses
from collections.abc import Iterable, Sequence

from cloze.errors import ClozeError
from cloze.exams.exam import Exam, LeftOut
from cloze.passage import Blank, Passage

NO_BLANK = "it has no blank"
NO_OPTIONS = "it has no options to choose from"
NOT_MULTIPLE_CHOICE = "it is not a multiple-choice question"


@dataclasses.dataclass(slots=True)
class Question:
    number: int | None
    place: str
    options: tuple[str, ...] = ()
    answer: int | None = None
    key: str = ""
    """The key as it was typed, until it is turned into `answer`."""
    first_label: str = ""
    """What the file calls the first option, such as "A", "a" or "1"."""
    gaps: int = 1
    fault: str = ""


@dataclasses.dataclass(slots=True)
class Draft:
    """A passage or a single item, with its questions."""

    questions: list[Question]
    segments: tuple[str, ...] = ()
    word_bank: bool = False
    reason: str = ""
    """Why it is left out, if it is."""
    broken: bool = False
    source: str = ""
    """As it was typed."""
    name: str = ""
    level: str | None = None

    def refuse(self, reason: str) -> Draft:
        self.reason = reason
        self.broken = True
        return self


def left_out(number: int | None, place: str, reason: str, *, broken: bool = False, source: str = "") -> Draft:
    return Draft([Question(number, place)], reason=reason, broken=broken, source=source)


def exam_of(drafts: Iterable[Draft]) -> Exam:
    """A passage with a fault in any of its blanks is left out whole, as the rest would be read around a hole."""
    passages = []
    omitted: list[LeftOut] = []
    blank_count = 0
    for draft in drafts:
        if not draft.reason:
            try:
                passages.append(_passage(draft))
                blank_count += len(draft.questions)
                continue
            except ClozeError as error:
                draft.refuse(str(error))
        source = draft.source if draft.broken else ""
        for question in draft.questions:
            omitted.append(LeftOut(question.number, question.place, draft.reason, draft.broken, blank_count, source))
            source = ""
    return Exam(tuple(passages), tuple(omitted))


def _passage(draft: Draft) -> Passage:
    blanks = tuple(_blank(question) for question in draft.questions)
    answers = [blank.answer for blank in blanks if blank.answer is not None]
    key_repeats_a_word = len(set(answers)) < len(answers)
    return Passage(draft.name, draft.segments, blanks, draft.level, draft.word_bank and not key_repeats_a_word)


def _blank(question: Question) -> Blank:
    try:
        if question.fault:
            raise ClozeError(question.fault)
        return Blank(question.number or 0, question.options, question.answer, question.gaps)
    except ClozeError as error:
        raise ClozeError(f"{question.place}: {error}") from None


def drafts_of(exam: Exam) -> list[Draft]:
    """The reverse of `exam_of`."""
    omitted = list(reversed(exam.left_out))
    drafts = []
    blank_count = 0

    def add_omitted(limit: float) -> None:
        while omitted and omitted[-1].blanks_before <= limit:
            item = omitted.pop()
            drafts.append(left_out(item.number, item.place, item.reason, broken=item.broken, source=item.text))

    for passage in exam.passages:
        add_omitted(blank_count)
        questions = [
            Question(blank.number, passage.name, blank.options, blank.answer, first_label="A", gaps=blank.gaps)
            for blank in passage.blanks
        ]
        drafts.append(Draft(questions, passage.segments, passage.word_bank, name=passage.name, level=passage.level))
        blank_count += len(questions)
    add_omitted(float("inf"))
    return drafts


def number_in_order(drafts: Sequence[Draft]) -> None:
    """A question with no number of its own follows the one before it."""
    last_number = 0
    for draft in drafts:
        for question in draft.questions:
            if question.number is None:
                question.number = last_number + 1
            last_number = question.number
