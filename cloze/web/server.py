"""Serves the page to this machine alone."""

import logging
from collections.abc import Callable

import waitress

from cloze.errors import ClozeError
from cloze.web.app import MOST_REQUEST_BYTES, create_app
from cloze.web.loaded_model import LoadedModel

HOST = "127.0.0.1"
_THREADS = 8


def serve(model: LoadedModel, port: int, on_ready: Callable[[str], None], *, or_any_port: bool = False) -> None:
    """Runs until it is interrupted. `on_ready` is given the page's address. Port 0 is any free port."""
    app = create_app(model)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # requests that wait for the model are no fault
    try:
        server = waitress.create_server(
            app, host=HOST, port=port, threads=_THREADS, max_request_body_size=MOST_REQUEST_BYTES
        )
    except OSError as error:
        if or_any_port:
            return serve(model, 0, on_ready)
        raise ClozeError(f"Cannot listen on port {port}: {error.strerror}. Try --port=0 for any free port.") from None
    model.start_loading()
    on_ready(f"http://{HOST}:{server.effective_port}/")
    return server.run()
