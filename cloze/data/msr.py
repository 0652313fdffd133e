"""MSR Sentence Completion (Zweig and Burges), as a pair of CSV files or in its makers' machine format."""

import csv
import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.read import parse
from cloze.passage import LETTERS, Blank, Passage

_PAIRS = (
    ("testing_data.csv", "test_answer.csv"),
    ("holmes.machine_format.questions.txt", "holmes.machine_format.answers.txt"),
)
FILES = frozenset(itertools.chain(*_PAIRS))
_LINE = re.compile(r"\s*(\d+)([a-z])\)\s*(.*?)\[(.+?)\](.*?)\s*")


def read_splits(texts: Mapping[str, str]) -> dict[str, list[Passage]]:
    """Takes the FILES by name. The test split is every question, and the validation split is the first half."""
    questions, answers = max(_PAIRS, key=lambda pair: sum(name in texts for name in pair))
    for name in (questions, answers):
        if name not in texts:
            raise ClozeError(f"MSR Sentence Completion needs both {questions} and {answers}")
    if questions.endswith(".csv"):
        passages = parse(texts[questions], questions)
        with storage.reading(answers):
            rows = csv.reader(filter(str.strip, texts[answers].splitlines()))
            key = {int(number): letter.strip() for number, letter in rows if number.strip().isdecimal()}
    else:
        passages = list(_passages(_lines(texts[questions], questions), questions))
        key = {int(line[1]): line[2] for line in _lines(texts[answers], answers)}
    keyed = []
    for place, passage in enumerate(passages):
        blank = passage.blanks[0]
        if (letter := key.get(blank.number, "").upper()) not in set(LETTERS[: len(blank.options)]):
            raise ClozeError(f"{answers} has no answer to question {blank.number}")
        level = "last_half" if place >= len(passages) / 2 else None
        blanks = (dataclasses.replace(blank, answer=LETTERS.index(letter)),)
        keyed.append(dataclasses.replace(passage, blanks=blanks, level=level))
    return {"train": [], "valid": [passage for passage in keyed if not passage.level], "test": keyed}


def _lines(text: str, name: str) -> Iterator[re.Match[str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if match := _LINE.fullmatch(line[:5000]):
            yield match
        elif line.strip():
            raise ClozeError(f"{name}, line {number}: expected a line such as '12c) He [ran] home.'")


def _passages(lines: Iterable[re.Match[str]], name: str) -> Iterator[Passage]:
    for number, group in itertools.groupby(lines, lambda line: int(line[1])):
        own: Sequence[re.Match[str]] = sorted(group, key=lambda line: line[2])
        if not LETTERS.startswith("".join(line[2] for line in own).upper()):
            raise ClozeError(f"{name}: question {number} lacks an option, or has one twice")
        yield Passage(f"{name}#{number}", (own[0][3], own[0][5]), (Blank(number, tuple(line[4] for line in own)),))
