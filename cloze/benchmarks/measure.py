"""Clocks and memory gauges."""

import contextlib
import dataclasses
import statistics
import threading
import time
from collections.abc import Callable, Iterator, Mapping

import psutil


@dataclasses.dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    yardstick: float | None = None


def rates(works: Mapping[str, Callable[[], float]], seconds: float, rounds: int = 3) -> dict[str, float]:
    """Each work's median rate, in whatever it returns a count of. They take turns, so that drift hits all alike."""
    samples: dict[str, list[float]] = {name: [] for name in works}
    for warm in [False] + [True] * rounds:
        for name, work in works.items():
            if not warm:
                work()
            start, done = time.perf_counter(), work()
            while time.perf_counter() - start < seconds:
                done += work()
            if warm:
                samples[name].append(done / (time.perf_counter() - start))
    return {name: statistics.median(values) for name, values in samples.items()}


@contextlib.contextmanager
def private_memory() -> Iterator[list[float]]:
    """Yields a list that fills with this process's resident memory in GB, less the files that it has mapped."""
    process, readings, done = psutil.Process(), [], threading.Event()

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
