"""The speed of reading an exam from each format that cloze can also write."""

import functools
import json
from collections.abc import Callable, Sequence

from cloze.benchmarks.exams import Exams
from cloze.benchmarks.measure import Figure, Setup, rates
from cloze.errors import ClozeError
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.exams.export import FORMATS, export
from cloze.exams.read import exam_from_bytes
from cloze.passage import LETTERS, Passage, answers, blanks_of

_EXAMS_IN_A_FILE = 100


def measure(setup: Setup) -> list[Figure]:
    exams = Exams(setup)
    count = min(_EXAMS_IN_A_FILE, len(exams))
    sizes = {
        "one question": exams.one_question(),
        "one exam": exams.one_exam(),
        f"{count} exams": exams.many(count),
    }
    figures = []
    for name, (suffix, write) in _writers().items():
        for size, passages in sizes.items():
            read = functools.partial(_read, write(passages), f"exam{suffix}", len(blanks_of(passages)))
            files_a_second = rates({name: read}, setup.seconds / 30)[name]
            figures.append(Figure(f"Reading {name}: {size}", 1000 / files_a_second, "ms"))
    return figures


def json_lines(passages: Sequence[Passage]) -> bytes:
    """In CLOTH's own form."""
    lines = []
    for passage in map(Passage.single_gaps, passages):
        record = {
            "article": " _ ".join(passage.segments),
            "options": [blank.options for blank in passage.blanks],
            "answers": [LETTERS[answer] for answer in answers([passage])],
        }
        lines.append(json.dumps(record))
    return "\n".join(lines).encode()


def _writers() -> dict[str, tuple[str, Callable[[Sequence[Passage]], bytes]]]:
    """Each format's suffix, and how to write it."""
    writers = {
        "plain text": (".txt", lambda passages: as_text(Exam(tuple(passages))).encode()),
        "JSON": (".jsonl", json_lines),
    }
    for form in FORMATS.keys() - {"key"}:
        writers[FORMATS[form].name] = (FORMATS[form].suffix, functools.partial(export, form=form))
    return dict(sorted(writers.items()))


def _read(content: bytes, name: str, questions: int) -> int:
    read_questions = len(blanks_of(exam_from_bytes(content, name).passages))
    if read_questions != questions:
        raise ClozeError(f"{name} was written with {questions} questions, and read back with {read_questions}")
    return 1
