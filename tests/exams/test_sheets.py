"""Answer sheets, in the layouts that programs and teachers save. The names are made up."""
# ruff: noqa: E501, RUF005

import csv
import io
import zipfile

import hypothesis
import pytest
from hypothesis import strategies as st

from cloze import Blank, ClozeError, Passage, spreadsheets
from cloze.exams.sheets import sheet_from_bytes, with_shares

SEGMENTS = ("It was ", ", so she took an umbrella. The dog saw ", " cat and ", " after it. She felt very ", ".")
OPTIONS = [
    ("raining", "reading", "cooking", "singing"),
    ("the", "a", "an", "/"),
    ("slept", "wrote", "ran", "didn't run"),
    ("proud", "tall", "cheap", "worried"),
]
CLASS = [("Ann Lee", "ABCD"), ("Bo Chen", "ABDA"), ("Cy Diaz", "BA-A")]
TITLES = [
    "It was ____, so she took an umbrella.",
    "The dog saw ____ cat",
    "cat and ____ after it.",
    "She felt very ____.",
]


def exam(first=1):
    blanks = tuple(Blank(first + index, options, index) for index, options in enumerate(OPTIONS))
    return [Passage("", SEGMENTS, blanks)]


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def read(sheet, passages=None):
    content = sheet if isinstance(sheet, bytes) else (sheet if isinstance(sheet, str) else as_csv(sheet)).encode()
    return sheet_from_bytes(content, "class.csv", passages or exam())


def letters_of(sheet):
    def letter(choice):
        return "-" if choice is None else "ABCD"[choice]

    return [(pupil.name, "".join(map(letter, pupil.choices))) for pupil in sheet.pupils]


def texts(letters, skipped=""):
    pairs = zip(OPTIONS, letters, strict=True)
    return [skipped if letter == "-" else options["ABCD".index(letter)] for options, letter in pairs]


def bubbles(letters):
    return [letter.strip("-") for letter in letters]


def woven(*series):
    return [cell for cells in zip(*series, strict=True) for cell in cells]


def numbered(*patterns):
    return [pattern.format(number) for number in range(1, 5) for pattern in patterns]


def table(header, row_of, footer=()):
    return [header, *(row_of(name, letters) for name, letters in CLASS), *footer]


KEY = "ABCD"
ONES = ["1.00"] * 4
LAYOUTS = {
    "google quiz": table(
        ["Timestamp", "Username", "Total score", "Your name", "Your name [Score]", "Class"]
        + woven(TITLES, [f"{title} [Score]" for title in TITLES], [f"{title} [Feedback]" for title in TITLES]),
        lambda name, letters: (
            ["2027/01/04 9:00:00 AM GMT", "x@example.org", "3.00 / 4", name, "-- / 0", "B"]
            + woven(texts(letters), ["1.00 / 1"] * 4, [""] * 4)
        ),
    ),
    "google titles in another order, answered in letters": table(
        ["Timestamp", "What is your full name, please?", *TITLES[::-1]],
        lambda name, letters: ["1/4/2027 9:00:00", name, *bubbles(letters)[::-1]],
    ),
    "google grid": table(
        ["Timestamp", "Name", *numbered("Choose the best word for each blank [{}]")],
        lambda name, letters: ["1/4/2027 9:00:00", name, *bubbles(letters)],
    ),
    "form that numbers the name too": table(
        ["1. Name", "2. Class", *(f"{number}. {title}" for number, title in enumerate(TITLES, 3))],
        lambda name, letters: [name, "A", *bubbles(letters)],
    ),
    "form with labelled options and titles of its own": table(
        ["Marca temporal", "¿Quién eres?", "Primera", "Segunda", "Tercera", "Cuarta"],
        lambda name, letters: (
            ["4/1/2027 9:00", name]
            + [f"{letter}) {text}" if text else "" for letter, text in zip(letters, texts(letters), strict=True)]
        ),
    ),
    "microsoft forms": table(
        ["ID", "Start time", "Completion time", "Email", "Name", "Total points", "Quiz feedback", "Full name"]
        + ["Points - Full name"]
        + woven(TITLES, [f"Points - {title}" for title in TITLES], [f"Feedback - {title}" for title in TITLES]),
        lambda name, letters: (
            ["1", "1/4/27 9:00:00", "1/4/27 9:10:00", "anonymous", "", "3", "", name, ""]
            + woven([text + "\xa0" for text in texts(letters)], "1101", [""] * 4)
        ),
    ),
    "microsoft forms in German": table(
        ["ID", "Name", *numbered("Frage {}", "Punkte – Frage {}", "Feedback – Frage {}")],
        lambda name, letters: ["1", name, *woven(bubbles(letters), "1101", [""] * 4)],
    ),
    "moodle responses": table(
        ["First name", "Last name", "Email address", "State", "Time taken", "Grade/4.00"]
        + numbered("Question {}", "Response {}", "Right answer {}"),
        lambda name, letters: (
            [*name.split(), "x@example.org", "Finished", "4 mins 2 secs", "3.00"]
            + woven([f"{title}: a; b" for title in TITLES], texts(letters, "-"), texts(KEY))
        ),
        [["Overall average", "", "", "", "", "2.33"]],
    ),
    "moodle in German": table(
        ["Vorname", "Nachname", "Bewertung/4,00", *numbered("Antwort {}", "Richtige Antwort {}")],
        lambda name, letters: [*name.split(), "3,00", *woven(texts(letters, "-"), texts(KEY))],
    ),
    "moodle embedded answers": table(
        ["First name", "Surname", "Grade/4.00", "Response 1", "Right answer 1"],
        lambda name, letters: (
            [*name.split(), "3.00"]
            + ["; ".join(f"part {n}: {text}" for n, text in enumerate(texts(row), 1)) for row in (letters, KEY)]
        ),
    ),
    "moodle dragged words and a single question": table(
        ["First name", "Surname", "Response 1", "Response 2"],
        lambda name, letters: [
            *name.split(),
            " ".join(f"{{{text}}}" for text in texts(letters)[:3]),
            texts(letters)[3],
        ],
    ),
    "canvas": table(
        ["name", "id", "section", "attempt"]
        + woven([f"8810{n}: {title}" for n, title in enumerate(TITLES)], ["1.0"] * 4)
        + ["n correct", "n incorrect", "score"],
        lambda name, letters: [name, "49403", "7B", "1", *woven(texts(letters), ["1.0"] * 4), "3", "1", "3.0"],
    ),
    "canvas drop-downs": table(
        ["name", "id", "88101: It was [blank1], so she took an umbrella.", "4.0", "score"],
        lambda name, letters: [name, "49403", ",".join(filter(None, texts(letters))), "3.0", "3.0"],
    ),
    "blackboard": table(
        [
            "Username",
            "First Name",
            "Last Name",
            *numbered("Question ID {}", "Question {}", "Answer {}", "Auto Score {}"),
        ],
        lambda name, letters: (
            ["u1", *name.split()] + woven(numbered("Question ID {}"), TITLES, texts(letters, "<Unanswered>"), ONES)
        ),
    ),
    "zipgrade": table(
        ["QuizName", "QuizClass", "FirstName", "LastName", "StudentID", "Earned Points", "Key Version"]
        + numbered("Stu{}", "PriKey{}", "Points{}", "Mark{}"),
        lambda name, letters: [
            "Unit 1",
            "A",
            *name.split(),
            "0",
            "3",
            "A",
            *woven(bubbles(letters), KEY, ONES, "CCXC"),
        ],
    ),
    "zipgrade standard": table(
        ["Quiz Name", "Student First Name", "Student Last Name"]
        + numbered("#{} Student Response", "#{} Primary Answer", "#{} Grade Mark", "#{} Points Earned"),
        lambda name, letters: ["Unit 1", *name.split(), *woven(bubbles(letters), KEY, "CCXC", ONES)],
    ),
    "scanner with options, key and marks": table(
        ["Exam", "Roll No", "Name", "Grade", *numbered("Q {} Options", "Q {} Key", "Q {} Marks")],
        lambda name, letters: ["Unit 1", "17", name, "B", *woven(bubbles(letters), KEY, ONES)],
    ),
    "scanner with unused places": table(
        ["Student", *(f"Question{number}" for number in range(1, 11))],
        lambda name, letters: [name, *(letter.replace("-", "BLANK") for letter in letters), *["BLANK"] * 6],
    ),
    "option numbers": "Name,Q1,Q2,Q3,Q4\nAnn Lee,1,2,3,4\nBo Chen,1,2,4,1\nCy Diaz,2,1,,1\nAverage,1.3,1.7,3.5,2",
    "string": "Name,Answers\nAnn Lee,ABCD\nBo Chen,abda\nCy Diaz,BA-A",
    "string with a space for a skipped one": "Name;Answers;Mark\nKey;ABCD;\nAnn Lee;ABCD;4\nBo Chen;ABDA;2\nCy Diaz;BA A;0",
    "string with no header": "Ann Lee,A B C D\nBo Chen,A B D A\nCy Diaz,B A ? A",
    "strings in groups": "Name,1-2,3-4\nAnn Lee,AB,CD\nBo Chen,AB,DA\nCy Diaz,BA,-A",
    "list in a cell": 'Name,Answers\nAnn Lee,"A, B, C, D"\nBo Chen,"A,B,D,A"\nCy Diaz,"B,A,,A"',
    "numbered letters in a cell": "Name,Answers\nAnn Lee,1-4 ABCD\nBo Chen,1.A 2.B 3.D 4.A\nCy Diaz,1B 2A 4A",
    "no header": "Ann Lee,A,B,C,D\nBo Chen,A,B,D,A\nCy Diaz,B,A,,A",
    "no heading for the names": ",1,2,3,4\nAnn Lee,A,B,C,D\nBo Chen,A,B,D,A\nCy Diaz,B,A,,A",
    "pupils in columns": "Unit 1\n\nNo.,Key,Ann Lee,Bo Chen,Cy Diaz\n1,A,A,A,B\n2,B,B,B,A\n3,C,C,D,\n4,D,D,A,A\nTotal,4,4,2,0",
    "pupils in columns, under titles": [
        ["Question", *(name for name, _ in CLASS)],
        *zip(TITLES, *(texts(letters) for _, letters in CLASS), strict=True),
    ],
    "a row for each answer": [
        ["Student", "Question", "Answer", "Correct answer"],
        *([name, f"Q{n + 1}", letters[n], KEY[n]] for n in range(4) for name, letters in CLASS),
    ],
    "a teacher's own": (
        "Class 7B,,Unit 1\r\n\r\n,Key,A,B,C,D\r\nNo.,Name,Cloze,,,,Total\r\n,,1,2,3,4,\r\n,Points,1,1,1,1,4\r\n"
        "1,Ann Lee,a,(B),C.,Ｄ,4\r\n2, Bo Chen ,A ,B,D. didn’t run,A,2\r\n3,Cy Diaz,B,A,?,A,0\r\n4,,,,,,\r\n\r\n"
        ",% correct,67%,67%,33%,33%,\r\n,How many got it right,2,2,1,1,\r\n,Most common answer,A,B,C,A,\r\nPrinted 4/1/2027"
    ),
    "Chinese": "序号,姓名,第1题,第2题,第3题,第4题,总分\n,答案,A,B,C,D,\n1,Ann Lee,A,B,C,D,4\n2,Bo Chen,A,B,D,A,2\n3,Cy Diaz,B,A,,A,0",
    "microsoft forms with one title for all": table(
        ["ID", "Email", "Name", "Name2", "Choose the correct answer", *numbered("Choose the correct answer{}")[1:]],
        lambda name, letters: ["1", "anonymous", "", name, *bubbles(letters)],
    ),
    "headings with their points": table(
        ["Name", "Full name (first and last)", *numbered("Question {} (1 point)")],
        lambda name, letters: ["", name, *bubbles(letters)],
    ),
    "headings with the part's number": table(
        ["Name", *numbered("Test 2 Q{}")[::-1]], lambda name, letters: [name, *bubbles(letters)[::-1]]
    ),
    "a quiz game's overview": [
        ["#", "Question", "Question Type", "Question Accuracy", "Correct", *(name for name, _ in CLASS)],
        *zip(
            "1234", TITLES, ["Multiple Choice"] * 4, ["67%"] * 4, "2211", *(texts(row) for _, row in CLASS), strict=True
        ),
    ],
    "typed list": "Ann Lee: ABCD\nBo Chen ABDA\n\nCy Diaz     BA-A",
    "noughts for no answer": "Name,1,2,3,4\nMs Roy (key),A,B,C,D\nAnn Lee,A,B,C,D\nBo Chen,A,B,D,A\nClass 7E\nCy Diaz,B,A,0,A",
    "header repeated": "Name,1,2,3,4\nAnn Lee,A,B,C,D\nBo Chen,A,B,D,A\nName,1,2,3,4\nCy Diaz,B,A,,A",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_class(layout):
    assert letters_of(read(LAYOUTS[layout])) == CLASS


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "numbered letters in a cell"])
def test_a_sheet_that_counts_from_one_suits_an_exam_that_does_not(layout):
    assert letters_of(read(LAYOUTS[layout], exam(first=41))) == CLASS


@pytest.mark.parametrize("layout", [name for name, rows in LAYOUTS.items() if isinstance(rows, list)])
def test_a_workbook_reads_as_its_csv_does(layout):
    width = len(LAYOUTS[layout][0])
    rows = [[*row, *[""] * (width - len(row))] for row in LAYOUTS[layout]]
    assert letters_of(read(spreadsheets.as_workbook({"Sheet1": rows}))) == CLASS


@pytest.mark.parametrize(
    "layout",
    [
        "moodle responses",
        "moodle embedded answers",
        "zipgrade",
        "pupils in columns",
        "a row for each answer",
        "Chinese",
    ],
)
def test_the_sheets_own_key_is_kept(layout):
    assert read(LAYOUTS[layout]).key == (0, 1, 2, 3)


@pytest.mark.parametrize("corner", ["Question", "Name", ""])
@pytest.mark.parametrize("pattern", ["Pupil {}", "Student{}"])
def test_numbered_pupils_in_columns_are_not_questions(corner, pattern):
    rows = [[corner, *numbered(pattern)], *([number, *letter * 4] for number, letter in enumerate("ABDA", 1))]
    assert letters_of(read(rows)) == [(name, "ABDA") for name in numbered(pattern)]


def test_a_register_number_does_not_turn_the_sheet_on_its_side():
    rows = [["No", "Name", 1, 2, 3, 4], *([number, "ABCDAB"[number], *"ABDA"] for number in range(1, 6))]
    assert letters_of(read(rows)) == [(name, "ABDA") for name in "BCDAB"]


def test_the_exams_own_numbers_are_picked_from_a_whole_papers_sheet():
    rows = [["Name", *range(1, 9)], ["Ann", *"DDCABDAD"]]
    for sheet in (read(rows, exam(first=3)), read("Name,Answers\nAnn,DDCABDAD", exam(first=3))):
        assert letters_of(sheet) == [("Ann", "CABD")]
        assert sheet.notes == ("Not marked, as the exam lacks them: 4 more of the sheet's questions.",)


def test_a_forms_download_needs_no_unzipping():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("Quiz.csv", as_csv(LAYOUTS["google quiz"]))
    assert letters_of(read(file.getvalue())) == CLASS


def test_no_pupil_is_dropped_or_merged():
    rows = "Name,1,2,3,4\nAlicia Key,A,B,C,D\nMax,A,A,A,A\nMax,B,B,B,B\nMark,,,,\nDee Total,off sick,,,\n,C,C,C,C\nEd,1,2,3,4"
    sheet = read(rows)
    assert [(pupil.name, pupil.answered) for pupil in sheet.pupils] == [
        *[("Alicia Key", True), ("Max", True), ("Max", True), ("Mark", False), ("Dee Total", False)],
        *[("Row 7", True), ("Ed", True)],
    ]
    assert sheet.notes == ("These names come more than once, and each is marked apart: Max (row 3, row 4).",)


def test_every_row_that_is_set_aside_is_named():
    (note,) = read("Name,1,2,3,4\nKey,A,B,C,D\nAnn,A,B,C,D\nTotal,1,1,1,1").notes
    assert note == "Not counted as pupils: row 2 (Key); row 4 (Total)."


def test_two_marks_or_an_unused_bubble_count_as_wrong_and_are_named():
    sheet = read('Name,1,2,3,4\nAnn,AB,"A, C",E,D\nBo,A,B,C,D')
    assert letters_of(sheet)[0] == ("Ann", "---D")
    assert "row 2, question 1; row 2, question 2; row 2, question 3" in sheet.notes[0]


def test_a_is_a_letter_or_a_word_as_the_rest_of_the_sheet_is():
    assert letters_of(read("Name,1,2,3,4\nAnn,a,a,c,d")) == [("Ann", "AACD")]
    assert letters_of(read("Name,1,2,3,4\nAnn,raining,a,ran,tall\nBo,,/,,")) == [("Ann", "ABCB"), ("Bo", "-D--")]


def test_the_text_of_a_shuffled_option_counts_for_more_than_its_letter():
    assert letters_of(read("Name,1,2,3,4\nAnn,C. raining,A. a,B. ran,A. worried")) == [("Ann", "ABCD")]


def test_a_workbook_may_have_a_sheet_for_each_class():
    header = ["Name", 1, 2, 3, 4]
    first = [header, ["Ann", *"ABCD"]]
    sheets = {"About": [["Unit 1"]], "7A": first, "Copy": first, "7B": [header, ["Bo", *"ABDA"]]}
    sheet = read(spreadsheets.as_workbook(sheets | {"Marks": [header, ["Bo", 1, 1, 0, 0]]}))
    assert [(pupil.name, pupil.place) for pupil in sheet.pupils] == [("Ann", "7A, row 2"), ("Bo", "7B, row 2")]
    assert [note.split("'")[1] for note in sheet.notes] == ["Copy", "About", "Marks"]


@pytest.mark.parametrize("header", ["Name,1,2", "Name,1,1"])
def test_passages_that_each_count_from_one(header):
    one = Passage("", ("I", "."), (Blank(1, ("went", "go")),))
    first, second = with_shares([one, one], read(f"{header}\nAnn,A,B\nBo,A,\nAbsent,,", [one, one]))
    assert (first.blanks[0].shares, second.blanks[0].shares) == ((1, 0), (0, 0.5))


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Name,1,2,3\nP,A,B,C", "no column for question 4"),
        ("Name,1,2,3,5\nP,A,B,C,D", "no column for question 4"),
        ("P1,A,B\nP2,A,B", "no column for question"),
        ("Name,1,2,3,4,4\nP,A,A,B,A,B", "several columns for question 4"),
        ("Name,1,2,3,4\nP,A,A,A,A\nP,A,F,A,A", "row 3: 'F' is not an option of question 2"),
        ("Name,1,2,3,4\nP,raining,a,ran,tall\nP,snowing,,,", "row 3: 'snowing' is not an option of question 1"),
        ("Name,1,2,3,4\nP,1,0,1,1\nP,1,1,1,1\nTotal,2,1,2,2", "seems to hold marks"),
        ("\ufeffName,1,2,3,4\nP,✓,✗,✓,✓", "seems to hold marks"),
        (
            "Name,Grade/4.00,Q. 1 /1.00,Q. 2 /1.00,Q. 3 /1.00,Q. 4 /1.00\nP,3.00,1.00,0.00,1.00,1.00",
            "seems to hold marks",
        ),
        ("Name,1,2,3,4\nLee, A,A,B,C,D", "row 2 has more cells"),
        ("Name,Answers\nP,ABCD\nQ,ABD", "row 3: 'ABD' has 3 answers, and should have 4"),
        ("Name,1,2,3,4\nKey A,A,B,C,D\nKey B,D,C,B,A\nP,A,B,C,D", "several versions"),
        ("Name,1,2,3,4\nP,red,green,blue,pink\nQ,red,red,blue,grey", "does not hold this exam's options"),
        ("Name,Q1,Q2,Q3,Q4\nP,0,1,2,3\nQ,3,2,2,1", "row 2: '0' is not an option"),
        ("Name,1,2,3,4\n", "no pupil's answers"),
        ("", "no pupil's answers"),
    ],
)
def test_what_cannot_be_read_is_named(sheet, message):
    with pytest.raises(ClozeError, match=message):
        read(sheet)


@hypothesis.given(
    st.sampled_from(["Name,1,2,3,4\n", "Name,Answers\n", ""]), st.text('AaBCx0123,;\t\n"(){}-', max_size=60)
)
def test_any_sheet_gives_choices_or_a_message(header, body):
    try:
        sheet = read(header + body)
    except ClozeError:
        return
    assert all(len(pupil.choices) == 4 and set(pupil.choices) <= {None, 0, 1, 2, 3} for pupil in sheet.pupils)
