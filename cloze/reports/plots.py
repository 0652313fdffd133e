"""Accuracy against the size of a corpus, the questions trained on, or MVR's slowest rate."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cloze import storage
from cloze.reports.results import Results, RowResult, Score

_AXES = {
    "ngrams": "Tokens of n-gram corpus",
    "background": "Tokens of background text",
    "questions": "Questions trained on",
    "rate": "Slowest rate",
}
_PLAIN_TEXT: Any = {"text.parse_math": False}
_TRUE_TYPE: Any = {"pdf.fonttype": 42}  # journals refuse the default, Type 3
_WITHOUT_DATES = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


def plot(results: Results, *paths: Path) -> None:
    """Writes a PNG or a PDF at each path. Rows whose names differ only in their last word make one line."""
    assert results.plot
    axis = results.plot.axis
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for series, group in itertools.groupby(results.rows, lambda row: row.name.rsplit(" ", 1)[0]):
        rows = sorted(group, key=lambda row: _place(row, axis))
        places = [_place(row, axis) for row in rows]
        _draw_line(axes, series, places, [row.score for row in rows])
        for name in rows[0].also:
            if all(name in row.also for row in rows):
                _draw_line(axes, f"{series}, {name}", places, [row.also[name] for row in rows])
    if results.plot.paper:
        axes.plot(*results.plot.paper, "k*", markersize=12, label="The paper")
    axes.set(xscale="log", xlabel=_AXES[axis], ylabel=f"Accuracy on the {results.split} split (%)")
    axes.grid(alpha=0.3)
    with matplotlib.rc_context(_PLAIN_TEXT):
        axes.set_title(results.title)
        axes.legend()
    for path in paths:
        file_format = path.suffix.removeprefix(".")
        with matplotlib.rc_context(_TRUE_TYPE), storage.atomic(path) as scratch:
            figure.savefig(scratch, format=file_format, dpi=120, metadata=_WITHOUT_DATES[file_format])


def _draw_line(axes: Axes, label: str, places: Sequence[float], scores: Sequence[Score]) -> None:
    accuracy, low, high = np.array([(score.accuracy, *score.interval) for score in scores]).T
    axes.errorbar(places, accuracy, (accuracy - low, high - accuracy), marker="o", capsize=3, label=label)


def _place(row: RowResult, axis: str) -> float:
    if axis == "questions":
        return row.first.training.get("questions_trained", 0)
    if axis == "rate":
        return min(row.settings.get("smoothing_rates", [1]))
    return sum(about["tokens"] for label, about in row.first.corpora.items() if label.startswith(axis))
