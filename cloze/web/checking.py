"""Reading an exam, checking it, and changing its key. The exam's text is its only state."""

import re
from collections.abc import Sequence
from typing import Any

import flask

from cloze.errors import ClozeError
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam, summary
from cloze.exams.read import exam_from_bytes, text_of, with_key
from cloze.passage import Passage, blanks_of
from cloze.reports import review
from cloze.web import views, work

routes = flask.Blueprint("checking", __name__)

_BLANKS_A_STEP = 10  # Single sentences are answered several at a time.
_LONGEST_TO_CORRECT = 300_000  # characters
_LEFT_OUT_BLOCK = re.compile(r"^== Left out ==\n(?:#.*\n?)+", re.MULTILINE)


@routes.post("/exam/open")
def open_file() -> dict[str, Any]:
    """A file in any format becomes text that the teacher can correct."""
    content, name = work.upload()
    try:
        exam = exam_from_bytes(content, name)
    except ClozeError:
        # If the file has any text, reading that will name the fault again, where it can be corrected.
        if text := _text_to_correct(content, name):
            return {"text": text, "broken": True}
        raise
    return {"text": as_text(exam), "broken": any(item.broken for item in exam.left_out)}


def _text_to_correct(content: bytes, name: str) -> str:
    try:
        text = text_of(content, name)
    except ClozeError:
        return ""
    return text if text.strip() and len(text) <= _LONGEST_TO_CORRECT and "\0" not in text else ""


@routes.post("/exam/key-file")
def add_key() -> dict[str, Any]:
    return {"text": _rewritten(with_key(work.exam(), *work.upload()))}


@routes.post("/exam/key")
def change_key() -> dict[str, Any]:
    return {"text": _rewritten(work.with_answers(work.exam(), {work.field("blank", int): work.field("option", int)}))}


@routes.post("/exam")
def show() -> dict[str, Any]:
    """The exam with the answers so far. With `solve`, the model first answers the next passage."""
    exam, model = work.exam(), work.model()
    parts = views.parts(exam.passages)
    part = min(max(work.field("part", int, 0), 0), len(parts) - 1)
    if work.field("solve", bool, False):
        waiting = [exam.passages[index] for index in parts[part] if model.remembered(exam.passages[index]) is None]
        model.solve(_next_step(waiting))

    answers = {index: model.remembered(exam.passages[index]) for index in parts[part]}
    answered = [answer for passage_answers in answers.values() for answer in passage_answers or []]
    passages = views.shown_passages(exam.passages, answers, work.field("changes", dict, {}))
    blanks = blanks_of(exam.passages)
    counts = {
        "answered": len(answered),
        "shown": sum(len(passage.blanks) for passage in passages),
        "blanks": len(blanks),
        "passages": sum(len(passage.blanks) > 1 for passage in exam.passages),
        "keyed": sum(blank.answer is not None for blank in blanks),
    }
    html = flask.render_template(
        "exam.html",
        passages=passages,
        passage_count=len(exam.passages),
        counts=counts,
        model_is_ready=model.is_ready,
        verdict=review.verdict(answered),
        left_out=summary(exam.left_out),
        set_aside=_notes_on_left_out(work.field("text", str)),
        part=part,
        part_count=len(parts),
    )
    return {"html": html, **counts}


def _next_step(waiting: Sequence[Passage]) -> list[Passage]:
    step: list[Passage] = []
    for passage in waiting:
        if step and len(blanks_of([*step, passage])) > _BLANKS_A_STEP:
            break
        step.append(passage)
    return step


def _rewritten(exam: Exam) -> str:
    """The exam's new text. What the old one had set aside stays, as reading ignores it."""
    return "\n".join([as_text(exam), *_LEFT_OUT_BLOCK.findall(work.field("text", str))])


def _notes_on_left_out(text: str) -> list[str]:
    return [note for block in _LEFT_OUT_BLOCK.findall(text) for note in re.findall(r"^# (\S.*)", block, re.MULTILINE)]
