"""A passage and the numbered options that follow it."""

import itertools
import re
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.exams import blanks, pairing, prose
from cloze.exams.characters import english_only
from cloze.exams.drafts import Draft, Question
from cloze.exams.paper import rubrics
from cloze.exams.paper.rows import RUBRIC, Kind, Row, Text, source_of

_EXAMPLE_BLANK = re.compile(r"\(0\) *+(?:_++|\.{3,}+)?|(?<!_)_++ ?\(?0\)? ?_++|(?<![\w.,])0 ?(?:_{2,}+|\.{4,}+)")
_MAY_HOLD_BLANK = re.compile(r"\S {3,}\d+(?: {2,}\S|$)|\( *\d+ *\)|/.*\)|\S {3,}[a-z]")


def text_of(rows: Sequence[Row]) -> Text:
    """The worked example's blank becomes an ellipsis, as no question asks for it."""
    texts = [_EXAMPLE_BLANK.sub("...", english_only(row.text)) for row in rows]
    return Text(rows, texts)


def without_title(rows: Sequence[Row]) -> list[Row]:
    """The rows from where the text begins."""
    for index, row in enumerate(rows):
        below = rows[index + 1].text if index + 1 < len(rows) else ""
        is_label = row.kind in (Kind.EMPTY, Kind.NUMBER, *RUBRIC) or _is_example_line(row)
        if not is_label and not _is_title(row.text, below):
            return list(rows[index:])
    return []


def _is_example_line(row: Row) -> bool:
    return not blanks.has_blank(row.text) and (rubrics.is_example(row.text) or row.number == 0)


def _is_title(text: str, below: str) -> bool:
    text, below = text.strip(), below.strip()
    if blanks.has_blank(text) or _MAY_HOLD_BLANK.search(text) or re.match(r"[a-z_,.]", below):
        return False
    is_short = not below or len(text) < 0.7 * len(below) or text.isupper() or text.istitle()
    if text.endswith(("?", "!")) and not below:
        return len(text.split()) <= 6 and text[0].isalpha()
    return (
        is_short
        and not prose.ends_sentence(text)
        and not text.endswith(",")
        and len(text.split()) <= 8 + 6 * (not below)
    )


def sections(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows, cut before each run of headings and directions."""
    cut: list[list[Row]] = [[]]
    is_in_rubric = True
    for row in rows:
        if row.kind in RUBRIC and not is_in_rubric:
            cut.append([])
        if row.kind is not Kind.EMPTY:
            is_in_rubric = row.kind in RUBRIC
        cut[-1].append(row)
    return cut


def split_off(rows: Sequence[Row], numbers: Sequence[int], *, is_lettered: bool) -> tuple[list[Row], list[Row]]:
    """The rows before the passage that has these blanks, and those of the passage. It may have none."""
    parts = sections(rows)
    wanted = set(numbers)
    counts = [_blank_count(part, wanted) for part in parts]
    last = next((index for index in reversed(range(len(parts))) if counts[index]), None)
    if last is None:
        return list(rows), []
    if last < len(parts) - 1 and not _belongs_across_rubric(parts[last], wanted, is_lettered):
        return list(rows), []
    first = last
    total = counts[last]
    for index in reversed(range(last)):
        if total >= len(wanted):
            break
        if counts[index] and _printed_numbers(parts[index], wanted):
            first = index
            total += counts[index]
    before = list(itertools.chain(*parts[:first]))
    passage = list(itertools.chain(*parts[first : last + 1]))
    start = _start_after_other_blanks(passage, wanted)
    return before + passage[:start], passage[start:]


def _body(rows: Sequence[Row]) -> str:
    return text_of([row for row in rows if row.kind not in (*RUBRIC, Kind.NUMBER)]).string


def _printed_numbers(rows: Sequence[Row], wanted: set[int]) -> set[int | None]:
    """The wanted numbers that stand inside the text, and do not only begin its sentences."""
    text = _body(rows)
    numbered = {mark.number for mark in blanks.numbered_marks(text)}
    bare = {mark.number for mark in blanks.bare_numbers(text)} - {row.number for row in rows if row.kind is Kind.STEM}
    return (numbered | bare) & wanted


def _belongs_across_rubric(rows: Sequence[Row], wanted: set[int], is_lettered: bool) -> bool:
    """Whether options that have their own heading or directions are for the text above those."""
    if 2 * len(_printed_numbers(rows, wanted)) > len(wanted):
        return True
    has_stems = any(row.kind is Kind.STEM for row in rows)
    text = _body(rows)
    return is_lettered and not has_stems and len(blanks.clear_marks(text)) == len(wanted) and prose.ends_sentence(text)


def _blank_count(rows: Sequence[Row], wanted: set[int]) -> int:
    """How many of the wanted blanks some rows seem to hold."""
    text = _body(rows)
    marks = blanks.numbered_marks(text)
    printed = {mark.number for mark in marks if mark.number is not None}
    bare = {mark.number for mark in blanks.bare_numbers(text)} & wanted
    if printed & wanted:
        return len(printed & wanted)
    if len(printed) > 1 and bare != wanted:
        return 0
    return max(len(bare), len(marks) or len(blanks.faint_marks(text)))


def _start_after_other_blanks(rows: Sequence[Row], wanted: set[int]) -> int:
    """A title parts a passage from an exercise above it that has no options."""
    start = 0
    has_other_blanks = False
    for index, row in enumerate(rows):
        numbers = {mark.number for mark in blanks.clear_marks(row.text)}
        if numbers & wanted:
            return start
        if numbers - {0}:
            has_other_blanks = True
        elif has_other_blanks and row.kind is Kind.TEXT and rubrics.is_title(row.text):
            start = index
    return 0


def draft_of(rows: Sequence[Row], questions: list[Question], option_rows: Sequence[Row]) -> Draft:
    rows = without_title(rows)
    draft = Draft(sorted(questions, key=lambda question: question.number or 0), source=source_of([*rows, *option_rows]))
    numbers = [question.number or 0 for question in draft.questions]
    for earlier, question in itertools.pairwise(draft.questions):
        if earlier.number == question.number:
            return draft.refuse(f"{question.place}: blank {question.number} has two sets of options")
    if not rows:
        return draft.refuse(f"the options on {questions[0].place} have no passage")

    text = _text_without_stray_numbers(rows, numbers)
    try:
        marks = pairing.pair(text.string, numbers, text.place_of, [question.place for question in draft.questions])
    except ClozeError as error:
        return draft.refuse(str(error))
    draft.segments = prose.cut(text.string, marks)
    return draft


def _text_without_stray_numbers(rows: Sequence[Row], numbers: Sequence[int]) -> Text:
    """A number alone on a line is a page's, or is printed under its blank, unless it is itself the blank."""
    text = text_of([row for row in rows if row.kind is not Kind.NUMBER] or rows)
    if len(blanks.clear_marks(text.string)) >= len(numbers):
        return text
    present = {mark.number for mark in blanks.bare_numbers(text.string) if mark.evidence >= blanks.STANDS_OUT}
    missing = set(numbers) - present
    return text_of([row for row in rows if row.kind is not Kind.NUMBER or row.number in missing] or rows)


def parted(rows: list[Row], questions: list[Question]) -> list[tuple[list[Row], list[Question]]]:
    """Passages under headings of their own may have all their options printed together."""
    starts = [index for index, row in enumerate(rows) if row.kind is Kind.HEADING]
    parts = [rows[start:end] for start, end in itertools.pairwise([0, *starts, len(rows)])]
    by_number = {question.number: question for question in questions}
    pairs = []
    for part in parts:
        numbers = [mark.number for mark in blanks.numbered_marks(text_of(part).string)]
        if numbers:
            pairs.append((part, [by_number[number] for number in numbers if number in by_number]))
    is_exact = sum(len(members) for _, members in pairs) == len(questions) == len(by_number) and all(
        members for _, members in pairs
    )
    return pairs if len(pairs) > 1 and is_exact else [(rows, questions)]
