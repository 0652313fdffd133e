import csv
import dataclasses
import io

import numpy as np
import openpyxl
import pytest

from cloze import Answer, Blank, ClozeError, Passage
from cloze.exams.sheets import AnswerSheet, Pupil
from cloze.reports import marks_files
from cloze.reports.marks import MissingKey, mark


def exam(key):
    return [
        Passage(
            "", ("I ", "."), (Blank(number, ("go", "went", "<b>gone"), None if letter == "-" else "ABC".index(letter)),)
        )
        for number, letter in enumerate(key, 1)
    ]


def choices(letters):
    return tuple(None if letter == "-" else "ABC".index(letter) for letter in letters)


def sheet(*answers, key=None, names=()):
    names = names or [f"P{number}" for number in range(len(answers))]
    pupils = (
        Pupil(name, "", "row 1", choices(row), bool(row.strip("-"))) for name, row in zip(names, answers, strict=True)
    )
    return AnswerSheet(tuple(pupils), key and choices(key))


class Model:
    """Always chooses one letter, and keeps the numbers that it was asked about."""

    def __init__(self, letter):
        self.probabilities = tuple(0.9 if letter == option else 0.05 for option in "ABC")
        self.asked = []

    def __call__(self, passages):
        self.asked += [passage.blanks[0].number for passage in passages]
        return [Answer(passage, passage.blanks[0], self.probabilities) for passage in passages]


def test_scores_and_figures_of_a_small_class():
    marks = mark(exam("AAAA"), sheet("AAAA", "AAAB", "AB-B", "BBCA", "----"))
    assert [(row.score, row.percent, row.missed) for row in marks.pupils[:3]] == [
        (4, 100, ()),
        (3, 75, ("4",)),
        (1, 25, ("2", "3", "4")),
    ]
    third = marks.questions[2]
    assert (third.difficulty, third.discrimination, third.counts, third.skipped) == (50, 1, (2, 0, 1), 1)
    assert (
        marks_files.summary(marks) == "4 pupils answered, with a mean of 2.2 out of 4 (56%). 1 more answered nothing."
    )


def test_discrimination_is_the_top_27_percent_less_the_bottom():
    generator = np.random.default_rng(0)
    first = generator.random(100) < np.linspace(0.1, 0.9, 100)
    rows = ["BA"[int(is_right)] + "A" * rank + "B" * (99 - rank) for rank, is_right in enumerate(first)]
    marks = mark(exam("A" * 100), sheet(*generator.permutation(rows)))
    assert marks.questions[0].discrimination == pytest.approx(first[-27:].mean() - first[:27].mean())


def test_the_order_of_tied_pupils_changes_nothing():
    rows = ["AA", "BA", "AA", "CB", "AB"]
    assert mark(exam("AA"), sheet(*rows)).questions == mark(exam("AA"), sheet(*rows[::-1])).questions


CLASS = ("AAAB", "AAAB", "ABBA", "BBAA", "BBBA", "CCAA")


@pytest.mark.parametrize(("letter", "flagged"), [("B", ["4"]), ("A", []), ("C", [])])
def test_a_flag_needs_the_strong_pupils_and_the_model_to_agree(letter, flagged):
    model = Model(letter)
    marks = mark(exam("AAAA"), sheet(*CLASS), model)
    assert [question.label for question in marks.flagged] == flagged
    assert model.asked == [4]
    assert [row.score for row in marks.pupils] == [3, 3, 2, 2, 1, 2]


def test_marks_do_not_wait_on_a_model_that_cannot_be_loaded():
    def offline(passages):
        raise ClozeError("No network.")

    marks = mark(exam("AAAA"), sheet(*CLASS), offline)
    assert marks.pupils[0].score == 3
    assert "No network." in marks.notes[0] and "in question 4" in marks.notes[1]


def test_the_models_answers_are_a_key_only_when_asked_for_and_every_format_says_so():
    with pytest.raises(MissingKey, match="no key for question 2"):
        mark(exam("A-"), sheet("AB"), Model("B"))
    marks = mark(exam("A-"), sheet("AB"), Model("B"), model_key=True)
    assert marks.pupils[0].score == 2
    for form in ("text", "csv", "html"):
        assert b"answers for question 2, not a teacher" in marks_files.FORMATS[form](marks, "Exam")


def test_the_sheets_key_fills_in_for_the_exams_but_never_overrules_it():
    marks = mark(exam("A-"), sheet("AB", key="CB"))
    assert marks.pupils[0].score == 2
    assert "question 2, so the sheet's own key" in marks.notes[0] and "differs in question 1" in marks.notes[1]


def test_an_option_that_repeats_the_keys_text_is_right():
    (passage,) = exam("A")
    twins = dataclasses.replace(passage, blanks=(Blank(1, ("go", "went", "go"), 0),))
    assert [row.score for row in mark([twins], sheet("C", "B")).pupils] == [1, 0]


def test_names_stay_text_in_every_format():
    names = ["=1+1", "<img src=x>", "\x1b[31m007"]
    marks = mark(exam("A"), sheet("A", "B", "-", names=names))
    rows = list(csv.DictReader(io.StringIO(marks_files.as_csv(marks, "").decode())))
    assert [(row["name"], row["score"], row["note"]) for row in rows] == [
        ("'=1+1", "1", ""),
        ("<img src=x>", "0", ""),
        (" [31m007", "0", "answered nothing"),
    ]
    workbook = openpyxl.load_workbook(io.BytesIO(marks_files.as_workbook(marks, "=A1")))
    name, score = workbook["Pupils"][2][:2]
    assert (name.value, name.data_type, score.value, workbook["Notes"]["A1"].data_type) == ("=1+1", "s", 1, "s")
    page = marks_files.as_html(marks, "<i>")
    assert b"<img" not in page and b"<b>gone" not in page and b"<i>" not in page and b"&lt;img src=x&gt;" in page
    assert b"\x1b" not in marks_files.as_text(marks, "")
