"""Questions that a format gives one by one, as question banks do, with text, options and key already apart."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from cloze.errors import ClozeError
from cloze.exams import blanks, drafts, pairing, prose, stems
from cloze.exams.characters import normalise, one_line
from cloze.exams.drafts import Draft, Question
from cloze.exams.formats import markup
from cloze.passage import LETTERS

_NAMED_NUMBER = re.compile(
    r"(?:(?:questions?|q|blank|gap|item|câu)[ ._#-]*)?\(?(\d{1,9})\)?(?: ?[-–] ?\d+)?[.:]?", re.I
)
_NUMBER_BEFORE_STEM = re.compile(r" *+(?:(?i:question|câu|q) ?)?(\d{1,4})[.):] ++(?=\S)")
_MARKED_BLANK = re.compile(r"\*\*blank\*\*", re.IGNORECASE)
_FEWEST_BANK_BLANKS = 3
MOST_RECORDS = 400_000
MOST_CHARACTERS = 400_000_000
"""With a passage counted once for each question that shares it."""


@dataclasses.dataclass(frozen=True, slots=True)
class Listed:
    text: str
    question: Question
    context: str = ""
    """A passage that is stored beside the question."""


def require_few_records(count: int) -> None:
    if count > MOST_RECORDS:
        raise ClozeError(f"it is over the limit of {MOST_RECORDS:,} rows or records")


def number_in(name: str) -> int | None:
    """The number in a name such as "7", "Question 7" or "Questions 41-46"."""
    match = _NAMED_NUMBER.fullmatch(name.strip())
    return int(match[1]) if match else None


def numbers_in(name: str) -> Iterator[int | None]:
    """The numbers in a name such as "Questions 41-46" or "Questions 1, 2, 4", and then None for ever."""
    first, *others = [number_in(part) for part in name.split(",")]
    if first is None or None in others:
        return itertools.repeat(None)
    return itertools.chain([first, *others], itertools.repeat(None))


def plain(text: str) -> str:
    """A field's text, which may be in HTML or Markdown."""
    if "*" in text:
        text = _MARKED_BLANK.sub("____", text)
    return markup.plain_text(text) if markup.has_markup(text) else normalise(text)


def options_of(texts: Sequence[str]) -> tuple[str, ...]:
    """Drops "A." and so on, if every option begins with its own letter."""
    options = [one_line(text) for text in texts]
    bare = []
    for letter, option in zip(LETTERS, options, strict=False):
        label = re.match(r"\(?([A-Za-z])(?:[.)]|: ) *(?=\S)", option)
        if not label or label[1].upper() != letter:
            return tuple(options)
        bare.append(option[label.end() :])
    return tuple(bare if len(bare) == len(options) else options)


def drafts_of(items: Iterable[Listed | Draft]) -> list[Draft]:
    """Neighbouring questions that repeat one passage, each for one of its blanks, become that passage."""
    items = list(items)
    if sum(len(item.text) + len(item.context) for item in items if isinstance(item, Listed)) > MOST_CHARACTERS:
        raise ClozeError(f"its questions, each with its passage, are over the limit of {MOST_CHARACTERS:,} characters")
    result: list[Draft] = []
    for text, group in itertools.groupby(items, _shared_text):
        neighbours = list(group)
        if text is None:
            result += [item for item in neighbours if isinstance(item, Draft)]
        else:
            result += _drafts_with_text(text, [item for item in neighbours if isinstance(item, Listed)])
    drafts.number_in_order(result)
    return result


def _shared_text(item: Listed | Draft) -> str | None:
    if isinstance(item, Draft):
        return None
    has_own_blank = blanks.has_blank(item.text) and re.search("[A-Za-z]", item.text)
    return item.context if item.context and not has_own_blank and blanks.has_blank(item.context) else item.text


def _drafts_with_text(text: str, items: Sequence[Listed]) -> Iterator[Draft]:
    marks = blanks.clear_marks(text) if len(items) > 1 or re.search(r"\d", text) else []
    printed = [mark.number for mark in marks if not mark.rule and mark.number is not None]
    is_numbered = len(set(printed)) == len(marks)
    is_passage = len(marks) > 1 and (is_numbered or len(items) == len(marks))
    if not is_passage or (not is_numbered and len({item.question.options for item in items}) == 1):
        yield from (_single(text, item) for item in items)
        return
    size = len(marks)
    for start in range(0, len(items), size):
        questions = [item.question for item in items[start : start + size]]
        yield _passage(text, questions, marks, is_numbered)


def _passage(text: str, questions: list[Question], marks: Sequence[blanks.Mark], is_numbered: bool) -> Draft:
    if len(questions) < len(marks):
        reason = f"{questions[0].place}: its passage has {len(marks)} blanks, but {len(questions)} sets of options"
        return Draft(questions, source=text).refuse(reason)
    if is_numbered:
        by_number = {question.number: question for question in questions}
        if by_number.keys() == {mark.number for mark in marks}:
            questions = [by_number[mark.number] for mark in marks]
        for question, mark in zip(questions, marks, strict=True):
            question.number = mark.number
    return passage(text, marks, questions)


def passage(text: str, marks: Sequence[blanks.Mark], questions: list[Question]) -> Draft:
    """Several blanks with the same options are a word bank, if the key uses no word twice."""
    if len(marks) > pairing.MOST_BLANKS:
        raise ClozeError(f"{questions[0].place}: a passage can have {pairing.MOST_BLANKS} blanks at most")
    options = {question.options for question in questions}
    is_keyed = all(question.key or question.answer is not None for question in questions)
    is_bank = len(options) == 1 and _FEWEST_BANK_BLANKS <= len(questions) <= len(options.pop()) and is_keyed
    return Draft(questions, prose.cut(text, marks), word_bank=is_bank, source=text)


def _single(text: str, item: Listed) -> Draft:
    question = item.question
    if not question.options:
        return Draft([question], reason=drafts.NOT_MULTIPLE_CHOICE)
    if numbered := _NUMBER_BEFORE_STEM.match(text):
        question.number = int(numbered[1]) if question.number is None else question.number
        text = text[numbered.end() :]
    options = "  ".join(f"{letter}. {option}" for letter, option in zip(LETTERS, question.options, strict=False))
    draft = stems.single_item(text, question, f"{text}\n{options}")
    if draft.reason == drafts.NO_BLANK:
        draft.broken = prose.ends_sentence(text) and text.rstrip().endswith(".") and not stems.is_request(text)
    elif not draft.reason and item.context and text is not item.context:
        draft.segments = (f"{prose.unwrapped(item.context)}\n{draft.segments[0]}", *draft.segments[1:])
    return draft


def with_fields(pieces: Sequence[str], questions: Sequence[Question | None]) -> Draft:
    """A passage from the texts around its fields. A field that offers no choice becomes an ellipsis."""
    texts = [[pieces[0]]]
    for question, piece in zip(questions, pieces[1:], strict=True):
        if question is None:
            texts[-1] += ["...", piece]
        else:
            texts.append([piece])
    asked = [question for question in questions if question is not None]
    joined = ["".join(parts) for parts in texts]
    joined[0] = stems.without_opening(joined[0])
    for index, question in enumerate(asked):  # a number that is printed before its field
        printed = re.search(r"\((\d{1,4})\) *$", joined[index][-12:])
        if printed:
            question.number = int(printed[1])
            joined[index] = joined[index][: -len(printed[0])]
    marks = []
    position = 0
    for text in joined[:-1]:
        position += len(text)
        marks.append(blanks.Mark(position, position + 4))
        position += 4
    return passage("____".join(joined), marks, asked)
