"""absl's flagfiles, with two additions: the package's own are found from any folder, and typed flags always win."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from absl import flags

from cloze import storage
from cloze.errors import ClozeError, require_known

_PACKAGE = Path(__file__).parents[2]


def expand(arguments: Sequence[str]) -> list[str]:
    """The lines of each --flagfile, in order, and then the other arguments."""
    files: list[str] = []
    typed, rest = [], iter(arguments)
    for argument in rest:
        name, _, value = argument.partition("=")
        if name in ("--flagfile", "-flagfile"):
            files += _lines(value or next(rest, ""), ())
        else:
            typed.append(argument)
    return files + typed


def _lines(name: str, including: tuple[Path, ...]) -> Iterator[str]:
    path = _find(Path(name).expanduser(), including[-1].parent if including else Path())
    if path in including:
        raise ClozeError(f"The flagfile {path} includes itself")
    with storage.reading(path):
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    for line in map(str.strip, lines):
        if line.startswith("--flagfile="):
            yield from _lines(line.partition("=")[2], (*including, path))
        elif line and not line.startswith(("#", "//")):
            yield line


def _find(path: Path, beside: Path) -> Path:
    # flags/ and experiments/ are inside an installed package, and beside it in a checkout.
    for place in (path, beside / path, _PACKAGE / path, _PACKAGE.parent / path):
        if place.is_file():
            return place.resolve()
    raise ClozeError(f"There is no flagfile {path}")


def parse(values: flags.FlagValues, arguments: Sequence[str]) -> list[str]:
    """Sets `values`, and returns the positional arguments."""
    values.set_gnu_getopt()
    try:
        return values(["cloze", *arguments])[1:]
    except flags.UnrecognizedFlagError as error:
        require_known("flag", f"--{error.flagname}", [f"--{name}" for name in values])
        raise
    except flags.Error as error:
        raise ClozeError(str(error)) from None
