"""Writing an exam from a text, and editing the draft."""

import dataclasses
import re
from typing import Any

import flask

from cloze import writing
from cloze.errors import require_known
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.exams.read import text_of
from cloze.web import work
from cloze.writing import Draft, story

routes = flask.Blueprint("writing", __name__, url_prefix="/draft")

_EDITS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "add": (writing.add_blank, ("start",)),
    "remove": (writing.remove_blank, ("blank",)),
    "move": (writing.move_blank, ("blank", "start")),
    "swap": (writing.swap_option, ("blank", "option")),
}
"""Each edit's function, and the request's fields that are its arguments."""


@routes.post("/open")
def open_file() -> dict[str, Any]:
    return {"story": text_of(*work.upload())}


@routes.post("/new")
def new() -> dict[str, Any]:
    text = work.field("story", str)
    story.prepare(text)  # A text that cannot be used is refused without waiting for the model.
    request = writing.Request(
        blanks=work.field("blanks", int, 0) or None,
        difficulty=work.field("difficulty", str, "normal"),
        words=tuple(re.findall(r"[^\s,;]+", work.field("words", str, ""))),
        seed=work.field("seed", int, 0),
    )
    with work.model().in_turn() as model:
        draft = writing.write(text, model, request)
    return _shown(draft)


@routes.post("/show")
def show() -> dict[str, Any]:
    return _shown(Draft.from_dict(work.field("draft", dict)))


@routes.post("/edit/<name>")
def edit(name: str) -> dict[str, Any]:
    require_known("edit", name, _EDITS)
    function, fields = _EDITS[name]
    draft = Draft.from_dict(work.field("draft", dict))
    with work.model().in_turn() as model:
        draft = function(draft, model, *(work.field(field, int) for field in fields))
    return _shown(draft)


def _shown(draft: Draft) -> dict[str, Any]:
    sites = []
    if work.model().is_ready:
        with work.model().in_turn() as model:
            sites = writing.sites(draft, model)
    blanks = [(item.start, item.end, index) for index, item in enumerate(draft.items)]
    spans = sorted([*blanks, *((start, end, None) for start, end in sites)], key=lambda span: span[0])
    return {
        "draft": dataclasses.asdict(draft),
        "text": as_text(Exam((draft.passage(),))),
        "html": flask.render_template("draft.html", draft=draft, spans=spans),
    }
