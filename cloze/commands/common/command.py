"""Runs a command: parses its flags, and turns the errors that a user can put right into one line."""

import dataclasses
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from cloze import storage
from cloze.commands.common import flagfiles
from cloze.errors import ClozeError

if TYPE_CHECKING:
    from cloze.data.catalog import Catalog


@dataclasses.dataclass(frozen=True)
class Call:
    """What a command was called with."""

    values: flags.FlagValues
    arguments: list[str]
    """All of them in order, with flagfiles expanded."""
    positional: list[str]


def run(
    usage: str | None,
    define: Callable[[flags.FlagValues], None],
    main: Callable[[Call], None],
    *,
    takes_files: bool = False,
) -> None:
    """Each command has flags of its own, so importing one defines nothing."""
    arguments = sys.argv[1:]
    values = flags.FlagValues()
    define(values)
    try:
        if {"-h", "--help"} & set(arguments):
            print(usage, *(_help(values[name]) for name in values), sep="\n")
        else:
            expanded = flagfiles.expand(arguments)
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
    default = f" (default: {flag.default_as_str})" if flag.default not in (None, "", []) else ""
    return f"  --{flag.name}\n" + flags.text_wrap(flag.help.replace(";\n    ", "; ") + default, 100, indent=" " * 6)


def define_data_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string("data_dir", "data", "Where data is looked for, and downloaded to.", flag_values=values)
    flags.DEFINE_string("cache_dir", None, "Prepared data; by default `cloze` in the user's cache.", flag_values=values)


def catalog(values: flags.FlagValues) -> "Catalog":
    from cloze.data.catalog import Catalog

    cache_dir = Path(values.cache_dir).expanduser() if values.cache_dir else storage.default_cache_dir()
    return Catalog(Path(values.data_dir).expanduser(), cache_dir)
