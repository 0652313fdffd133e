"""The flags that describe an experiment. Each setting of each kind of model is one."""

import inspect
from collections.abc import Iterator, Sequence

from absl import flags

from cloze.commands.common import command
from cloze.commands.common.assignments import ROW_HELP, as_text, assignments_in, latest, split_row
from cloze.commands.common.flagfiles import Argument
from cloze.errors import ClozeError
from cloze.import_paths import is_import_path
from cloze.models import kinds
from cloze.settings import Declaration

_SETTING = "A setting."
"""The help text that marks a flag as one."""


def define(values: flags.FlagValues) -> None:
    def define_string(name: str, default: str, help_text: str) -> None:
        flags.DEFINE_string(name, default, help_text, flag_values=values)

    def define_list(name: str, default: list[str], help_text: str) -> None:
        flags.DEFINE_list(name, default, help_text, flag_values=values)

    define_string("dataset", "cloth", "cloth, msr, a folder or archive with train, valid and test, or one test file.")
    flags.DEFINE_multi_string("row", [], ROW_HELP, flag_values=values)
    define_list("rows", [], "Run only these rows, and those that they are made from.")
    define_list("seeds", [], "Runs each row once for each. Tables then show the mean and its standard deviation.")
    define_string("experiment", "results", "The name of the result files.")
    define_string("title", "Results", "Printed above the table.")
    define_string("note", "", "Printed below the table.")
    define_string("against", "", "Gives each row's paired difference from this one.")
    vary_help = "For a random search: 'SETTING=A|B|C'. Repeat it for more settings."
    flags.DEFINE_multi_string("vary", [], vary_help, flag_values=values)
    flags.DEFINE_integer("trials", 10, "Rows that a random search draws. --seed seeds it.", 1, flag_values=values)
    plot_help = "Plots accuracy against the size of a corpus, the questions trained on, or MVR's slowest rate."
    flags.DEFINE_enum("plot", None, ["background", "ngrams", "questions", "rate"], plot_help, flag_values=values)
    flags.DEFINE_multi_float("paper_point", [], "Given twice: the paper's tokens, then accuracy.", flag_values=values)
    define_list("words", [], "WORD=P,...: tabulates Eq 6 for these words beside the paper's P, and trains nothing.")
    define_list("leak_check", ["train"], "Clean accuracy leaves out passages with a near-copy in these corpora.")
    define_list(
        "also", [], "More tests for each row: datasets or files, each perhaps with a level, as in cloth:middle."
    )


def define_settings(values: flags.FlagValues, arguments: Sequence[Argument]) -> None:
    """Those of the package's kinds, and of any that the rows name by import path."""
    named = [latest(split_row(row.text)[1]).get("model", "") for row in assignments_in(arguments, ["row"])]
    for kind in [*kinds.KINDS, *filter(is_import_path, named)]:
        for name in kinds.find(kind).settings_type.declarations():
            if name not in values:
                flags.DEFINE_string(name, None, _SETTING, flag_values=values)
            elif values[name].help != _SETTING:
                raise ClozeError(f"The model {kind!r} cannot have a setting called {name!r}: that is another flag")


def setting_names(values: flags.FlagValues) -> list[str]:
    return [name for name in values if values[name].help == _SETTING]


def settings_help() -> Iterator[str]:
    """By kind. A setting that an earlier kind has too is only named."""
    names_by_type: dict[type, list[str]] = {}
    for name, kind in kinds.KINDS.items():
        names_by_type.setdefault(kind.settings_type, []).append(name)
    described: list[Declaration] = []
    for names in names_by_type.values():
        settings_type = kinds.KINDS[names[0]].settings_type
        yield f"\nmodel={' or '.join(names)}: {inspect.getdoc(settings_type)}"
        declarations = settings_type.declarations().values()
        shared = [f"--{declaration.name}" for declaration in declarations if declaration in described]
        for declaration in declarations:
            if declaration not in described:
                described.append(declaration)
                yield command.flag_help(declaration.name, _help_text(declaration), as_text(declaration.default))
        if shared:
            yield flags.text_wrap(f"As above: {' '.join(shared)}", 100, indent=" " * 6, firstline_indent="  ")


def _help_text(declaration: Declaration) -> str:
    choices = declaration.traits.get("choices")
    return declaration.traits.get("help", "") + (f" One of: {', '.join(choices)}." if choices else "")
