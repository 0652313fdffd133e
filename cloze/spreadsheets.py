"""Writes rows as CSV or .xlsx. A text stays a text: none becomes a formula, a link or a date."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from cloze import escaping
from cloze.errors import ClozeError

Row = Sequence[str | float | None]

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 60  # characters
_MEASURED_ROWS = 200


def as_csv(rows: Iterable[Row]) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    for row in rows:
        writer.writerow([escaping.cell(value) if isinstance(value, str) else value for value in row])
    return escaping.encode(file.getvalue(), "csv")


def as_workbook(sheets: Mapping[str, Sequence[Row]]) -> bytes:
    """Each sheet's first row is its header."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True, "bottom": 1})
        for title, rows in sheets.items():
            if len(rows) > _MOST_ROWS:
                raise ClozeError(f"An .xlsx sheet holds at most {_MOST_ROWS:,} rows. Use CSV.")
            worksheet = workbook.add_worksheet(title)
            worksheet.freeze_panes(1, 0)
            for column, values in enumerate(zip(*rows[:_MEASURED_ROWS], strict=True)):
                width = max(len(str(value or "")) for value in values)
                worksheet.set_column(column, column, min(width, _WIDEST_COLUMN) + 2)
            for row_index, row in enumerate(rows):
                style = None if row_index else bold
                for column, value in enumerate(row):
                    if isinstance(value, str) and value:
                        worksheet.write_string(row_index, column, _cell_text(value), style)
                    elif isinstance(value, int | float):
                        worksheet.write_number(row_index, column, value, style)
    return file.getvalue()


def _cell_text(text: str) -> str:
    if len(text) > _LONGEST_CELL:
        raise ClozeError(f"An .xlsx cell holds at most {_LONGEST_CELL:,} characters. Use CSV.")
    return escaping.printable(text)
