"""Messages and progress bars. Both go to standard error, which keeps standard output for results."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def bar(description: str, items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """A bar that appears only if the work takes a while, and redraws rarely when it writes to a log."""
    interval = 0.2 if sys.stderr.isatty() else 30
    options = {"delay": 1, "mininterval": interval, "maxinterval": 60, "dynamic_ncols": True} | options
    return tqdm(items, desc=description, **options)
