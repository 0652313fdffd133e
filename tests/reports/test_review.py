import csv
import io
import json

import pytest

from cloze import Answer, Blank, Passage
from cloze.exams.exam import LeftOut
from cloze.models.solver import NOT_ENGLISH
from cloze.reports import review
from cloze.reports.solutions import FORMATS, Solution


def answer(options, probabilities, key=None, **settings):
    blank = Blank(1, tuple(options), key)
    return Answer(Passage("exam", ("I ", " it."), (blank,)), blank, probabilities, **settings)


@pytest.mark.parametrize(
    ("options", "probabilities", "key", "fits", "expected"),
    [
        ("abcd", (0.9, 0.05, 0.03, 0.02), 0, None, []),
        ("abcd", (0.6, 0.3, 0.05, 0.05), 1, None, []),
        ("abcd", (0.9, 0.05, 0.03, 0.02), 3, None, ["The key says D"]),
        ("abcd", (0.02, 0.48, 0.49, 0.01), None, None, ["Two options may fit: C"]),
        ("abad", (0.49, 0.01, 0.49, 0.01), 2, None, ["Options A and C"]),
        ("aAcd", (0.9, 0.05, 0.03, 0.02), 0, None, []),
        ("abcdefgh", (0.16, 0.11, 0.13, 0.12, 0.12, 0.12, 0.12, 0.12), 1, None, []),
        ("abc", (0.95, 0.04, 0.01), 1, (True, True, False), ['Two options may fit: A "a" and B "b".']),
        ("abc", (0.95, 0.04, 0.01), 2, (True, True, False), ["The key says C", "Two options may fit"]),
        ("abc", (0.9, 0.04, 0.06), 0, (True, True, True), ['Several options may fit: A "a", C "c" and B "b".']),
    ],
)
def test_concerns(options, probabilities, key, fits, expected):
    sentences = review.concerns(answer(options, probabilities, key, fits=fits))
    assert [sentence[: len(start)] for sentence, start in zip(sentences, expected, strict=True)] == expected


@pytest.fixture
def solution():
    answers = [answer("ab", (0.9, 0.1), 0), answer("ab", (0.5, 0.5), 1, unjudged=NOT_ENGLISH)]
    left_out = [LeftOut(7, "line 3", "not a <cloze> item", blanks_before=1)]
    return Solution("exam", "model", answers, left_out=left_out)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_says_what_was_not_answered(solution, form):
    text = FORMATS[form](solution)
    assert NOT_ENGLISH in text and "line 3" in text
    assert ("<cloze>" in text) == (form != "html")
    assert "50%" not in text and "0.5" not in text


def test_records_keep_the_exams_order_and_give_no_verdict_on_other_languages(solution):
    records = [json.loads(line) for line in FORMATS["jsonl"](solution).splitlines()]
    assert [(record["blank"], record["answer"]) for record in records] == [(1, "A"), (7, None), (1, None)]
    assert len({tuple(record) for record in records}) == 1
    rows = csv.DictReader(io.StringIO(FORMATS["csv"](solution)))
    assert [row["answer"] for row in rows] == ["A", "", ""]
    assert review.verdict(solution.answers) == "The model agrees with the key on 1 of 1 blanks (100%)."
