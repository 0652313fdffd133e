import csv

import openpyxl
import pytest

EXAM = "She __1__ home, and saw __2__ dog.\n1. A. went B. blue\n2. A. an B. a\n"


@pytest.fixture(scope="module", autouse=True)
def files(cloze):
    (cloze.folder / "unkeyed.txt").write_text(EXAM)
    (cloze.folder / "keyed.txt").write_text(EXAM + "Answers: 1-2 AB\n")
    (cloze.folder / "7b.csv").write_text("Name,Q1,Q2\nAnn,A,B\nBo,B,B\nAnn,,\n")


def test_csv_has_a_row_for_each_pupil_and_needs_no_model(cloze):
    run = cloze("mark", "keyed.txt", "--pupils=7b.csv", "--format=csv", "--model=/no/such/model")
    rows = [(row["name"], row["score"], row["missed"], row["note"]) for row in csv.DictReader(run.out.splitlines())]
    assert rows == [("Ann", "2", "", ""), ("Bo", "1", "1", ""), ("Ann", "0", "", "answered nothing")]
    assert run.err == "These names come more than once, and each is marked apart: Ann (row 2, row 4).\n"


def test_the_outputs_name_gives_its_format_and_never_replaces_the_sheet(cloze):
    cloze("mark", "keyed.txt", "--pupils=7b.csv", "--output=marks.xlsx")
    assert openpyxl.load_workbook(cloze.folder / "marks.xlsx").sheetnames == ["Pupils", "Questions", "Notes"]
    assert "would be replaced" in cloze("mark", "keyed.txt", "--pupils=7b.csv", "--output=7b.csv", fails=True).err


def test_without_a_key_nothing_is_marked(cloze):
    run = cloze("mark", "unkeyed.txt", "--pupils=7b.csv", fails=True)
    assert "no key" in run.err and "--model_key" in run.err and run.out == ""


def test_the_shared_sheets(shared):
    from cloze.exams.read import read_exam
    from cloze.exams.sheets import read_sheet
    from cloze.reports.marks import mark

    folder = shared / "exams" / "classes"
    if not folder.exists():
        pytest.skip("the test data has no answer sheets")
    passages = read_exam(folder / "exam.txt").passages
    for path in folder.glob("*.csv"):
        marks = mark(passages, read_sheet(path, passages))
        assert [(row.pupil.name, row.score) for row in marks.pupils] == [("Pupil 1", 4), ("Pupil 2", 3), ("Pupil 3", 1)]
