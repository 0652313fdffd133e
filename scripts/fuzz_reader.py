"""Tries the exam reader on damaged files and on repeated patterns. It is too slow for the test suite.

    python scripts/fuzz_reader.py damage [SECONDS] [SEED]    nothing but ClozeError may come out
    python scripts/fuzz_reader.py growth                     time must grow in line with size

Each failing input is saved in the current folder.
"""

import contextlib
import io
import random
import sys
import time
import traceback
import zipfile
from pathlib import Path

from cloze.errors import ClozeError
from cloze.exams import canonical
from cloze.exams.export import FORMATS, export
from cloze.exams.read import exam_from_bytes, exam_from_text, read_exam, with_key

SAMPLES = Path(__file__).parents[1] / "tests" / "exams"
PIECES = [
    "\n", "\n\n", " ", "   ", "\t", "_", "__1__", "____", "A.", "B.", "a)", "(A)", "1", "0", "1.", "99999", "(", ")",
    "[", "]", "{", "}", "~", "=", "*", "**", "<u>", "</u>", "/", ",", ";", ":", ".", "...", "-----", "|", '"', "\\",
    "#", "Answer:", "Answers\n", "Key", "答案", "Part 1", "Example:", "Explanation:", "Word bank:", "①", "²", "٣",
    "ß", "ア", "F.", "null", "[]", "{}", "true", "-1",
]  # fmt: skip
PATTERNS = [
    *(piece + gap for piece in PIECES for gap in ("", "\n", " x ")),
    "1. She ____ home.\nA. go B. went\nAnswer: A\n",
    "1. She ____ home. A. go B. went ",
    "Part 1\nWe __1__ to __2__.\n1. A. a B. b\n2. A. c B. d\n",
    "We __1__ on\n1. A. a B. b\nand ",
    "1. A. a B. b\n",
    "A. a B. b\n",
    "1 A 2 B ",
    "1. She (go / went) home.\n",
    "red, green, blue\n",
    "Choose the best answer.\nWe 1 to 2.\n",
    "::Q::I {=a ~b} it.\n\n",
    "I {1:MC:=a~b} it. ",
    "== Question 1 ==\nI __1__.\n1. A. a  B. b\nAnswers: ABC\n",
]
FRAMES = (
    "{}",
    "1. We ____ {}\nA. a B. b\n",
    "We __1__ it.\n1. A. a B. b\nAnswers\n{}",
    "We {} 1 to 2.\n1. A. a B. b\n2. A. a B. b",
)


def samples() -> list[tuple[str, bytes]]:
    paths = [path for folder in ("cases", "papers", "layouts") for path in sorted((SAMPLES / folder).iterdir())]
    files = [(path.name, path.read_bytes()) for path in paths if path.name != "expected.json"]
    passages = read_exam(SAMPLES / "papers" / "zhongkao_explained.txt").passages
    return files + [
        (f"export{FORMATS[form].suffix}", export(passages, form)) for form in ("moodle", "gift", "qti", "csv")
    ]


def damaged(content: bytes, rng: random.Random) -> bytes:
    """An archive is damaged inside, so that the damage gets past its checksums."""
    if content.startswith(b"PK"):
        output = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output, "w") as target:
            for member in source.namelist():
                is_content = any(word in member for word in ("document.xml", "numbering", "sheet1", "quiz", "assess"))
                if "styles" not in member or "xl/" in member:
                    target.writestr(member, damaged(source.read(member), rng) if is_content else source.read(member))
        return output.getvalue()
    result = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        position, origin = rng.randrange(len(result) + 1), rng.randrange(len(content))
        replacement = rng.choice([b"", rng.choice(PIECES).encode(), content[origin : origin + rng.choice([5, 60])]])
        result[position : position + rng.choice([0, 1, 1, 4, 30, 300])] = replacement
    return bytes(result)


def check(content: bytes, name: str) -> None:
    with contextlib.suppress(ClozeError):
        with_key(exam_from_text("We __1__ to __2__.\n1. A. a B. b\n2. A. c B. d"), content, name)
    try:
        exam = exam_from_bytes(content, name)
    except ClozeError:
        return
    with contextlib.suppress(ClozeError):
        exam_from_text(canonical.as_text(exam))


def try_damage(seconds: float, seed: int) -> int:
    rng = random.Random(seed)
    files = samples()
    failures = set()
    count = 0
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        name, content = rng.choice(files)
        content = damaged(content, rng)
        count += 1
        try:
            check(content, name)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (frame.filename, frame.lineno) not in failures:
                failures.add((frame.filename, frame.lineno))
                Path(f"failure-{count}-{name}").write_bytes(content)
                print(f"{count} {name}: {error!r} at {frame.filename}:{frame.lineno}")
    print(f"{count} inputs, {len(failures)} kinds of crash")
    return len(failures)


def seconds_to_read(text: str) -> float:
    start = time.process_time()
    with contextlib.suppress(ClozeError):
        exam_from_text(text)
    return time.process_time() - start


def try_growth() -> int:
    """Only an input that is slow for its size is tried again at four times that."""
    failure_count = 0
    for pattern in PATTERNS:
        for frame in FRAMES:
            count = min(600, 12_000 // len(pattern)) if "\n" in pattern else 6000 // len(pattern)
            small = seconds_to_read(frame.replace("{}", pattern * count))
            large = seconds_to_read(frame.replace("{}", pattern * count * 4)) if small > 0.06 else 0
            if large > 8 * small:
                failure_count += 1
                print(f"{pattern!r} in {frame!r}: {small:.2f} s, then {large:.2f} s", flush=True)
    print(f"{len(PATTERNS) * len(FRAMES)} patterns, {failure_count} grew too fast")
    return failure_count


if __name__ == "__main__":
    mode, *numbers = sys.argv[1:] or ["damage"]
    seconds, seed = [*map(int, numbers), *[60, 0][len(numbers) :]]
    sys.exit(bool(try_growth() if mode == "growth" else try_damage(seconds, seed)))
