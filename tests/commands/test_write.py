from pathlib import Path

from cloze.exams.read import exam_from_text, read_exam

STORY = Path(__file__).parents[2] / "examples" / "story.txt"
MODEL = "--model=FacebookAI/roberta-base"


def test_a_text_is_refused_before_any_model_is_opened(cloze):
    assert "too short" in cloze("write", "--model=missing", stdin="A short text.", fails=True).err


def test_a_written_exam_is_one_that_solve_agrees_with(cloze, hub):
    exam = cloze("write", STORY, MODEL, "--blanks=5", "--words=remember,zebra")
    (passage,) = exam_from_text(exam.out).passages
    assert "remembered" in [blank.options[blank.answer] for blank in passage.blanks]
    assert "Not in the text: zebra" in exam.err
    assert "5 of 5 blanks" in cloze("solve", MODEL, stdin=exam.out).out

    cloze("write", STORY, MODEL, "--blanks=5", "--words=remember,zebra", "--output=paper.docx")
    assert read_exam(cloze.folder / "paper.docx", cloze.folder / "paper-key.docx").passages[0].blanks == passage.blanks
