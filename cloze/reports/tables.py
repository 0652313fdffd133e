"""An experiment's results as a table, for the terminal or as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate


def render(results: Mapping[str, Any], style: str = "simple") -> str:
    """`style` is "simple" or "github". A column that no row has is left out."""
    rows = [_cells(row) for row in results["rows"]]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    table = tabulate([[row[name] for name in columns] for row in rows], columns, style, disable_numparse=True)
    heading = f"{results['title']} (accuracy in percent, {results['split']} split)"
    return "\n\n".join(filter(None, [heading, table, results["note"]])) + "\n"


def _cells(row: Mapping[str, Any]) -> dict[str, str]:
    paper = _figures([row["paper"], row["paper_middle"], row["paper_high"]], " / ")
    return {
        "Model": row["name"],
        "All": _figures([row["accuracy"]]),
        "95% interval": _figures(row["interval"], " to "),
        "Middle": _figures([row["middle"]]),
        "High": _figures([row["high"]]),
        "Clean": _figures([row["clean"]]),
        "Paper (all / middle / high)": f"{paper} ({row['paper_row']})" if row["paper_row"] else paper,
        "Minutes": _figures([row["minutes"]]),
    }


def _figures(values: Sequence[float | None], separator: str = "") -> str:
    return separator.join(f"{value:.1f}" for value in values if value is not None)
