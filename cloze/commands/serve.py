"""Opens a page in the browser, to check an exam, mark a class, export, and write a new exam.

    cloze serve [--model=FacebookAI/roberta-base] [--port=0] [--nobrowser]

The page is served to this machine alone. Stop it with Ctrl-C.
"""

import threading
import webbrowser

from absl import flags

from cloze import progress
from cloze.commands.common import command, models
from cloze.models.pretrained.preparation import Watcher
from cloze.models.solver import DEFAULT_MODEL, Model
from cloze.passage import Blank, Passage
from cloze.web.loaded_model import LoadedModel
from cloze.web.server import serve

_WARM_UP = Passage("warm-up", ("She went to the shop and bought a ", " coat."), (Blank(1, ("red", "blue", "green")),))
"""Any option fits, so this opens the parts of a model that wait for a doubtful blank, before a teacher has to wait."""


def define(values: flags.FlagValues) -> None:
    model_help = "A saved model's folder, or a pretrained model. FacebookAI/roberta-base suits small machines."
    flags.DEFINE_string("model", DEFAULT_MODEL, model_help, flag_values=values)
    flags.DEFINE_integer("port", 8642, "0 for any free port.", lower_bound=0, upper_bound=65535, flag_values=values)
    flags.DEFINE_bool("browser", True, "With --nobrowser, the address is only printed.", flag_values=values)
    models.define(values)


def run(call: command.Call) -> None:
    values = call.values

    def announce(address: str) -> None:
        print(address, flush=True)
        progress.say("The page is at that address. Keep this window open while you work, and press Ctrl-C to stop.")
        if values.browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    def load(watcher: Watcher) -> Model:
        model = models.load(values, values.model, progress=watcher)
        model.solve([_WARM_UP])
        return model

    serve(LoadedModel(values.model, load), values.port, announce, or_any_port=not values["port"].present)


def main() -> None:
    command.run(__doc__, define, run)
