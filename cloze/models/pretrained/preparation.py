"""Progress of a model's first use, when it is downloaded and converted. It goes to a bar, and to whoever watches."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator

from cloze import progress

Watcher = Callable[[str, int, int], None]
"""Takes the step, such as "Downloading roberta-large", how much of it is done, and its total, which is 0 if unknown."""

_watcher: contextvars.ContextVar[Watcher | None] = contextvars.ContextVar("watcher", default=None)


@contextlib.contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextlib.contextmanager
def step(name: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes how much more is done. Any thread may call it."""
    watcher = _watcher.get()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done
        done += amount
        bar.update(amount)
        if watcher:
            watcher(name, done, total)

    with progress.bar(name, total=total, unit=unit, unit_scale=unit == "B") as bar:
        advance(0)
        yield advance
