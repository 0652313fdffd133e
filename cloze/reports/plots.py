"""Accuracy against the size of a corpus, the questions trained on, or MVR's slowest rate."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cloze import storage

_AXES = {
    "ngrams": "Tokens of n-gram corpus",
    "background": "Tokens of background text",
    "questions": "Questions trained on",
    "rate": "Slowest rate",
}


def plot(results: Mapping[str, Any], path: Path) -> None:
    """Rows whose names differ only in their last word make one line."""
    about, figure = results["plot"], Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for series, group in itertools.groupby(results["rows"], lambda row: row["name"].rsplit(" ", 1)[0]):
        rows = sorted(group, key=lambda row: _place(row, about["axis"]))
        others = {f"{series}, {name}": [row["also"][name] for row in rows] for name in rows[0].get("also", ())}
        for label, marks in ({series: rows} | others).items():
            accuracy, low, high = np.array([(mark["accuracy"], *mark["interval"]) for mark in marks]).T
            places = [_place(row, about["axis"]) for row in rows]
            axes.errorbar(places, accuracy, (accuracy - low, high - accuracy), marker="o", capsize=3, label=label)
    if about["paper"]:
        axes.plot(*about["paper"], "k*", markersize=12, label="The paper")
    axes.set(xscale="log", xlabel=_AXES[about["axis"]], ylabel=f"Accuracy on the {results['split']} split (%)")
    axes.set_title(results["title"])
    axes.grid(alpha=0.3)
    axes.legend()
    with storage.atomic(path) as scratch:
        figure.savefig(scratch, format="png", dpi=120, metadata={"Software": None})


def _place(row: Mapping[str, Any], axis: str) -> float:
    if axis == "questions":
        return row.get("questions_trained", 0)
    if axis == "rate":
        return min(row["settings"].get("smoothing_rates", [1]))
    return sum(about["tokens"] for name, about in row["corpora"].items() if name.startswith(axis))
