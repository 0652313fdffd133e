"""How long users wait for each of --models: for the whole `cloze solve` command, and in Python once it is open."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from cloze.benchmarks.exams import MANY_EXAMS, Exams
from cloze.benchmarks.measure import Figure, Setup
from cloze.benchmarks.reading import json_lines
from cloze.errors import ClozeError
from cloze.models import solver
from cloze.models.pretrained.hub import short_name
from cloze.passage import Passage, blanks_of

_PATIENCE = 40  # times --seconds. A slow model gets only as many exams as it answers in about that long


def measure(setup: Setup) -> list[Figure]:
    exams = Exams(setup)
    return [figure for model in setup.models for figure in _measure_model(model, exams, setup)]


def _measure_model(path: str, exams: Exams, setup: Setup) -> list[Figure]:
    name = short_name(path)
    model = solver.load(path, cache_dir=setup.catalog.cache_dir)
    figures = []
    for size, passages in {"one question": exams.one_question(), "one exam": exams.one_exam()}.items():
        seconds = statistics.median(_solving_seconds(model, passages) for _ in range(3))
        figures.append(Figure(f"{name} in Python: {size}", 1000 * seconds, "ms"))
        figures.append(Figure(f"{name} by command: {size}", _command_seconds(path, passages, setup), "s"))

    count = _exams_within(_PATIENCE * setup.seconds, model, exams)
    passages = exams.many(count)
    size = f"{count:,} exams, {len(blanks_of(passages)):,} questions"
    return [*figures, Figure(f"{name} by command: {size}", _command_seconds(path, passages, setup), "s")]


def _exams_within(seconds: float, model: solver.Model, exams: Exams) -> int:
    """Judged from a trial of about a fiftieth of that time."""
    count = 1
    while (trial := _solving_seconds(model, exams.many(count))) < seconds / 50 and count < MANY_EXAMS:
        count *= 4
    return min(MANY_EXAMS, max(count, int(count * seconds / trial)))


def _solving_seconds(model: solver.Model, passages: Sequence[Passage]) -> float:
    start = time.perf_counter()
    model.solve(passages)
    return time.perf_counter() - start


def _command_seconds(model: str, passages: Sequence[Passage], setup: Setup) -> float:
    with tempfile.TemporaryDirectory() as folder:
        exam = Path(folder, "exam.jsonl")
        exam.write_bytes(json_lines(passages))
        flags = [f"--model={model}", f"--cache_dir={setup.catalog.cache_dir}"]
        start = time.perf_counter()
        result = subprocess.run([sys.executable, "-m", "cloze", "solve", str(exam), *flags], capture_output=True)
        seconds = time.perf_counter() - start
    if result.returncode:
        raise ClozeError(f"cloze solve failed with {model}: {result.stderr.decode(errors='replace')}")
    return seconds
