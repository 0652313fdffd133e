"""The cells of a CSV or .xlsx file, as text."""

import collections
import csv
import dataclasses
import datetime
import io
import itertools
import warnings
from typing import Any

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.formats import files

MOST_CELLS = 5_000_000
_DELIMITERS = ",;\t"
_SAMPLE_ROWS = 50


@dataclasses.dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    """Row n of the file is `rows[n - 1]`. Rows may be empty, and may differ in length."""
    emphasised: frozenset[tuple[int, int]] = frozenset()
    """The row and column, from 0, of each cell that is bold or coloured."""


def sheets_of(content: bytes, name: str) -> list[Sheet]:
    """The visible sheets of an .xlsx file, or the one sheet of a CSV file with commas, semicolons or tabs."""
    if content.startswith(files.ZIP_SIGNATURE):
        return _workbook_sheets(content, name)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ClozeError(f"{name} is an old Office file, or has a password. Save it as .xlsx or CSV.")
    text = files.decode(content, name).removeprefix("\ufeff")
    return [Sheet("", csv_rows(text, delimiter_of(text, name), name))]


def csv_rows(text: str, delimiter: str, name: str, most_rows: int | None = None) -> list[list[str]]:
    if text.count(delimiter) + text.count("\n") > MOST_CELLS:
        raise _too_many_cells(name)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    with storage.reading(name):
        return list(itertools.islice(reader, most_rows))


def delimiter_of(text: str, name: str) -> str:
    """The one that cuts the most rows into the same number of cells."""

    def regularity(delimiter: str) -> tuple[int, int]:
        rows = csv_rows(text[:100_000], delimiter, name, _SAMPLE_ROWS)
        widths = collections.Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(_DELIMITERS, key=regularity)


def _workbook_sheets(content: bytes, name: str) -> list[Sheet]:
    import openpyxl

    files.open_archive(content, name)
    sheets = []
    cell_count = 0
    with storage.reading(name, "It should be an .xlsx file."), warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for worksheet in workbook.worksheets:
            if worksheet.sheet_state != "visible":
                continue
            worksheet.reset_dimensions()  # some programs state a wrong size
            rows = []
            for row in worksheet.iter_rows():
                cell_count += len(row) + 1
                if cell_count > MOST_CELLS:
                    raise _too_many_cells(name)
                rows.append(
                    [(cell.value, cell.value is not None and cell.has_style and _is_emphasised(cell)) for cell in row]
                )
            sheets.append((worksheet.title, rows))
    return [_sheet(title, rows) for title, rows in sheets]


def _sheet(title: str, rows: list[list[tuple[Any, bool]]]) -> Sheet:
    texts = [[_cell_text(value) for value, _ in row] for row in rows]
    emphasised = (
        (row_index, column)
        for row_index, row in enumerate(rows)
        for column, (_, is_emphasised) in enumerate(row)
        if is_emphasised
    )
    return Sheet(title, texts, frozenset(emphasised))


def _is_emphasised(cell: Any) -> bool:
    return bool(cell.font.bold or getattr(cell.fill, "patternType", None) == "solid")


def _cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def _too_many_cells(name: str) -> ClozeError:
    return ClozeError(f"{name} is over the limit of {MOST_CELLS:,} cells")
