"""An exam as plain text that reads back the same, and that a teacher can correct.

    == Passage 1 ==
    The baker __1__ forty loaves.

    1. A. baked  B. parked
    Answers: 1 A

Under such a heading nothing is taken for a title or directions. A block that was edited into another layout is read
like any paper. Lines that begin with # are notes.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from cloze.errors import ClozeError
from cloze.exams import drafts
from cloze.exams.characters import normalise, one_line
from cloze.exams.drafts import Draft, Question
from cloze.exams.exam import Exam, LeftOut, describe, runs
from cloze.exams.lines import Line
from cloze.exams.paper import reading
from cloze.passage import LETTERS, Passage

_HEADING = re.compile(r"^== (?:Passage \d+|Question \d+|Left out) == *$", re.MULTILINE)
_BLANK = re.compile(r"__(\d{1,9})__")
_OPTIONS = re.compile(r"(?:(?P<number>\d{1,9})\.|Word bank:) +(?P<options>A\. .*)")
_ANSWERS = re.compile(r"Answers:(?: +\d{1,9} [A-Z])+")
_NEEDS_ESCAPE = re.compile(r"^(?=[#\\]|== |Answers:|(?:\d+\.|Word bank:) +A\. )", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")


def as_text(exam: Exam) -> str:
    blocks = []
    omitted = {count: list(items) for count, items in itertools.groupby(exam.left_out, lambda item: item.blanks_before)}
    blank_count = 0
    passage_count = 0
    for passage in exam.passages:
        if blank_count in omitted:
            blocks.append(_left_out_block(omitted.pop(blank_count)))
        if len(passage.blanks) == 1:
            heading = f"Question {passage.blanks[0].number}"
        else:
            passage_count += 1
            heading = f"Passage {passage_count}"
        blocks.append([f"== {heading} ==", *_passage_lines(passage)])
        blank_count += len(passage.blanks)
    blocks += [_left_out_block(items) for items in omitted.values()]
    return _CONTROL.sub(" ", "\n".join("\n".join(block) + "\n" for block in blocks))


def _passage_lines(passage: Passage) -> list[str]:
    numbers = [blank.number for blank in passage.blanks for _ in range(blank.gaps)]
    parts = [passage.segments[0]]
    for number, segment in zip(numbers, passage.segments[1:], strict=True):
        parts += [f"__{number}__", segment]
    lines = [_NEEDS_ESCAPE.sub(r"\\", "".join(parts).strip("\n"))]
    if len(passage.blanks) > 1:
        lines.append("")
    if passage.word_bank:
        lines.append(f"Word bank: {_lettered(passage.blanks[0].options)}")
    else:
        lines += [f"{blank.number}. {_lettered(blank.options)}" for blank in passage.blanks]
    key = [f"{blank.number} {LETTERS[blank.answer]}" for blank in passage.blanks if blank.answer is not None]
    if key:
        lines.append("Answers: " + "  ".join(key))
    return lines


def _lettered(options: Sequence[str]) -> str:
    return "  ".join(f"{letter}. {one_line(option)}" for letter, option in zip(LETTERS, options, strict=False))


def _left_out_block(items: Sequence[LeftOut]) -> list[str]:
    lines = ["== Left out =="]
    for run in runs(items):
        lines.append(f"# {one_line(describe(run))}")
        lines += [f"#   {line}" for item in run for line in item.text.splitlines()]
    return lines


def is_canonical(text: str) -> bool:
    return bool(_HEADING.search(text))


def drafts_of(text: str) -> list[Draft]:
    result: list[Draft] = []
    for block in _blocks(text):
        key = block.pop() if block[-1].text.startswith("Answers:") else None
        draft = _as_printed(block)
        if draft is None:
            result += _as_paper([*block, key] if key else block)
            continue
        result.append(draft)
        if key and not _take_answers(draft, key.text):
            _give_edited_key(key, draft, result)
    return result


def _blocks(text: str) -> Iterator[list[Line]]:
    """The lines under each heading, without notes, and without empty lines at either end."""
    block: list[Line] = []
    for number, line in enumerate([*text.split("\n"), "== Left out =="], 1):
        if _HEADING.match(line):
            while block and not block[-1].text.strip():
                block.pop()
            if block:
                yield block
            block = []
        elif not line.startswith("#") and (block or line.strip()):
            block.append(Line(line, f"line {number}"))


def _as_printed(block: Sequence[Line]) -> Draft | None:
    """The block's passage, if the block is still laid out as `as_text` prints it."""
    lines = list(block)
    rows: list[tuple[re.Match[str], str]] = []
    while lines and (row := _OPTIONS.fullmatch(lines[-1].text.rstrip())):
        rows.append((row, lines.pop().place))
    rows.reverse()
    text = re.sub(r"^\\", "", "\n".join(line.text for line in lines), flags=re.MULTILINE).rstrip("\n")
    pieces = _BLANK.split(text)
    segments = tuple(pieces[::2])
    gaps = [(int(number), len(list(same))) for number, same in itertools.groupby(pieces[1::2])]

    is_bank = len(rows) == 1 and not rows[0][0]["number"]
    if is_bank:
        rows *= len(gaps)
    elif [row["number"] for row, _ in rows] != [str(number) for number, _ in gaps]:
        return None
    questions = [
        Question(number, place, _options(row["options"]), first_label="A", gaps=gap_count)
        for (number, gap_count), (row, place) in zip(gaps, rows, strict=True)
    ]
    has_other_blank = any("__" in segment for segment in segments)
    if not questions or has_other_blank or any(len(question.options) < 2 for question in questions):
        return None
    return Draft(questions, segments, is_bank, source="\n".join(line.text for line in block))


def _options(text: str) -> tuple[str, ...]:
    """Nothing, unless each option follows two spaces and its own letter."""
    parts = re.split(" {2,}", text)
    if len(parts) > len(LETTERS):
        return ()
    letters = LETTERS[: len(parts)]
    if not all(part.startswith(f"{letter}. ") for letter, part in zip(letters, parts, strict=True)):
        return ()
    next_label = f" {LETTERS[len(parts) % len(LETTERS)]}. "
    return () if next_label in parts[-1][3:] else tuple(part[3:] for part in parts)


def _take_answers(draft: Draft, text: str) -> bool:
    answers = {int(number): letter for number, letter in re.findall(r"(\d{1,9}) ([A-Z])", text)}
    numbers = {question.number for question in draft.questions}
    if not _ANSWERS.fullmatch(text.rstrip()) or not answers.keys() <= numbers:
        return False
    for question in draft.questions:
        if question.number in answers:
            question.answer = LETTERS.index(answers[question.number])
    return True


def _give_edited_key(key: Line, draft: Draft, all_drafts: Sequence[Draft]) -> None:
    """A key in another form is for its own block or, if it has too many answers for that, for all above it."""
    lines = [Line(normalise(key.text), key.place)]
    answer_count = len(re.findall("[A-Z]", key.text.removeprefix("Answers:")))
    is_for_all = answer_count > len(draft.questions)
    try:
        reading.give_key_file(
            [other for other in all_drafts if other.reason or _is_unkeyed(other)] if is_for_all else [draft], lines
        )
    except ClozeError as error:
        draft.refuse(str(error))


def _is_unkeyed(draft: Draft) -> bool:
    return all(question.answer is None for question in draft.questions)


def _as_paper(block: Sequence[Line]) -> list[Draft]:
    lines = [Line(normalise(line.text), line.place) for line in block]
    source = "\n".join(line.text for line in block)
    try:
        result = reading.drafts_of(lines)
    except ClozeError as error:
        return [drafts.left_out(None, block[0].place, str(error), broken=True, source=source)]
    if not result and re.search(r"_|[A-H][.)] ", source):
        return [drafts.left_out(None, block[0].place, "it has no blanks with options", broken=True, source=source)]
    return result
