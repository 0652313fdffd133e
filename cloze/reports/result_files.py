"""The files that an experiment writes."""

from pathlib import Path

from cloze import escaping, storage
from cloze.reports import tables
from cloze.reports.results import Results, SamplingResults


def write(results: Results | SamplingResults, path: Path) -> None:
    """Writes the JSON file at `path`, and beside it the table as Markdown, LaTeX and CSV, and any plot."""
    storage.write_record(path, results.as_json())
    storage.write_text(path.with_suffix(".md"), tables.render(results, "github"))
    storage.write_text(path.with_suffix(".tex"), tables.as_latex(results, path.stem))
    with storage.atomic(path.with_suffix(".csv")) as scratch:
        scratch.write_bytes(escaping.encode(tables.as_csv(results), "csv"))
    if isinstance(results, Results) and results.plot:
        from cloze.reports import plots

        plots.plot(results, path.with_suffix(".png"), path.with_suffix(".pdf"))
