"""An exam as plain text that reads back the same."""

from cloze.exams.exam import Exam
from cloze.passage import LETTERS, Passage


def as_text(exam: Exam) -> str:
    return "\n".join(_passage_text(passage) for passage in exam.passages)


def _passage_text(passage: Passage) -> str:
    text = passage.segments[0]
    numbers = [blank.number for blank in passage.blanks for _ in range(blank.gaps)]
    for number, segment in zip(numbers, passage.segments[1:], strict=True):
        text += f"__{number}__{segment}"
    lines = [text, ""]
    for blank in passage.blanks:
        options = (f"{letter}. {option}" for letter, option in zip(LETTERS, blank.options, strict=False))
        lines.append(f"{blank.number}. " + "  ".join(options))
    key = [f"{blank.number} {LETTERS[blank.answer]}" for blank in passage.blanks if blank.answer is not None]
    if key:
        lines.append("Answers: " + "  ".join(key))
    return "\n".join(lines) + "\n"
