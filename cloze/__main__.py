"""`cloze NAME ...` runs the command in cloze/commands/NAME.py."""

import importlib
import sys

from cloze import version
from cloze.errors import ClozeError, require_known

COMMANDS = {
    "solve": "answer an exam and check its key",
    "read": "show how an exam file is understood, with no model",
    "mark": "mark a class's answer sheet",
    "export": "write an exam for Word, Moodle, Canvas or a spreadsheet",
    "write": "write a cloze exam from a text",
    "serve": "open a page that does all of these in the browser",
    "train": "train the rows of an experiment and print its table",
    "evaluate": "measure a model's accuracy",
    "compare": "compare the errors of models, and of pupils",
    "errors": "give a model's accuracy by kind of question",
    "examples": "print questions constructed by Eq 6 and 7",
    "runs": "list the runs of an output folder, and remove unused ones",
    "report": "fill Markdown pages with tables and plots of results",
    "benchmark": "time the tuned code against its yardsticks",
    "measure_writing": "measure written exams against teachers' own",
    "install_kenlm": "build the library that n-gram language models need",
}


def main() -> None:
    if sys.argv[1:2] in ([], ["-h"], ["--help"]):
        print("usage: cloze COMMAND [--help], or cloze --version")
        for name, summary in COMMANDS.items():
            print(f"  {name:17}{summary}")
        return
    if sys.argv[1] == "--version":
        print(version.describe())
        return
    name = sys.argv.pop(1)
    try:
        require_known("command", name, COMMANDS)
    except ClozeError as error:
        sys.exit(f"error: {error}")
    importlib.import_module(f"cloze.commands.{name}").main()


if __name__ == "__main__":
    main()
