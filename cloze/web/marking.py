"""Marking a class. The sheet comes with each request, so no pupil's name outlives one."""

from typing import Any

import flask

from cloze.exams.sheets import sheet_from_bytes
from cloze.reports import marks_files
from cloze.reports.marks import Marks, MissingKey, mark
from cloze.web import work

routes = flask.Blueprint("marking", __name__)


def requested_marks() -> Marks:
    passages = work.exam().passages
    sheet = sheet_from_bytes(*work.upload(), passages)
    model_key = work.field("modelKey", bool, False)
    solve = work.model().solve if work.model().is_ready or model_key else None
    return mark(passages, sheet, solve, model_key=model_key)


@routes.post("/marks")
def show() -> dict[str, Any]:
    try:
        marks = requested_marks()
    except MissingKey as error:
        return {"html": flask.render_template("no_key.html", problem=str(error))}
    return {"html": flask.render_template("class.html", marks=marks, summary=marks_files.summary(marks))}
