"""Runs a command: parses its flags, and turns the errors that a user can put right into one line."""

import dataclasses
import io
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from cloze import storage, version
from cloze.commands.common import flagfiles
from cloze.errors import ClozeError

if TYPE_CHECKING:
    from cloze.data.catalog import Catalog


@dataclasses.dataclass(frozen=True)
class Call:
    """What a command was called with."""

    values: flags.FlagValues
    arguments: list[flagfiles.Argument]
    """All of them in order, with flagfiles expanded."""
    positional: list[str]


def run(
    usage: str | None,
    define: Callable[[flags.FlagValues], None],
    main: Callable[[Call], None],
    *,
    takes_files: bool = False,
    define_late: Callable[[flags.FlagValues, Sequence[flagfiles.Argument]], None] | None = None,
    more_help: Callable[[], Iterable[str]] = tuple,
) -> None:
    """Each command has its own flags, so importing one defines nothing. `define_late` sees the arguments first."""
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, it would have a code page that lacks most text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    values = flags.FlagValues()
    define(values)
    try:
        if {"-h", "--help"} & set(arguments):
            print(usage, *(_help(values[name]) for name in values), *more_help(), sep="\n")
        elif "--version" in arguments:
            print(version.describe())
        else:
            expanded = flagfiles.expand(arguments)
            if define_late:
                define_late(values, expanded)
            positional = flagfiles.parse(values, expanded)
            if positional and not takes_files:
                raise ClozeError(f"Unexpected argument {positional[0]!r}. Flags are written --name=value.")
            main(Call(values, expanded, positional))
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(141)
    except (ClozeError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to go on.", file=sys.stderr)
        sys.exit(130)


def _help(flag: flags.Flag) -> str:
    default = "" if flag.default in (None, "", []) else str(flag.default_as_str).strip("'")
    return flag_help(flag.name, flag.help.replace(";\n    ", "; "), default)


def flag_help(name: str, help_text: str, default: str) -> str:
    text = f"{help_text} (default: {default})" if default else help_text
    return f"  --{name}\n" + flags.text_wrap(text, 100, indent=" " * 6)


def define_data_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string("data_dir", "data", "Where data is looked for, and downloaded to.", flag_values=values)
    define_cache_flag(values)


def define_cache_flag(values: flags.FlagValues) -> None:
    if "cache_dir" not in values:
        help_text = "Prepared data and models; by default `cloze` in the user's cache."
        flags.DEFINE_string("cache_dir", None, help_text, flag_values=values)


def cache_dir(values: flags.FlagValues) -> Path:
    return Path(values.cache_dir).expanduser() if values.cache_dir else storage.default_cache_dir()


def catalog(values: flags.FlagValues) -> Catalog:
    from cloze.data.catalog import Catalog

    return Catalog(Path(values.data_dir).expanduser(), cache_dir(values))
