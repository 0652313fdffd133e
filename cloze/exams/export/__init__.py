"""Writes an exam for Word, Moodle, Canvas or a spreadsheet. Each file reads back as the same exam."""

from cloze.exams.export.formats import FORMATS, Format, export

__all__ = ["FORMATS", "Format", "export"]
