"""Builds kenlm, which n-gram language models need, and installs it beside cloze. It needs a C++ compiler and make.

    cloze install_kenlm

pip cannot do this alone: kenlm comes as C++ that an old Cython wrote, and that no longer compiles.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from cloze import progress
from cloze.commands.common import command
from cloze.errors import ClozeError

_VERSION = "0.3.0"


def install(call: command.Call) -> None:
    with tempfile.TemporaryDirectory() as folder:
        progress.say("Building kenlm, which takes a minute or two")
        _python(folder, "pip", "download", "--no-deps", "--no-binary=kenlm", f"kenlm=={_VERSION}")
        with tarfile.open(Path(folder, f"kenlm-{_VERSION}.tar.gz")) as archive:
            archive.extractall(folder)
        source = Path(folder, f"kenlm-{_VERSION}")
        _python(source, "cython", "-3", "--cplus", "python/kenlm.pyx")
        _python(source, "pip", "install", ".")
    print(f"Installed kenlm {_VERSION}.")


def _python(folder: str | Path, module: str, *arguments: str) -> None:
    words = [sys.executable, "-m", module, *arguments]
    result = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise ClozeError(f"{module} could not prepare kenlm. It said:\n{result.stderr}")


def main() -> None:
    command.run(__doc__, lambda values: None, install)
