"""absl's flagfiles, with two additions: the package's own are found from any folder, and typed flags always win."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from absl import flags

from cloze import storage
from cloze.errors import ClozeError, require_known

_PACKAGE = Path(__file__).parents[2]


class Argument(NamedTuple):
    text: str
    flagfiles: tuple[Path, ...] = ()
    """The flagfile that it stands in, after those that include it. Empty if it was typed."""


def expand(typed: Sequence[str]) -> list[Argument]:
    """The lines of each --flagfile, in order, and then the other arguments."""
    from_files: list[Argument] = []
    others = []
    remaining = iter(typed)
    for text in remaining:
        name, _, value = text.partition("=")
        if name in ("--flagfile", "-flagfile"):
            from_files += _read(value or next(remaining, ""), ())
        else:
            others.append(Argument(text))
    return from_files + others


def _read(name: str, including: tuple[Path, ...]) -> Iterator[Argument]:
    path = _find(name, including[-1].parent if including else Path())
    if path in including:
        raise ClozeError(f"The flagfile {path} includes itself")
    with storage.reading(path):
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    for line in map(str.strip, lines):
        if line.startswith("--flagfile="):
            yield from _read(line.partition("=")[2], (*including, path))
        elif line and not line.startswith(("#", "//")):
            yield Argument(line, (*including, path))


def _find(name: str, beside: Path) -> Path:
    path = Path(name).expanduser()
    # flags/ and experiments/ are inside an installed package, and beside it in a checkout.
    for place in (path, beside / path, _PACKAGE / path, _PACKAGE.parent / path):
        if place.is_file():
            return place.resolve()
    raise ClozeError(f"There is no flagfile {path}")


def parse(values: flags.FlagValues, arguments: Sequence[Argument]) -> list[str]:
    """Sets `values`, and returns the positional arguments."""
    values.set_gnu_getopt()
    try:
        return values(["cloze", *(argument.text for argument in arguments)])[1:]
    except flags.UnrecognizedFlagError as error:
        require_known("flag", f"--{error.flagname}", [f"--{name}" for name in values])
        raise
    except flags.Error as error:
        raise ClozeError(str(error)) from None
