"""The files that the page offers: the exam in each export format, its check, and the class's marks."""

import flask

from cloze import escaping
from cloze.errors import require_known
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.exams.export import export
from cloze.models.pretrained.hub import short_name
from cloze.passage import blanks_of
from cloze.reports import marks_files, solutions
from cloze.web import marking, work

routes = flask.Blueprint("downloads", __name__, url_prefix="/download")


@routes.post("/exam/<form>")
def exam_file(form: str) -> flask.Response:
    exam, title = work.exam(), work.title()
    is_unkeyed = any(blank.answer is None for blank in blanks_of(exam.passages))
    if is_unkeyed and form != "docx" and work.field("modelKey", bool, False):
        exam = _with_models_answers(exam)
        title += " (with the model's answers)"
    content = escaping.encode(as_text(exam), "text") if form == "text" else export(exam.passages, form, title)
    return _file(content)


@routes.post("/check")
def check_report() -> flask.Response:
    exam, model = work.exam(), work.model()
    answers = model.solve(exam.passages)
    solution = solutions.Solution(work.title(), short_name(model.name), answers, left_out=exam.left_out)
    return _file(escaping.encode(solutions.FORMATS["html"](solution), "html"))


@routes.post("/marks/<form>")
def marks_file(form: str) -> flask.Response:
    require_known("format", form, marks_files.FORMATS)
    return _file(marks_files.FORMATS[form](marking.requested_marks(), work.title()))


def _with_models_answers(exam: Exam) -> Exam:
    answers = enumerate(work.model().solve(exam.passages))
    choices = {index: answer.choice for index, answer in answers if answer.blank.answer is None and not answer.unjudged}
    return work.with_answers(exam, choices)


def _file(content: bytes) -> flask.Response:
    """The page names the file as it saves it."""
    return flask.Response(content, mimetype="application/octet-stream")
