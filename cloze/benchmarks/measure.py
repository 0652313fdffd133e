"""What every part of the benchmark is given and gives back, and its clocks and memory gauges."""

import contextlib
import dataclasses
import statistics
import threading
import time
from collections.abc import Callable, Iterator, Mapping

import psutil

from cloze.data.catalog import Catalog
from cloze.experiment.definition import Row

Work = Callable[[], float]
"""Does something once, and returns how many things that was: questions, tokens or operations."""


@dataclasses.dataclass(frozen=True)
class Setup:
    """The flags of `cloze benchmark`."""

    catalog: Catalog
    seconds: float
    """The least length of each timing."""
    corpora: tuple[str, ...]
    tokens: tuple[int, ...]
    dataset: str
    """That of --base."""
    paper: Row
    """The SemiMPNet row of --base."""
    fast: Row
    """The same row under the fast recipe."""
    models: tuple[str, ...]
    peer_python: str
    """A Python that has torch and transformers; empty if there is none."""


@dataclasses.dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    yardstick: float | None = None
    """The alternative's rate, in the same unit."""


def rates(works: Mapping[str, Work], seconds: float, rounds: int = 3) -> dict[str, float]:
    """Each work's median rate. After a warm-up they take turns, so that drift hits all alike."""
    for work in works.values():
        work()
        _rate(work, seconds / 2)
    samples: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            samples[name].append(_rate(work, seconds))
    return {name: statistics.median(values) for name, values in samples.items()}


def _rate(work: Work, seconds: float) -> float:
    start = time.perf_counter()
    done = work()
    while time.perf_counter() - start < seconds:
        done += work()
    return done / (time.perf_counter() - start)


@contextlib.contextmanager
def private_memory() -> Iterator[list[float]]:
    """Yields a list that fills with this process's resident memory in GB, less the files that it has mapped."""
    process = psutil.Process()
    readings: list[float] = []
    done = threading.Event()

    def watch() -> None:
        while True:
            memory = process.memory_info()
            readings.append((memory.rss - getattr(memory, "shared", 0)) / 1e9)
            if done.wait(0.1):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield readings
    finally:
        done.set()
        watcher.join()
