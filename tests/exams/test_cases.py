"""Small model-written files, each after a layout of a real paper or question bank, and their right readings."""

import json
from pathlib import Path

import pytest

from cloze.errors import ClozeError
from cloze.exams import canonical
from cloze.exams.read import exam_from_text, read_exam
from cloze.passage import LETTERS, blanks_of

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
SOUND = [name for name, expected in EXPECTED.items() if not expected.get("refused")]


@pytest.mark.parametrize("name", SOUND)
def test_a_case_reads_right(name):
    expected = EXPECTED[name]
    passages = read_exam(CASES / name).passages
    blanks = blanks_of(passages)
    text = " ".join("[#]".join(passage.segments) for passage in passages)
    assert [blank.number for blank in blanks] == expected["blanks"]
    assert [list(blank.options) for blank in blanks] == expected["options"]
    assert "".join(LETTERS[blank.answer] for blank in blanks if blank.answer is not None) == (expected["key"] or "")
    assert [words for words in expected.get("absent", []) if words in text] == []
    assert [words for words in expected.get("present", []) if words not in text] == []


@pytest.mark.parametrize("name", SOUND)
def test_what_cloze_read_prints_reads_back_the_same(name):
    exam = read_exam(CASES / name)
    again = exam_from_text(canonical.as_text(exam))
    assert again.left_out == ()
    assert [(passage.segments, passage.blanks, passage.word_bank) for passage in again.passages] == [
        (passage.segments, passage.blanks, passage.word_bank) for passage in exam.passages
    ]


def test_a_row_that_is_short_of_a_cell_is_refused():
    with pytest.raises(ClozeError, match=r"line 2: .* 'A' could be an option or the answer"):
        read_exam(CASES / "short_row.csv")
