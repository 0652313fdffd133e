"""Reads a class's answers, as forms, learning platforms, scanners and teachers save them.

A sheet is cut into a header and rows (`tables`), in each way that it might be meant (`reshaping`). Its columns are
matched to the exam's questions (`matching`), and then its rows are sorted into pupils, keys and totals (`rows`).
"""

from cloze.exams.sheets.answer_sheet import AnswerSheet, Pupil, question_labels, with_shares
from cloze.exams.sheets.read import read_sheet, sheet_from_bytes

__all__ = ["AnswerSheet", "Pupil", "question_labels", "read_sheet", "sheet_from_bytes", "with_shares"]
