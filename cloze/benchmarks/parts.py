"""The parts of the benchmark. Each is a function from a Setup to a list of Figures."""

import concurrent.futures
import multiprocessing
import pkgutil

from cloze.benchmarks.measure import Figure, Setup
from cloze.tensorflow_setup import import_tensorflow

PARTS = {
    "networks": "networks:measure",
    "models": "models:measure",
    "reading": "reading:measure",
    "marking": "teaching:measure_marking",
    "export": "teaching:measure_export",
    "solving": "solving:measure",
    "tokenising": "text:measure_tokenising",
    "index": "text:measure_index",
}
"""Each part's module in this package, and its function. They are slow to import, so only those asked for are."""

_ON_TENSORFLOW = ("networks",)


def measure(part: str, setup: Setup) -> list[Figure]:
    """Runs a part in a new process, so that it inherits no memory and nothing remembered."""
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure_here, part, setup).result()


def _measure_here(part: str, setup: Setup) -> list[Figure]:
    if part in _ON_TENSORFLOW:
        import_tensorflow()
    function = pkgutil.resolve_name(f"{__package__}.{PARTS[part]}")
    return function(setup)
