"""MSR Sentence Completion (Zweig and Burges), as a pair of CSV files or in its makers' machine format."""

import csv
import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.formats.files import decode
from cloze.exams.read import exam_from_bytes
from cloze.passage import LETTERS, Blank, Passage

_CSV_FILES = ("testing_data.csv", "test_answer.csv")
_MACHINE_FILES = ("holmes.machine_format.questions.txt", "holmes.machine_format.answers.txt")
FILES = frozenset((*_CSV_FILES, *_MACHINE_FILES))

_LINE = re.compile(r"\s*(?P<number>\d{1,9})(?P<letter>[a-z])\)\s*(?P<before>.*?)\[(?P<option>.+?)\](?P<after>.*?)\s*")
_LONGEST_LINE = 5000


def read_splits(files: Sequence[tuple[str, bytes]]) -> dict[str, list[Passage]]:
    """Takes the FILES, each (name, content). The test split is every question, and the validation split half."""
    contents = dict(files)
    if len(contents) < len(files):
        raise ClozeError("There are two different copies of MSR Sentence Completion's files. Keep one.")
    questions, answers = max(_CSV_FILES, _MACHINE_FILES, key=lambda pair: len(contents.keys() & pair))
    if questions not in contents or answers not in contents:
        raise ClozeError(f"MSR Sentence Completion needs both {questions} and {answers}")
    if questions in _CSV_FILES:
        passages = _csv_passages(contents[questions], questions)
        key = _csv_key(contents[answers], answers)
    else:
        passages = list(_machine_passages(contents[questions], questions))
        key = {int(line["number"]): line["letter"] for line in _machine_lines(contents[answers], answers)}

    test = []
    for place, passage in enumerate(passages):
        blank = passage.blanks[0]
        letter = key.get(blank.number, "").upper()
        if letter not in set(LETTERS[: len(blank.options)]):
            raise ClozeError(f"{answers} has no answer to question {blank.number}")
        answered = dataclasses.replace(blank, answer=LETTERS.index(letter))
        level = "last_half" if place >= len(passages) / 2 else None
        test.append(dataclasses.replace(passage, blanks=(answered,), level=level))
    first_half = [passage for passage in test if not passage.level]
    return {"train": [], "valid": first_half, "test": test}


def _csv_passages(content: bytes, name: str) -> list[Passage]:
    exam = exam_from_bytes(content, name)
    if exam.left_out:
        raise ClozeError(f"{name}: {exam.left_out[0]}")
    return list(exam.passages)


def _csv_key(content: bytes, name: str) -> dict[int, str]:
    lines = decode(content, name).splitlines()
    with storage.reading(name):
        rows = list(csv.reader(lines))
    return {int(row[0]): row[1].strip() for row in rows if len(row) == 2 and row[0].strip().isdecimal()}


def _machine_lines(content: bytes, name: str) -> Iterator[re.Match[str]]:
    for number, line in enumerate(decode(content, name).splitlines(), 1):
        if match := _LINE.fullmatch(line[:_LONGEST_LINE]):
            yield match
        elif line.strip():
            raise ClozeError(f"{name}, line {number}: expected a line such as '12c) He [ran] home.'")


def _machine_passages(content: bytes, name: str) -> Iterator[Passage]:
    for number, group in itertools.groupby(_machine_lines(content, name), lambda line: int(line["number"])):
        lines = sorted(group, key=lambda line: line["letter"])
        letters = "".join(line["letter"] for line in lines)
        if not LETTERS.startswith(letters.upper()):
            raise ClozeError(f"{name}: question {number} lacks an option, or has one twice")
        blank = Blank(number, tuple(line["option"] for line in lines))
        yield Passage(f"{name}#{number}", (lines[0]["before"], lines[0]["after"]), (blank,))
