"""An experiment's results as a table, for the terminal or as Markdown."""

import importlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from cloze import storage


def write(results: dict[str, Any], path: Path) -> None:
    """Writes the JSON file at `path`, and beside it the Markdown table and any plot."""
    storage.write_record(path, results)
    storage.write_text(path.with_suffix(".md"), render(results, "github"))
    if results.get("plot"):
        importlib.import_module("cloze.reports.plots").plot(results, path.with_suffix(".png"))


def render(results: Mapping[str, Any], style: str = "simple") -> str:
    """`style` is "simple" or "github". A column that no row has is left out."""
    if "words" in results:
        paper = {"name": "The paper", "probabilities": results["words"], "factor": None}
        heading, rows = results["title"], [_sampling_cells(row) for row in (paper, *results["rows"])]
    else:
        heading = f"{results['title']} (accuracy in percent, {results['split']} split)"
        rows = [_cells(row, results["against"]) for row in results["rows"]]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    table = tabulate([[row[name] for name in columns] for row in rows], columns, style, disable_numparse=True)
    return "\n\n".join(filter(None, [heading, table, results["note"]])) + "\n"


def _sampling_cells(row: Mapping[str, Any]) -> dict[str, str]:
    words = {word: "-" if value is None else f"{value:.2f}" for word, value in row["probabilities"].items()}
    return {"Background text": row["name"], **words, "Mean factor from the paper": _figures([row["factor"]])}


def _cells(row: Mapping[str, Any], against: str) -> dict[str, str]:
    paired = _figures(row["difference_interval"], " to ")
    paper = _figures([row["paper"], row["paper_middle"], row["paper_high"]], " / ")
    return {
        "Model": row["name"],
        "All": _figures([row["accuracy"]]),
        "95% interval": _figures(row["interval"], " to "),
        "Middle": _figures([row["middle"]]),
        "High": _figures([row["high"]]),
        "Clean": _figures([row["clean"]]),
        f"Against {against}": f"{row['difference']:+.1f} ({paired})" if paired else "",
        "Paper (all / middle / high)": f"{paper} ({row['paper_row']})" if row["paper_row"] else paper,
        "Minutes": _figures([row["minutes"]]),
    }


def _figures(values: Sequence[float | None], separator: str = "") -> str:
    return separator.join(f"{value:.1f}" for value in values if value is not None)
