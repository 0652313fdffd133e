"""The Flask application: who may call it, and what it says when something fails."""

import mimetypes
import traceback
from pathlib import Path

import flask
import jinja2
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from cloze import progress, reports
from cloze.errors import ClozeError
from cloze.exams.formats.files import MEGABYTE, MOST_BYTES
from cloze.passage import LETTERS
from cloze.web import checking, downloads, marking, writing
from cloze.web.loaded_model import LoadedModel
from cloze.writing import DIFFICULTIES

MOST_REQUEST_BYTES = MOST_BYTES + 50 * MEGABYTE
"""A file, and the tab's work beside it."""

_REPORTS = Path(reports.__file__).parent
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(model: LoadedModel) -> flask.Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows may have registered another type, which browsers refuse
    app = flask.Flask(__package__ or __name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES)
    app.extensions["model"] = model
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.loader = jinja2.FileSystemLoader([Path(__file__).with_name("templates"), _REPORTS])
    app.jinja_env.globals["letters"] = LETTERS

    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _explain)
    app.add_url_rule("/", "page", _page)
    app.add_url_rule("/static/marks.css", "marks_style", lambda: flask.send_file(_REPORTS / "marks.css"))
    app.add_url_rule("/model", "model", lambda: model.status())
    app.add_url_rule("/model", "load_model", lambda: model.start_loading(), methods=["POST"])
    for module in (checking, marking, downloads, writing):
        app.register_blueprint(module.routes)
    return app


def _page() -> str:
    return flask.render_template("page.html", most_bytes=MOST_BYTES, difficulties=DIFFICULTIES)


def _refuse_other_sites() -> None:
    """A browser says which site a request comes from. Flask itself refuses other host names."""
    request = flask.request
    own_origin = request.host_url.rstrip("/")
    is_own_site = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    if not is_own_site or request.headers.get("Origin", own_origin) != own_origin:
        flask.abort(403, "This page does not answer other sites. Type its address into the browser.")


def _add_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: Exception) -> ResponseReturnValue:
    if isinstance(error, ClozeError):
        return {"error": str(error)}, 422
    if isinstance(error, RequestEntityTooLarge):
        return {"error": f"That is over the limit of {MOST_BYTES // MEGABYTE} MB. Save a smaller part of it."}, 413
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 400
    # The exception's message may quote an exam or a name, so only its place is logged.
    progress.say(f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}")
    return {"error": "cloze met a fault of its own. Your work is kept. Try again, or try another format."}, 500
