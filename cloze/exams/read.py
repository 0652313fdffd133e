"""Any supported file in; passages out."""

import os
import re
from pathlib import Path

import charset_normalizer

from cloze.errors import ClozeError
from cloze.exams import keys, plain, records, spreadsheet, word
from cloze.exams.exam import Exam
from cloze.passage import Passage

MOST_BYTES = 200_000_000
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


def read(path: str | os.PathLike[str], key: str | os.PathLike[str] | None = None) -> list[Passage]:
    """Reads an exam: plain text, .docx, CLOTH's JSON, JSON Lines, or CSV with one question a row.

    Args:
        path: the file.
        key: a file of answers, such as "1-5 ABCDA". They replace any that the exam itself holds.

    Raises:
        ClozeError: if the blanks and the options do not pair up. The message names the blank and the line.
    """
    passages = parse(load_text(Path(path)), str(path))
    return keys.apply_file(passages, load_text(Path(key)), str(key)) if key else passages


def parse(text: str, name: str = "exam") -> list[Passage]:
    """Like `read`, for an exam that is already a string."""
    text = "\n".join(text.replace("\ufeff", "").replace("\f", "\n").splitlines())
    if _JSON.match(text) or name.lower().endswith((".json", ".jsonl")):
        passages = records.parse_json(text, name)
    else:
        try:
            passages = spreadsheet.parse(text, name) or plain.parse(text, name)
        except ClozeError as error:
            raise ClozeError(f"{name}: {error}") from None
    if not passages:
        raise ClozeError(f"{name}: found no questions. Options are written like '1. A. go  B. goes  C. went'.")
    return passages


def read_exam(path: str | os.PathLike[str], key: str | os.PathLike[str] | None = None) -> Exam:
    """Like `read`, with the items that were left out."""
    exam = exam_from_bytes(load_bytes(Path(path)), str(path))
    return with_key(exam, load_bytes(Path(key)), str(key)) if key else exam


def exam_from_bytes(content: bytes, name: str) -> Exam:
    return exam_from_text(decode(content, name), name)


def exam_from_text(text: str, name: str = "exam") -> Exam:
    return Exam(tuple(parse(text, name)))


def with_key(exam: Exam, content: bytes, name: str) -> Exam:
    return Exam(tuple(keys.apply_file(exam.passages, decode(content, name), name)), exam.left_out)


def load_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def load_text(path: Path) -> str:
    with path.open("rb") as file:
        return decode(file.read(MOST_BYTES + 1), str(path))


def decode(content: bytes, name: str) -> str:
    if len(content) > MOST_BYTES:
        raise ClozeError(f"{name} is over the limit of {MOST_BYTES // 10**6} MB")
    if content.startswith(b"PK\3\4"):
        return word.text_of(content, name, MOST_BYTES)
    if content.startswith((b"%PDF", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise ClozeError(f"{name} is a PDF, RTF or old Office file. Save it as .docx, CSV or text, or paste its text.")
    text = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252", "gb18030"], threshold=1
    ).best()
    if text is None:
        raise ClozeError(f"{name} is not text. Save it as UTF-8.")
    return str(text)
