"""The one list of export formats."""

import dataclasses
from collections.abc import Callable, Sequence

from cloze.errors import ClozeError, require_known
from cloze.exams.export import gift, moodle, qti, spreadsheet, word
from cloze.exams.sheets import question_labels
from cloze.passage import Passage, blanks_of


@dataclasses.dataclass(frozen=True)
class Format:
    name: str
    """As a teacher knows it."""
    suffix: str
    write: Callable[[Sequence[Passage], str], bytes]
    needs_key: bool = False
    """Whether every blank must have an answer. A learning platform refuses a question that it cannot mark."""


FORMATS = {
    "docx": Format("Word paper", ".docx", word.paper),
    "key": Format("Word key", ".docx", word.key),
    "moodle": Format("Moodle XML", ".xml", moodle.quiz, needs_key=True),
    "gift": Format("GIFT", ".gift", gift.quiz, needs_key=True),
    "qti": Format("QTI for Canvas", ".zip", qti.package, needs_key=True),
    "xlsx": Format("Excel workbook", ".xlsx", spreadsheet.as_workbook),
    "csv": Format("CSV", ".csv", spreadsheet.as_csv),
}


def export(passages: Sequence[Passage], form: str, title: str = "Cloze test") -> bytes:
    """The contents of a file in one of `FORMATS`.

    Raises:
        ClozeError: if the format needs a key that the exam lacks.
    """
    require_known("format", form, FORMATS)
    blanks = blanks_of(passages)
    if not blanks:
        raise ClozeError("The exam has no questions to export.")
    unkeyed = [index for index, blank in enumerate(blanks) if blank.answer is None]
    if unkeyed and FORMATS[form].needs_key:
        label = question_labels(passages)[unkeyed[0]]
        raise ClozeError(f"{FORMATS[form].name} needs the whole key, and question {label} has no answer.")
    if form == "key" and len(unkeyed) == len(blanks):
        raise ClozeError("The exam has no key.")
    return FORMATS[form].write([passage for passage in passages if passage.blanks], " ".join(title.split()))
