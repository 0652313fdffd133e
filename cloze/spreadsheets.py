"""Writes rows as CSV or .xlsx. A text stays a text: none becomes a formula, a link or a date."""

import codecs
import csv
import functools
import io
from collections.abc import Iterable, Mapping, Sequence

from cloze import escaping
from cloze.errors import ClozeError

Row = Sequence[str | float | None]

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 60  # characters
_MEASURED_ROWS = 200
_RECENT_TEXTS = 1024  # An exam repeats its passage in each row, and it is escaped once.


def as_csv(rows: Iterable[Row]) -> bytes:
    cell = functools.lru_cache(_RECENT_TEXTS)(escaping.cell)
    file = io.BytesIO()
    writer = csv.writer(codecs.getwriter("utf-8")(file), lineterminator="\n")
    for row in rows:
        writer.writerow([cell(value) if isinstance(value, str) else value for value in row])
    content = file.getvalue()
    return content if content.isascii() else codecs.BOM_UTF8 + content  # Excel needs the mark to see UTF-8


def as_workbook(sheets: Mapping[str, Sequence[Row]]) -> bytes:
    """Each sheet's first row is its header."""
    import xlsxwriter

    cell_text = functools.lru_cache(_RECENT_TEXTS)(_cell_text)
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
                        worksheet.write_string(row_index, column, cell_text(value), style)
                    elif isinstance(value, int | float):
                        worksheet.write_number(row_index, column, value, style)
    return file.getvalue()


def _cell_text(text: str) -> str:
    if len(text) > _LONGEST_CELL:
        raise ClozeError(f"An .xlsx cell holds at most {_LONGEST_CELL:,} characters. Use CSV.")
    return escaping.printable(text)
