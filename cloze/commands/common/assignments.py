"""Settings as they were written: on the command line, in a flagfile or in a row."""

import dataclasses
import re
import shlex
import typing
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from cloze.commands.common import flagfiles
from cloze.commands.common.flagfiles import Argument
from cloze.errors import ClozeError
from cloze.settings import Declaration

ROW_HELP = "A row: 'NAME: model=KIND paper=ALL,MIDDLE,HIGH flagfile=F setting=value ...'. Repeat it for more rows."


@dataclasses.dataclass(frozen=True)
class Assignment:
    name: str
    text: str
    flagfiles: tuple[Path, ...] = ()
    """As an Argument's."""


def assignments_in(arguments: Sequence[Argument], names: Collection[str]) -> list[Assignment]:
    """Those of the flags with these `names`, in order. Each is written --name=value or --name value."""
    assignments = []
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, text = argument.text.lstrip("-").partition("=")
        if argument.text.startswith("-") and name in names:
            text = text if equals else next(remaining, Argument("")).text
            assignments.append(Assignment(name, text, argument.flagfiles))
    return assignments


def split_row(line: str) -> tuple[str, list[Assignment]]:
    """A row's name, and what it sets, with its flagfiles expanded."""
    name, _, rest = line.partition(":")
    lexer = shlex.shlex(rest, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""  # a backslash is part of a Windows path
    try:
        words = list(lexer)
    except ValueError as error:
        raise ClozeError(f"Cannot read --row={line}: {error}. {ROW_HELP}") from None
    assignments = []
    for argument in flagfiles.expand([f"--{word}" for word in words]):
        if not (match := re.fullmatch(r"--([^=]+)=(.*)", argument.text, re.DOTALL)):
            raise ClozeError(f"Cannot read --row={line}. {ROW_HELP}")
        assignments.append(Assignment(match[1], match[2], argument.flagfiles))
    return name.strip(), assignments


def latest(assignments: Sequence[Assignment]) -> dict[str, str]:
    """Each setting's last value. `seed` and `seeds` are two ways to write one setting."""
    texts: dict[str, str] = {}
    for assignment in assignments:
        if assignment.name in ("seed", "seeds"):
            texts.pop("seed", None)
            texts.pop("seeds", None)
        texts[assignment.name] = assignment.text
    return texts


def convert(declaration: Declaration, text: str) -> Any:
    is_list = typing.get_origin(declaration.type) is tuple
    item_type = typing.get_args(declaration.type)[0] if is_list else declaration.type
    if item_type not in (str, int, float, bool):
        raise ClozeError(f"The setting {declaration.name!r} must be a str, int, float or bool, or a tuple of one")
    parse = flags.BooleanParser().parse if item_type is bool else item_type
    try:
        return tuple(parse(item.strip()) for item in text.split(",") if item.strip()) if is_list else parse(text)
    except ValueError:
        raise ClozeError(f"--{declaration.name} takes values of type {item_type.__name__}, not {text!r}") from None


def as_text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
