"""The exam files that a command is given."""

import sys
from collections.abc import Sequence
from pathlib import Path

from cloze.exams.exam import Exam, joined
from cloze.exams.read import MOST_BYTES, exam_from_bytes, load_bytes, read_exam, with_key


def read_all(names: Sequence[str], key: str | None) -> Exam:
    """The files as one exam, with the answers in the key file. "-" is standard input."""
    exam = joined([_read_standard_input() if name == "-" else read_exam(name) for name in names])
    return with_key(exam, load_bytes(Path(key)), key) if key else exam


def _read_standard_input() -> Exam:
    if sys.stdin.isatty():
        print("Paste the exam, then press Enter and Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr)
    return exam_from_bytes(sys.stdin.buffer.read(MOST_BYTES + 1), "standard input")
