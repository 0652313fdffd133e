"""Typesets lines of text as a teacher's Word file or a publisher's PDF.

In the lines, `__7__` and `____` are blanks, which are drawn as underlines, and `«text»` is highlighted.
"""

import io
import re
from pathlib import Path

import docx
import matplotlib
import pytest
from docx.enum.text import WD_COLOR_INDEX
from reportlab.lib.pagesizes import A4
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

BLANK = r"_{2,}\d+_{2,}|_{3,20}(?!_)"
EAST_ASIAN = "\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef"
SIZE, PITCH, MARGIN, GUTTER = 8, 12, 50, 24


def word_file(lines, options_in_tables=False):
    document = docx.Document()
    for line in lines:
        if options_in_tables and "\t" in line:
            texts = line.split("\t")
            for cell, text in zip(document.add_table(1, len(texts)).rows[0].cells, texts, strict=True):
                add_runs(cell.paragraphs[0], text)
        else:
            add_runs(document.add_paragraph(), line)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def add_runs(paragraph, text):
    for piece in filter(None, re.split(f"((?<!_)(?:{BLANK})|«.*?»)", text)):
        if re.fullmatch(BLANK, piece):
            paragraph.add_run(f"   {piece.strip('_')}   ").underline = True
        elif piece.startswith("«"):
            paragraph.add_run(piece.strip("«»")).font.highlight_color = WD_COLOR_INDEX.YELLOW
        else:
            paragraph.add_run(piece)


class Typesetter:
    def __init__(self, column_count, margin):
        if "Sans" not in pdfmetrics.getRegisteredFontNames():
            pdfmetrics.registerFont(TTFont("Sans", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")))
            pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
        self.file = io.BytesIO()
        self.canvas = Canvas(self.file, pagesize=A4)
        self.column_count = column_count
        self.margin = margin
        self.width = (A4[0] - 2 * margin - GUTTER * (column_count - 1)) / column_count
        self.column = 0
        self.x = 0
        self.y = A4[1] - 100
        self.is_highlighting = False

    def add_line(self, line):
        line = re.sub(r"(?<![^\t«])(\w{1,2})\t(?=.*[a-z])", r"\1    ", line)  # a label's tab is short
        for piece in re.findall(rf"(?<!_)(?:{BLANK})|\t| +|[«»]|[{EAST_ASIAN}]|_+|[^\s_«»{EAST_ASIAN}]+", line):
            if piece == "\t":
                stop = self.width / 4
                self.x = ((self.x + SIZE) // stop + 1) * stop
            elif piece in "«»":
                self.is_highlighting = piece == "«"
            elif piece.isspace():
                self.x += len(piece) * pdfmetrics.stringWidth(" ", "Sans", SIZE)
            else:
                self.add_word(piece)
        self.next_line()

    def add_word(self, word):
        font = "STSong-Light" if re.match(f"[{EAST_ASIAN}]", word) else "Sans"
        is_blank = re.fullmatch(BLANK, word)
        word = word[:40]
        width = 32 if is_blank else pdfmetrics.stringWidth(word, font, SIZE)
        if self.x + width > self.width and not re.fullmatch(r"\W{1,2}", word):
            self.next_line()
        left = self.margin + self.column * (self.width + GUTTER) + self.x
        if self.is_highlighting:
            self.canvas.setFillColorRGB(1, 1, 0)
            self.canvas.rect(left, self.y - 2, width, SIZE + 2, stroke=0, fill=1)
            self.canvas.setFillColorRGB(0, 0, 0)
        self.canvas.setFont(font, SIZE)
        if is_blank:
            self.canvas.line(left, self.y - 1, left + width, self.y - 1)
            self.canvas.drawCentredString(left + width / 2, self.y, word.strip("_"))
        else:
            self.canvas.drawString(left, self.y, word)
        self.x += width

    def next_line(self):
        self.x = 0
        self.y -= PITCH
        if self.y < 330:  # short pages, so that items are cut by their ends
            self.y = A4[1] - 100
            self.column = (self.column + 1) % self.column_count
            if not self.column:
                self.end_page()

    def end_page(self):
        self.canvas.setFont("Sans", SIZE)
        self.canvas.drawString(MARGIN, A4[1] - 40, "Hillside Examinations Board")
        self.canvas.drawCentredString(A4[0] / 2, 30, str(self.canvas.getPageNumber()))
        self.canvas.showPage()


def pdf_file(lines, column_count=1, margin=MARGIN):
    typesetter = Typesetter(column_count, margin)
    for line in lines:
        typesetter.add_line(line)
    typesetter.end_page()
    typesetter.canvas.save()
    return typesetter.file.getvalue()


@pytest.fixture(scope="session")
def as_docx():
    return word_file


@pytest.fixture(scope="session")
def as_pdf():
    return pdf_file


@pytest.fixture
def large_type(monkeypatch):
    for name, points in {"SIZE": 12, "PITCH": 16.8, "GUTTER": 20}.items():
        monkeypatch.setitem(globals(), name, points)
