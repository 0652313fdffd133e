"""Where a command's file goes: to --output, or to standard output."""

import sys
from collections.abc import Iterable
from pathlib import Path

from cloze import storage
from cloze.errors import ClozeError


def require_not_an_input(output: str | Path | None, inputs: Iterable[str | None]) -> None:
    if output and Path(output).exists() and any(name and Path(output).samefile(name) for name in inputs):
        raise ClozeError(f"{output} is being read, and would be replaced. Choose another --output.")


def write(content: bytes, output: str | Path | None) -> None:
    if not output:
        sys.stdout.buffer.write(content)
        return
    with storage.atomic(Path(output)) as scratch:
        scratch.write_bytes(content)
