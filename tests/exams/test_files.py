"""The formats other than pasted text, encodings, and key files."""

import json
import re
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import cloze
from cloze.data.datasets import read_questions
from cloze.passage import blanks_of

LAYOUTS = Path(__file__).with_name("layouts")


def summary(passages):
    return [("_".join(p.segments), [(b.number, b.options, b.answer) for b in p.blanks]) for p in passages]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "gb18030"])
def test_encodings(tmp_path, encoding):
    source = LAYOUTS / ("copied-from-pdf.txt" if encoding == "gb18030" else "bare-numbers.txt")
    (tmp_path / "exam.txt").write_text(source.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert summary(cloze.read(tmp_path / "exam.txt")) == summary(cloze.read(source))


def test_word_underlines_tables_and_automatic_labels(tmp_path):
    document = docx.Document()
    lists = document.part.numbering_part.element
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/></w:lvl>'
        for depth, (start, style) in enumerate([(42, "decimal"), (1, "upperLetter")])
    )
    lists.insert(0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>'))
    list_id = lists.add_num(90).numId
    document.add_heading("Unit 1")
    paragraph = document.add_paragraph()
    pieces = ["We", "  4", "1 ", "to bed at 42 minutes past ", "ten", ", and", "     ", "well. I", "43", "not."]
    for number, piece in enumerate(pieces):
        paragraph.add_run(piece).underline = number in (1, 2, 4, 6, 8)
    for cell, text in zip(document.add_table(1, 3).rows[0].cells, ["41.", "A. go", "B. went up"], strict=True):
        cell.text = text
    for depth, text in [(0, ""), (1, "slept"), (1, "ate"), (0, ""), (1, "did"), (1, "was")]:
        numbering = document.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_ilvl().val, numbering.get_or_add_numId().val = depth, list_id
    document.save(tmp_path / "exam.docx")
    blanks = [(41, ("go", "went up"), None), (42, ("slept", "ate"), None), (43, ("did", "was"), None)]
    assert summary(cloze.read(tmp_path / "exam.docx")) == [
        ("We _ to bed at 42 minutes past ten, and _ well. I _ not.", blanks)
    ]


@pytest.mark.parametrize(
    "text",
    [
        'question,A,B,C,answer\n"Yes, I ___.",do,am,,A\nHe ___ ill.,am,are,is,is\n',
        "Quiz 1;;;;\n\nID;Sentence;Option 1;Option 2;Option 3;Correct answer\n"
        "1;Yes, I ___.;do;am;;a\n;;;\n2;He _ ill.;am;are;is;C",
        "Key\tText\tOptions\nA\tYes, I [MASK].\tdo|am\nC\tHe ____ ill.\tA. am B. are C. is\n",
        '"a)","b)","c)","question","answer"\n"A. do","B. am",,"Yes,\nI ___.","(A)"\nam,are,is,He ___ ill.,c\n',
    ],
)
def test_spreadsheets(text):
    expected = [("Yes, I _.", [(1, ("do", "am"), 0)]), ("He _ ill.", [(2, ("am", "are", "is"), 2)])]
    assert summary(cloze.parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,A,B\nYes, I ___.,do,am", "line 2: it has more cells"),
        ("question,A,B,answer\nI ___.,do,am,1", "line 2: the answer '1' could count from 0 or from 1"),
        ("question,A,B,answer\nI ___.,do,am,is", "line 2: the answer 'is' is neither"),
        ("question,A,B,answer\nI see ___ dog.,an,a,a", "line 2: the answer 'a' could be a letter or"),
        ("question,A,B\nWhy?,do,am", r"\n  question 1 \(line 2\): it has no blank"),
        ("I ___.,do,am", "no header row"),
    ],
)
def test_bad_spreadsheets_are_named(text, message):
    with pytest.raises(cloze.ClozeError, match=f"quiz.csv: .*{message}"):
        cloze.parse(text, "quiz.csv")


def test_json_as_one_record_a_list_or_lines():
    record = {"article": "I _ it.", "options": [["do", "am"]], "answers": ["B"]}
    for text in (json.dumps([record] * 2, indent=1), f"{json.dumps(record)}\n\n{json.dumps(record)}"):
        assert summary(cloze.parse(text)) == [("I _ it.", [(1, ("do", "am"), 1)])] * 2


@pytest.mark.parametrize(
    "key",
    [
        "41-45 ABCDA 46 B",
        "ABCDAB",
        "A\nB\nC\nD\nA\nB\n",
        "Unit 4 key\n41. A 42. B 43. C\n44. D 45. A 46. B",
        "id,answer\n41,a\n42,b\n43,c\n44,d\n45,a\n46,b\n",
    ],
)
def test_key_files(tmp_path, key):
    (tmp_path / "key.txt").write_text(key)
    blanks = blanks_of(cloze.read(LAYOUTS / "bare-numbers.txt", tmp_path / "key.txt"))
    assert [blank.answer for blank in blanks] == [0, 1, 2, 3, 0, 1]


@pytest.mark.parametrize(
    ("key", "message"), [("ABC", "3 letters for 6"), ("1-6 ABCDAB", "blank 1"), ("Hello", "cannot read")]
)
def test_a_key_that_does_not_fit_is_refused(tmp_path, key, message):
    (tmp_path / "key.txt").write_text(key)
    with pytest.raises(cloze.ClozeError, match=f"key.txt: .*{message}"):
        cloze.read(LAYOUTS / "bare-numbers.txt", tmp_path / "key.txt")


def test_files_that_are_no_exam(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7")
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w") as archive:
        archive.writestr("sheet", "")
    for name, message in (("a.pdf", "Cannot read .*a.pdf"), ("b.xlsx", "not .docx, .xlsx or a QTI")):
        with pytest.raises(cloze.ClozeError, match=message):
            cloze.read(tmp_path / name)


def test_real_passages_pasted_with_bare_numbers(shared):
    wrong = 0
    passages = read_questions(shared / "data" / "CLOTH.zip", "valid")[:100]
    for passage in (passage for passage in passages if passage.blanks):
        text = passage.segments[0] + "".join(
            f" {number} {after}" for number, after in enumerate(passage.segments[1:], 1)
        )
        rows = (
            f"{b.number}. " + "  ".join(map("{}. {}".format, "ABCD", b.options, strict=False)) for b in passage.blanks
        )
        try:
            (found,) = cloze.parse("\n".join([text, *rows]))
        except cloze.ClozeError:
            wrong += 1
        else:
            assert [blank.options for blank in found.blanks] == [blank.options for blank in passage.blanks]
            letters = [[re.sub(r"\W", "", text) for text in each.segments[1:]] for each in (found, passage)]
            assert letters[0] == letters[1]
    assert wrong <= len(passages) // 100


def word_exam(tmp_path, body):
    document = docx.Document()
    for element in parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>"):
        document.element.body.insert(-1, element)
    document.save(tmp_path / "exam.docx")
    return summary(cloze.read(tmp_path / "exam.docx"))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


STEM = f"<w:p>{run('1. She ____ home.')}</w:p>"
CHOICES = '<w:listItem w:displayText="Choose" w:value=""/><w:listItem w:value="go"/><w:listItem w:value="went"/>'
RED, BOLD = '<w:color w:val="FF0000"/>', "<w:b/>"
UNDERLINED_BOLD = BOLD + '<w:u w:val="single"/>'


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        (f"{STEM}<w:p>{run('A. go  ')}{run('B. went', RED)}</w:p>", 1),
        (f"{STEM}<w:p>{run('A.', BOLD)}{run(' go  ')}{run('B', UNDERLINED_BOLD)}{run('. went')}</w:p>", 1),
        (f"{STEM}<w:p>{run('A.', BOLD)}{run(' go  ')}{run('B.', BOLD)}{run(' went')}</w:p>", None),
        (f"{STEM}<w:p>{run('A. go  B. ')}<w:del>{run('gone')}</w:del><w:ins>{run('went')}</w:ins></w:p>", None),
        (f"{STEM}<w:p>{run('A. go  B. went')}{run(' (past)', '<w:vanish/>')}</w:p>", None),
        (
            f"<w:p>{run('1. She ')}<w:sdt><w:sdtPr><w:dropDownList>{CHOICES}</w:dropDownList></w:sdtPr>"
            f"<w:sdtContent>{run('Choose')}</w:sdtContent></w:sdt>{run(' home.')}</w:p>",
            None,
        ),
        (
            f"<w:tbl><w:tr><w:tc><w:p>{run('1')}</w:p></w:tc><w:tc><w:p>{run('She ____ home.')}</w:p>"
            f"<w:p>{run('A. go')}</w:p><w:p>{run('B. went')}</w:p></w:tc></w:tr></w:tbl>",
            None,
        ),
    ],
    ids=["red", "underlined label", "bold labels", "tracked", "hidden", "drop-down", "tall cell"],
)
def test_what_only_word_can_hold(tmp_path, body, answer):
    assert word_exam(tmp_path, body) == [("She _ home.", [(1, ("go", "went"), answer)])]


def test_the_teachers_marked_copy_is_a_key(tmp_path):
    (tmp_path / "exam.txt").write_text("1. She ____ home.\nA. go  B. went")
    (tmp_path / "key.txt").write_text("1. She ____ home.\nA. go  *B. went")
    assert blanks_of(cloze.read(tmp_path / "exam.txt", tmp_path / "key.txt"))[0].answer == 1
