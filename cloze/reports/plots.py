"""Accuracy against the size of a corpus."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cloze import storage


def plot(results: Mapping[str, Any], path: Path) -> None:
    """Rows whose names differ only in their last word make one line."""
    about, figure = results["plot"], Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for series, group in itertools.groupby(results["rows"], lambda row: row["name"].rsplit(" ", 1)[0]):
        points = sorted((_tokens(row, about["corpus"]), row["accuracy"], *row["interval"]) for row in group)
        tokens, accuracy, low, high = np.array(points).T
        axes.errorbar(tokens, accuracy, (accuracy - low, high - accuracy), marker="o", capsize=3, label=series)
    if about["paper"]:
        axes.plot(*about["paper"], "k*", markersize=12, label="The paper")
    corpus = "n-gram corpus" if about["corpus"] == "ngrams" else "background text"
    axes.set(xscale="log", xlabel=f"Tokens of {corpus}", ylabel=f"Accuracy on the {results['split']} split (%)")
    axes.set_title(results["title"])
    axes.grid(alpha=0.3)
    axes.legend()
    with storage.atomic(path) as scratch:
        figure.savefig(scratch, format="png", dpi=120, metadata={"Software": None})


def _tokens(row: Mapping[str, Any], corpus: str) -> int:
    return sum(about["tokens"] for name, about in row["corpora"].items() if name.startswith(corpus))
