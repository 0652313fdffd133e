"""Input past a limit is refused with a message, in a process that may not take over 1 GB of memory."""

import io
import json
import subprocess
import sys
import zipfile
import zlib

import openpyxl
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from cloze.errors import ClozeError
from cloze.exams.formats import files, pdf, records
from cloze.exams.lines import MOST_LINES
from cloze.exams.read import exam_from_bytes, exam_from_text

READ_UNDER_CAP = """
import resource, sys
import cloze.exams.read as reader, psutil
cap = psutil.Process().memory_info().vms + 10**9
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        reader.read_exam(path)
        print("read")
    except reader.ClozeError as error:
        print(str(error).splitlines()[0])
"""


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output:
        for name, content in members.items():
            output.writestr(name, content)
    return file.getvalue()


def word_file(body):
    return archive({"word/document.xml": b'<w:document xmlns:w="w"><w:body>' + body + b"</w:body></w:document>"})


def workbook_with_far_cells():
    workbook = openpyxl.Workbook()
    for row in range(1, 400):
        workbook.active.cell(row, 16_000, "x")
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def oversized_files():
    drawing = zlib.compress(b"0 0 1 1 re f\n" * (pdf.MOST_STREAM_BYTES // 12), 1)
    entities = b'<!DOCTYPE questestinterop [<!ENTITY a "aaaa">]><questestinterop>&a;</questestinterop>'
    return {
        "long.docx": (word_file(b"<w:p/>" * (files.MOST_XML_BYTES // 5)), "over the limit of 20 MB"),
        "wide.xlsx": (workbook_with_far_cells(), "over the limit of 5,000,000 cells"),
        "drawing.pdf": (b"%PDF-1.4\n1 0 obj <</Filter/FlateDecode>>stream\n" + drawing, "over the limit of 10 MB"),
        "lists.json": (b"[" + b"[]," * records.MOST_VALUES + b"[]]", "over the limit of 4,000,000 values"),
        "rows.csv": (b"question,A,B\n" + b"_,a,b\n" * 400_001, "over the limit of 400,000 rows"),
        "lines.txt": (b"\n" * (MOST_LINES + 1), f"over the limit of {MOST_LINES:,} lines"),
        "long.txt": (b"word " * (files.MOST_PAPER_BYTES // 4), "over the limit of 10 MB"),
        "entities.zip": (archive({"quiz.xml": entities}), "defines XML entities"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on a process's memory")
def test_oversized_files_are_refused_within_a_gigabyte(tmp_path):
    cases = oversized_files()
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", READ_UNDER_CAP, *(tmp_path / name for name in cases)]
    messages = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for message, (name, (_, expected)) in zip(messages, cases.items(), strict=True):
        assert name in message and expected in message


def picture_pages(*texts):
    from PIL import Image

    file = io.BytesIO()
    canvas = Canvas(file)
    for text in texts:
        canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 500, 500)
        canvas.drawString(50, 700, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def test_a_scan_is_called_one():
    with pytest.raises(ClozeError, match=r"scan\.pdf is a scan.*OCR"):
        exam_from_bytes(picture_pages("", ""), "scan.pdf")


def test_a_scanned_page_among_others_is_listed():
    exam = exam_from_bytes(picture_pages("1. She ____ home late last night. A. go B. went", ""), "paper.pdf")
    assert [str(item) for item in exam.left_out] == ["page 2: it is a picture, with no text to read"]


def test_a_passage_that_very_many_questions_share_is_refused():
    questions = [{"question": "She ____ home.", "options": ["go", "went"]}] * 1000
    with pytest.raises(ClozeError, match="each with its passage"):
        exam_from_text(json.dumps({"passage": "It rained. " * 50_000, "questions": questions}))
