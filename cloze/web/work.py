"""What a request carries: a tab's work as JSON, and perhaps a file."""

import dataclasses
import functools
import json
from collections.abc import Mapping

import flask

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.exam import Exam
from cloze.exams.read import exam_from_text
from cloze.web.loaded_model import LoadedModel

_DAMAGED = "The page sent something that cloze does not understand. Reload it."


def model() -> LoadedModel:
    return flask.current_app.extensions["model"]


def field[Value](name: str, kind: type[Value], default: Value | None = None) -> Value:
    """A field of the request's JSON. Without a default, it must be there."""
    if "work" not in flask.g:
        with storage.reading("the page's request"):
            flask.g.work = json.load(flask.request.files["work"].stream)
    value = flask.g.work.get(name) if isinstance(flask.g.work, dict) else None
    value = default if value is None else value
    if not isinstance(value, kind):
        raise ClozeError(_DAMAGED)
    return value


def upload() -> tuple[bytes, str]:
    """The file's contents and its name."""
    file = flask.request.files["file"]
    return file.read(), file.filename or "The file"


def title() -> str:
    return field("title", str, "").strip() or "Cloze test"


def exam() -> Exam:
    return _parsed(field("text", str))


@functools.lru_cache(maxsize=4)
def _parsed(text: str) -> Exam:
    """Every request about an exam brings its text again."""
    return exam_from_text(text, "The text")


def with_answers(exam: Exam, answers: Mapping[int, int]) -> Exam:
    """The exam with these answers in its key. Its blanks are counted from 0, straight through."""
    passages = []
    start = 0
    for passage in exam.passages:
        indices = range(start, start + len(passage.blanks))
        if any(index in answers for index in indices):
            pairs = zip(indices, passage.blanks, strict=True)
            blanks = (dataclasses.replace(blank, answer=answers.get(index, blank.answer)) for index, blank in pairs)
            passage = dataclasses.replace(passage, blanks=tuple(blanks))
        passages.append(passage)
        start = indices.stop
    return dataclasses.replace(exam, passages=tuple(passages))
