import hypothesis
import pytest
from hypothesis import strategies as st

from cloze import Blank, ClozeError, Passage
from cloze.exams.pupils import with_shares

BLANKS = (Blank(21, ("the", "an", "a"), 2), Blank(22, ("went", "go", "didn't go"), 0))
EXAM = [Passage("", ("I saw", "cat and", "home."), BLANKS)]
SHARES = [(0.25, 0, 0.75), (0.5, 0, 0.25)]


@pytest.mark.parametrize(
    "sheet",
    [
        "Name,21,22\nP1,C,A\nP2,C,A\nP3,A,C\nP4,C,\n",
        'Class 7\r\n\r\nNo.;Pupil;Q22;Q21;Total\r\n1;"X; Y";a;c;2\r\n2;P;(A);c ;2\r\n3;P;C;A;0\r\n4;P;AB;C;1\r\n',
        "\tQuestion 21\tQuestion 22\nKey\tC\tA\nP1\t3\t1\nP2\t3\t1\nP3\t1\t3\nP4\t3\t-\nP5\t\t\nAverage\t0.75\t0.5\n",
        "Timestamp,21. I saw __ cat,21. I saw __ cat [Score],22. and __ home\n"
        "9:00,a,1,went\n9:01,a,1,Went\n9:02,the,0,didn’t go\n9:03,a,1,\n",
        '姓名,第21题,第22题\n甲,Ｃ,A. went\n乙,C,A. went\n丙,A,C. didn\'t go\n丁,C,"A,B"\n',
    ],
)
def test_sheets_as_they_are_exported(sheet):
    assert [blank.shares for blank in with_shares(EXAM, sheet, "class.csv")[0].blanks] == SHARES


def test_passages_that_each_count_from_one_are_numbered_straight_through():
    one = Passage("", ("I", "."), (Blank(1, ("went", "go")),))
    first, second = with_shares([one, one], "Name,1,2\nP,A,B", "")
    assert (first.blanks[0].shares, second.blanks[0].shares) == ((1, 0), (0, 1))


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Name,21\nP,A", "no column for question 22"),
        ("P1,A,B\nP2,A,B", "no column for question 21"),
        ("Name,21,22,22\nP,A,A,B", "several columns for question 22"),
        ("Name,21,22\nP,A,A\nP,A,F", "row 3: 'f' is not an option of question 22"),
        ("Name,21,22\nP,1,0\nP,1,1", "seems to hold marks"),
        ("Name,21,22\nX, Y,A,B", "row 2 has more cells"),
        ("Name,21,22\n", "no pupil's answers"),
    ],
)
def test_what_cannot_be_read_is_named(sheet, message):
    with pytest.raises(ClozeError, match=message):
        with_shares(EXAM, sheet, "class.csv")


@hypothesis.given(st.text('AaBCx0123,;\t\n"()', max_size=40))
def test_any_sheet_gives_shares_or_a_message(body):
    try:
        blanks = with_shares(EXAM, f"Name,21,22\n{body}", "")[0].blanks
    except ClozeError:
        return
    assert all(0 <= sum(blank.shares) <= 1 + 1e-9 for blank in blanks)
