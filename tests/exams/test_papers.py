"""Model-written whole papers, after the layouts of well-known exams. NAME.read holds what `cloze read` prints."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from cloze.exams import canonical
from cloze.exams.characters import EAST_ASIAN
from cloze.exams.read import exam_from_bytes, exam_from_text, read_exam, text_of

PAPERS = sorted(Path(__file__).with_name("papers").glob("*.txt"))
PDF_FORMS = {"pdf": (1, 50), "two columns": (2, 50), "narrow columns": (2, 90)}  # columns, and the margin


def has_chinese_font(as_pdf):
    return "答案" in text_of(as_pdf(["A line that is long enough to be text, and 答案"]), "probe.pdf")


def contents(exam):
    """Where a line is wrapped changes the spaces in a passage, and nothing else."""
    return [
        (["".join(segment.split()) for segment in passage.segments], passage.blanks, passage.word_bank)
        for passage in exam.passages
    ]


@pytest.mark.parametrize("path", PAPERS, ids=lambda path: path.stem)
def test_a_paper_as_text(path):
    expected = path.with_suffix(".read").read_text(encoding="utf-8")
    assert canonical.as_text(read_exam(path)) == expected
    assert contents(exam_from_text(expected)) == contents(read_exam(path))


@pytest.mark.parametrize("form", ["docx", *PDF_FORMS])
@pytest.mark.parametrize("path", PAPERS, ids=lambda path: path.stem)
def test_a_paper_reads_the_same_in_word_and_as_a_pdf(path, form, as_docx, as_pdf):
    text = path.read_text(encoding="utf-8")
    if form != "docx" and "**" in text:
        pytest.skip("Markdown is not printed as it is typed")
    if form != "docx" and re.search(f"[{EAST_ASIAN}]", text) and not has_chinese_font(as_pdf):
        pytest.skip("PDFium finds no font for the Chinese text that the PDF does not embed")
    lines = text.splitlines()
    content = as_docx(lines, options_in_tables=True) if form == "docx" else as_pdf(lines, *PDF_FORMS[form])
    assert contents(exam_from_bytes(content, "paper")) == contents(read_exam(path))


@pytest.mark.parametrize(
    ("name", "margin"),
    [
        pytest.param("act_and_old_sat", 56, id="the last column is one line"),
        pytest.param("act_and_old_sat", 80, id="the last column is a key beside options"),
        pytest.param("university_entrance", 80, id="directions in Turkish wrap"),
        pytest.param("worksheet", 66, id="a key wraps between a number and its word"),
        pytest.param("cambridge", 56, id="a pasted running head wraps"),
    ],
)
def test_a_paper_reads_the_same_in_columns_of_large_type(name, margin, as_pdf, large_type):
    path = PAPERS[0].with_stem(name)
    content = as_pdf(path.read_text(encoding="utf-8").splitlines(), 2, margin)
    assert contents(exam_from_bytes(content, "paper")) == contents(read_exam(path))


@pytest.mark.parametrize("head", ["Practice Test 3\nEnglish", "READING\nPractice Test 3"])
def test_a_running_head_may_have_a_line_of_one_word(head):
    path = PAPERS[0].with_stem("cambridge")
    text = path.read_text(encoding="utf-8").replace("Practice Test 3 Reading and Use of English", head)
    assert contents(exam_from_text(text)) == contents(read_exam(path))


def test_the_command_loads_no_model_and_no_library_of_another_format():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cloze", "read"], input=PAPERS[0].read_bytes(), capture_output=True
    )
    assert run.stdout == canonical.as_text(read_exam(PAPERS[0])).encode()
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.decode().splitlines()}
    assert "cloze.exams.read" in imported
    assert not imported & {"tensorflow", "onnxruntime", "scipy", "openpyxl", "pypdfium2", "lxml", "markdown_it"}
