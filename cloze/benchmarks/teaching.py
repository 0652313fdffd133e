"""What a teacher waits for without a model: marking a class, and exporting, from Python, the command and the page."""

import functools
import io
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cloze import spreadsheets
from cloze.benchmarks.measure import Figure, Setup, rates
from cloze.errors import ClozeError
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.exams.export import FORMATS, export
from cloze.exams.read import read_exam
from cloze.exams.sheets import read_sheet
from cloze.models import solver
from cloze.passage import Blank, Passage, blanks_of
from cloze.reports import marks_files
from cloze.reports.marks import mark
from cloze.web.app import create_app
from cloze.web.loaded_model import LoadedModel

PUPILS = 1_000
MANY_EXAMS = 10_000
_BLANKS = 20
_WORDS_BETWEEN_BLANKS = 15
_SAMPLE_TEXT = Path(__file__).parents[1] / "sample" / "text.txt"


def measure_marking(setup: Setup) -> list[Figure]:
    """A class of 1,000 on 60 questions, as a quiz form saves it: an answer, a score and feedback for each."""
    passages = _made_up_exams(3)
    rows = _form_responses(blanks_of(passages))
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        exam = _write_exam(Path(folder), passages)
        for suffix, content in (("csv", spreadsheets.as_csv(rows)), ("xlsx", spreadsheets.as_workbook({"1": rows}))):
            sheet = Path(folder) / f"class.{suffix}"
            sheet.write_bytes(content)
            ways: dict[str, Callable[[], object]] = {
                "Python": functools.partial(_mark, exam, sheet),
                "command": functools.partial(_run, "mark", exam, f"--pupils={sheet}", "--format=csv", "--nocheck"),
                "page": functools.partial(_page(), "/marks", {"text": exam.read_text("utf-8")}, sheet),
            }
            figures += _seconds(f"Marking {PUPILS:,} pupils from .{suffix}", ways, setup.seconds)
    return figures


def measure_export(setup: Setup) -> list[Figure]:
    """Each format from Python, and Moodle XML through the command and the page, which read the exam first."""
    sizes = {
        "one question": _made_up_exams(1, blanks=1),
        "one exam": _made_up_exams(1),
        f"{MANY_EXAMS:,} exams": _made_up_exams(MANY_EXAMS),
    }
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        for size, passages in sizes.items():
            exam = _write_exam(Path(folder), passages)
            ways: dict[str, Callable[[], object]] = {
                f"Python, {form}": functools.partial(export, passages, form) for form in FORMATS
            }
            ways["command, moodle"] = functools.partial(_run, "export", exam, "--format=moodle")
            ways["page, moodle"] = functools.partial(_open_and_export, _page(), exam)
            figures += _seconds(f"Exporting {size}", ways, setup.seconds if len(passages) == 1 else 0)
    return figures


def _seconds(name: str, ways: dict[str, Callable[[], object]], least_seconds: float) -> list[Figure]:
    """With no least time, each way is run once."""
    if least_seconds:
        works = {way: functools.partial(_counted, work) for way, work in ways.items()}
        times = {way: 1 / rate for way, rate in rates(works, least_seconds / len(ways)).items()}
    else:
        times = {way: _timed(work) for way, work in ways.items()}
    return [Figure(f"{name}: {way}", 1000 * seconds, "ms") for way, seconds in times.items()]


def _counted(work: Callable[[], object]) -> float:
    work()
    return 1


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _mark(exam: Path, sheet: Path) -> bytes:
    passages = read_exam(exam).passages
    return marks_files.as_csv(mark(passages, read_sheet(sheet, passages)), exam.name)


def _run(*arguments: object) -> None:
    line = [sys.executable, "-m", "cloze", *map(str, arguments)]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _page() -> Callable[..., Any]:
    """A function that makes the page's requests, with no browser. The model is never loaded."""
    client = create_app(LoadedModel("", lambda watcher: solver.load())).test_client()

    def post(path: str, work: dict[str, Any], file: Path | None = None) -> Any:
        files = {"work": (io.BytesIO(json.dumps(work).encode()), "work")}
        if file:
            files["file"] = (io.BytesIO(file.read_bytes()), file.name)
        response = client.post(path, data=files)
        if response.status_code != 200:
            raise ClozeError(f"The page refused {path}: {response.text}")
        return response.json

    return post


def _open_and_export(post: Callable[..., Any], exam: Path) -> None:
    text = post("/exam/open", {}, exam)["text"]
    post("/exam", {"text": text})
    post("/download/exam/moodle", {"text": text})


def _write_exam(folder: Path, passages: Sequence[Passage]) -> Path:
    path = folder / "exam.txt"
    path.write_text(as_text(Exam(tuple(passages))), encoding="utf-8")
    return path


def _made_up_exams(count: int, blanks: int = _BLANKS) -> list[Passage]:
    """Words at random, about 300 to a passage, which is the size of CLOTH's."""
    generator = random.Random(0)
    words = sorted({word for word in _SAMPLE_TEXT.read_text("utf-8").lower().split() if word.isalpha()})
    passages = []
    for _ in range(count):
        texts = [" ".join(generator.choices(words, k=_WORDS_BETWEEN_BLANKS)) for _ in range(blanks + 1)]
        segments = (f"{texts[0]} ", *(f" {text} " for text in texts[1:-1]), f" {texts[-1]}.")
        options = [tuple(generator.sample(words, 4)) for _ in range(blanks)]
        keyed = (Blank(number, choices, generator.randrange(4)) for number, choices in enumerate(options, 1))
        passages.append(Passage("exam", segments, tuple(keyed)))
    return passages


def _form_responses(blanks: Sequence[Blank]) -> list[spreadsheets.Row]:
    generator = random.Random(0)
    titles = [
        f"Question {number}{end}" for number in range(1, len(blanks) + 1) for end in ("", " [Score]", " [Feedback]")
    ]
    rows: list[spreadsheets.Row] = [["Timestamp", "Name", *titles]]
    for number in range(PUPILS):
        skill = generator.random()
        row = ["2027/01/04 9:00:00", f"Pupil {number}"]
        for blank in blanks:
            choice = (blank.answer or 0) if generator.random() < skill else generator.randrange(len(blank.options))
            row += [blank.options[choice], f"{choice == blank.answer:.2f} / 1", ""]
        rows.append(row)
    return rows
