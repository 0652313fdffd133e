"""An experiment's results as a table: for the terminal, Markdown, LaTeX or a spreadsheet."""

import csv
import dataclasses
import io
from collections.abc import Mapping, Sequence
from typing import Any

from cloze import escaping
from cloze.reports.grid import Grid
from cloze.reports.results import Results, RowResult, SamplingResults, SamplingRow

_INTERVAL = "95% interval"
_PAPER = "Paper (all / middle / high)"


def render(results: Results | SamplingResults, style: str = "simple") -> str:
    """`style` is "simple" or "github"."""
    parts = [_heading(results), Grid.of(_cells(results)).as_text(style), _note(results)]
    return "\n\n".join(part for part in parts if part) + "\n"


def as_latex(results: Results | SamplingResults, label: str) -> str:
    """To fit a page, it leaves out each row's own interval, and has the paper's names for rows in its caption."""
    sentences = [f"{_heading(results)}.", _note(results)]
    if isinstance(results, Results):
        renamed = [row for row in results.rows if row.paper.paper_row]
        sentences += [f"{row.name} stands beside the paper's {row.paper.paper_row}." for row in renamed]
        results = dataclasses.replace(results, rows=tuple(map(_without_paper_row, results.rows)))
    rows = _cells(results)
    for row in rows:
        row.pop(_INTERVAL, None)
        if _PAPER in row:
            row["Paper"] = row.pop(_PAPER)
    return Grid.of(rows).as_latex(" ".join(sentences), label)


def _without_paper_row(row: RowResult) -> RowResult:
    return dataclasses.replace(row, paper=dataclasses.replace(row.paper, paper_row=""))


def as_csv(results: Results | SamplingResults) -> str:
    """Each figure has a cell of its own."""
    if isinstance(results, SamplingResults):
        rows = [{"name": row.name, **row.probabilities, "factor": row.factor} for row in results.rows]
    else:
        rows = [_numbers(row) for row in results.rows]
    columns = list(dict.fromkeys(name for row in rows for name, value in row.items() if value is not None))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(escaping.cell, columns))
    for row in rows:
        values = [row.get(name) for name in columns]
        writer.writerow([escaping.cell(value) if isinstance(value, str) else value for value in values])
    return text.getvalue()


def table(rows: Sequence[Mapping[str, str]], style: str = "simple") -> str:
    return Grid.of(rows).as_text(style)


def paired(row: Mapping[str, Any]) -> str:
    interval = figures(row["difference_interval"], " to ")
    return f"{row['difference']:+.1f} ({interval})" if interval else ""


def figures(values: Sequence[float | None], separator: str = "") -> str:
    return separator.join(f"{value:.1f}" for value in values if value is not None)


def _heading(results: Results | SamplingResults) -> str:
    if isinstance(results, SamplingResults):
        return results.title
    return f"{results.title} (accuracy in percent, {results.split} split)"


def _note(results: Results | SamplingResults) -> str:
    if isinstance(results, SamplingResults):
        return results.note
    sentences = [results.note]
    seed_counts = sorted({len(row.distinct_runs) for row in results.rows if row.sd is not None})
    if seed_counts:
        sentences.append(f"Mean ± sd over {' or '.join(map(str, seed_counts))} seeds.")
        if any(row.difference for row in results.rows):
            sentences.append("A difference's 95% interval covers the questions and the seeds.")
    for release in dict.fromkeys(_release(row) for row in results.rows if row.other_code):
        names = [row.name for row in results.rows if row.other_code and _release(row) == release]
        sentences.append(f"Made by cloze {release}: {', '.join(names)}.")
    return " ".join(sentence for sentence in sentences if sentence)


def _release(row: RowResult) -> str:
    return f"{row.origin.version} ({row.origin.commit[:7]})" if row.origin.commit else row.origin.version


def _cells(results: Results | SamplingResults) -> list[dict[str, str]]:
    if isinstance(results, SamplingResults):
        return [_sampling_cells(row) for row in (SamplingRow("The paper", results.words, None), *results.rows)]
    return [_accuracy_cells(row, results.against) for row in results.rows]


def _sampling_cells(row: SamplingRow) -> dict[str, str]:
    words = {word: "-" if value is None else f"{value:.2f}" for word, value in row.probabilities.items()}
    return {"Background text": row.name, **words, "Mean factor from the paper": figures([row.factor])}


def _accuracy_cells(row: RowResult, against: str) -> dict[str, str]:
    score = row.score
    paper = figures([row.paper.paper, row.paper.paper_middle, row.paper.paper_high], " / ")
    if row.paper.paper_row:
        paper += f" ({row.paper.paper_row})"
    return {
        "Model": row.name,
        "All": figures([score.accuracy, row.sd], " ± "),
        _INTERVAL: figures(score.interval, " to "),
        "Middle": figures([score.middle]),
        "High": figures([score.high]),
        "Last half": figures([score.last_half]),
        "Clean": figures([score.clean]),
        **{name: also.choice or figures([also.accuracy]) for name, also in row.also.items()},
        f"Against {against}": paired(vars(row.difference)) if row.difference else "",
        "Published" if score.middle is None else _PAPER: paper,
    }


def _numbers(row: RowResult) -> dict[str, Any]:
    score = row.score
    difference = (row.difference.difference, *row.difference.difference_interval) if row.difference else [None] * 3
    return {
        "name": row.name,
        "accuracy": score.accuracy,
        "sd": row.sd,
        "seeds": len(row.distinct_runs),
        **dict(zip(("interval_low", "interval_high"), score.interval, strict=True)),
        **{name: getattr(score, name) for name in ("middle", "high", "last_half", "clean")},
        **{name: also.accuracy for name, also in row.also.items()},
        **dict(zip(("difference", "difference_low", "difference_high"), difference, strict=True)),
        **{name: value or None for name, value in vars(row.paper).items()},
    }
