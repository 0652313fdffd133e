"""Which release, and which commit, is running."""

import functools
import shutil
import subprocess
from pathlib import Path

VERSION = "0.2.0"

_PACKAGE = Path(__file__).parent


@functools.cache
def commit() -> str | None:
    """That of the checkout, or the one that setup.py stamped into the wheel. None if neither is known."""
    stamp = _PACKAGE / "commit.txt"
    if stamp.exists():
        return stamp.read_text(encoding="utf-8").strip()
    if not (_PACKAGE.parent / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "-C", str(_PACKAGE.parent), "rev-parse", "--short=12", "HEAD"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout.strip() or None


def describe() -> str:
    return f"cloze {VERSION} (commit {commit()})" if commit() else f"cloze {VERSION}"
