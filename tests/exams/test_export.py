"""Each export reads back as the same exam, and has the shape that its importer looks for."""

import dataclasses
import html
import io
import re
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from lxml import etree

from cloze import Blank, ClozeError, Passage
from cloze.exams.export import FORMATS, export
from cloze.exams.read import exam_from_bytes, read_exam, with_key

BANK = ("bright", "carry", "early", "garden", "slowly")
STORY = Passage(
    "",
    ("Tom got up at 6 and ", " to the station.\nThe train, he ", ", was late. He waited ", " an hour."),
    (
        Blank(41, ("ran", "run", "running", "runs"), 0),
        Blank(42, ("found out at the very last moment", "lost", "gave up", "put off"), 0),
        Blank(43, ("at", "since", "for", "/"), 2),
    ),
)
SENTENCES = [
    Passage("", ("She ", " tea every day."), (Blank(7, ("drink", "drinks", "drinking"), 1),)),
    Passage("", ("It is ", " hour by ", " bus."), (Blank(8, ("a; the", "an; /", "an; a", "the; /"), 1, gaps=2),)),
    Passage("", ("", " cat sat on the mat."), (Blank(9, ("An", "Some", "A", "Many"), 2),)),
]
WORD_BANK = Passage(
    "",
    ("We left ", " in the morning. The sun was ", ", and we walked ", " up the hill."),
    (Blank(1, BANK, 2), Blank(2, BANK, 0), Blank(3, BANK, 4)),
    word_bank=True,
)
SYNTAX = Passage(
    "",
    ("Note: x = {y} ~ 50% of #2 & <z> [sic]. Zoë said “it ", " so”, and ", " too."),
    (Blank(1, ("=is", "a~b", "x}", "R&D"), 1), Blank(2, ("%50%", "#1", "1 < 2", "-"), 3)),
)
EXAMS = {
    "passage": [STORY],
    "sentences": SENTENCES,
    "options that look like letters": [
        Passage(
            "",
            ("", " saw ", " cat ", " the park."),
            (Blank(1, ("Me", "I"), 1), Blank(2, ("a", "an"), 0), Blank(3, ("of", "on", "in"), 2)),
        )
    ],
    "word bank": [WORD_BANK],
    "syntax": [SYNTAX],
    "whole paper": [WORD_BANK, *SENTENCES, STORY],
    "numbers that start again": [SYNTAX, WORD_BANK],
    "numbers with a gap": [
        dataclasses.replace(STORY, blanks=(*STORY.blanks[:2], dataclasses.replace(STORY.blanks[2], number=45)))
    ],
    "example": list(read_exam(Path(__file__).parents[2] / "examples" / "exam.txt").passages),
}


def contents(passages):
    return [
        ([segment.split() for segment in passage.segments], passage.blanks, passage.word_bank) for passage in passages
    ]


def without_key(passages):
    return [
        dataclasses.replace(passage, blanks=tuple(dataclasses.replace(blank, answer=None) for blank in passage.blanks))
        for passage in passages
    ]


def read_back(passages, form):
    return exam_from_bytes(export(passages, form, "Unit 3: Travel"), f"exam{FORMATS[form].suffix}")


@pytest.mark.parametrize("form", ["moodle", "gift", "qti", "xlsx", "csv"])
@pytest.mark.parametrize("name", EXAMS)
def test_an_export_reads_back_as_the_same_exam(name, form):
    exam = read_back(EXAMS[name], form)
    assert (contents(exam.passages), exam.left_out) == (contents(EXAMS[name]), ())


@pytest.mark.parametrize("name", EXAMS)
def test_a_word_paper_reads_back_with_no_answers_until_it_meets_its_key(name):
    paper = read_back(EXAMS[name], "docx")
    assert (contents(paper.passages), paper.left_out) == (contents(without_key(EXAMS[name])), ())
    keyed = with_key(paper, export(EXAMS[name], "key", "Unit 3: Travel"), "key.docx")
    assert contents(keyed.passages) == contents(EXAMS[name])


@pytest.mark.parametrize("form", ["moodle", "gift", "qti", "key"])
def test_a_format_that_marks_needs_the_key(form):
    with pytest.raises(ClozeError, match="key"):
        export(without_key([STORY]), form)


def test_moodle_finds_no_syntax_in_an_exams_own_text():
    (question,) = etree.fromstring(export([SYNTAX], "moodle")).findall("question[@type='cloze']")
    lists = re.findall(r"\{([^}]*)\}", question.findtext("questiontext/text"))
    assert [text.split(":")[:2] for text in lists] == [["1", "MULTICHOICE"]] * 2
    for text, blank in zip(lists, SYNTAX.blanks, strict=True):
        options = text.split(":", 2)[2].split("~")
        assert [index for index, option in enumerate(options) if option[0] in "=%"] == [blank.answer]
        assert not re.search("(?<!&amp;)#", text), "it would begin feedback"
        assert tuple(html.unescape(html.unescape(option.removeprefix("="))) for option in options) == blank.options


def test_gift_has_one_pair_of_braces_and_one_right_answer_in_each_question():
    _, *questions = export([SYNTAX, *SENTENCES], "gift").decode().strip().split("\n\n")
    syntax = ["".join(re.findall(r"(?<!\\)[:#={}~]", question)) for question in questions]
    assert syntax == ["::::{~=~~}", "::::{~~~=}", "::::{~=~}", "::::{~=~~}", "::::{~~=~}"]


def test_canvas_finds_each_blank_and_its_key_by_a_name_of_its_own():
    archive = zipfile.ZipFile(io.BytesIO(export([STORY], "qti", 'A & "B"')))
    path = etree.fromstring(archive.read("imsmanifest.xml")).find(".//{*}file").get("href")
    (item,) = etree.fromstring(archive.read(path)).iterfind(".//{*}item")
    names = re.findall(r"\[(\w+)\]", item.findtext("{*}presentation/{*}material/{*}mattext"))
    assert [response.get("ident") for response in item.iterfind(".//{*}response_lid")] == [
        f"response_{n}" for n in names
    ]
    options = {label.get("ident"): label.findtext(".//{*}mattext") for label in item.iterfind(".//{*}response_label")}
    assert len(options) == 12
    assert [options[test.text][:5] for test in item.iterfind(".//{*}varequal")] == ["ran", "found", "for"]
    assert path not in zipfile.ZipFile(io.BytesIO(export([SYNTAX], "qti", 'A & "B"'))).namelist()


def test_no_cell_of_a_spreadsheet_is_a_formula():
    sheet = openpyxl.load_workbook(io.BytesIO(export([SYNTAX], "xlsx"))).active
    assert (sheet["C2"].value, sheet["C2"].data_type) == ("=is", "s")
    assert b",'=is," in export([SYNTAX], "csv")


def test_characters_that_xml_forbids_become_spaces():
    passages = [Passage("", ("a\0\x0b\ufffe\ud800b ", "."), (Blank(1, ("x\x1b", "y"), 0),))]
    for form in FORMATS:
        assert export(passages, form, "\0" + "long " * 99)
    assert "a    b" in docx.Document(io.BytesIO(export(passages, "docx"))).paragraphs[3].text
    assert "a    b" in etree.fromstring(export(passages, "moodle")).findtext(".//questiontext/text")
