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
    if "words" in results:
        paper = {"name": "The paper", "probabilities": results["words"], "factor": None}
        heading, rows = results["title"], [_sampling_cells(row) for row in (paper, *results["rows"])]
    else:
        heading = f"{results['title']} (accuracy in percent, {results['split']} split)"
        rows = [_cells(row, results["against"]) for row in results["rows"]]
    return "\n\n".join(filter(None, [heading, table(rows, style), results["note"]])) + "\n"


def table(rows: Sequence[Mapping[str, str]], style: str = "simple") -> str:
    """`style` is "simple" or "github". A column that no row fills is left out."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [name for name in names if any(row.get(name) for row in rows)]
    return tabulate([[row.get(name, "") for name in columns] for row in rows], columns, style, disable_numparse=True)


def paired(row: Mapping[str, Any]) -> str:
    interval = figures(row["difference_interval"], " to ")
    return f"{row['difference']:+.1f} ({interval})" if interval else ""


def _sampling_cells(row: Mapping[str, Any]) -> dict[str, str]:
    words = {word: "-" if value is None else f"{value:.2f}" for word, value in row["probabilities"].items()}
    return {"Background text": row["name"], **words, "Mean factor from the paper": figures([row["factor"]])}


def _cells(row: Mapping[str, Any], against: str) -> dict[str, str]:
    paper = figures([row["paper"], row["paper_middle"], row["paper_high"]], " / ")
    return {
        "Model": row["name"],
        "All": figures([row["accuracy"]]),
        "95% interval": figures(row["interval"], " to "),
        "Middle": figures([row["middle"]]),
        "High": figures([row["high"]]),
        "Last half": figures([row.get("last_half")]),
        "Clean": figures([row.get("clean")]),
        **{name: also.get("choice") or figures([also["accuracy"]]) for name, also in row.get("also", {}).items()},
        f"Against {against}": paired(row),
        "Paper (all / middle / high)" if row["middle"] else "Published": f"{paper} ({row['paper_row']})"
        if row["paper_row"]
        else paper,
        "Minutes": figures([row["minutes"]]),
    }


def figures(values: Sequence[float | None], separator: str = "") -> str:
    return separator.join(f"{value:.1f}" for value in values if value is not None)
