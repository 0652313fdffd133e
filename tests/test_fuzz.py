"""Every parser of ours, on damaged input: it reads it or raises an error that commands report, and never hangs."""

import contextlib
import io
import random
from pathlib import Path

import docx
import pytest

import cloze
from cloze.commands.common import flagfiles
from cloze.data import completions, datasets, glove, msr
from cloze.data.documents import read_documents
from cloze.exams.read import exam_from_text, with_key
from cloze.exams.sheets import read_sheet

EXAM = "One ____ two (2) ____.\n1. A. a  B. b\n2. A. c  B. d\n"
PIECES = [
    *b"\0 \n \r \t , ; \" ' _ { } [ ] : = / . - 0 -1 nan 1e999 null A \xff \xef\xbb\xbf".split(b" "),
    b" ",
    b"9" * 5000,
]


def word_file():
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph(EXAM)
    document.save(file)
    return file.getvalue()


def text(path):
    return path.read_bytes().decode(errors="replace")


def with_msr_answers(path):
    names = (path.name, "test_answer.csv", "holmes.machine_format.answers.txt")
    return msr.read_splits(list(zip(names, (path.read_bytes(), b"1,a", b"1a) I [ran] ."), strict=True)))


PEOPLE = completions.HEADER + "\t".join(f"{a}_{n}" for a in ("Answer", "Percent_of_Responses") for n in range(4))
PARSERS = {
    "exam.txt": (EXAM + "Answers: 1. A 2. B", cloze.read),
    "exam.csv": ('id,question,A,B,answer\n1,"I ___, too",go,am,A\n', cloze.read),
    "exam.json": ('{"article": "I _ .", "options": [["go", "am"]], "answers": ["A"], "source": "high1"}', cloze.read),
    "exam.docx": (word_file(), cloze.read),
    "key.txt": ("1-2 AB", lambda path: with_key(exam_from_text(EXAM), path.read_bytes(), path.name)),
    "class.csv": ("Name,Q1,Q2\nP,A,d\n", lambda path: read_sheet(path, cloze.parse(EXAM))),
    "testing_data.csv": ("id,question,a),b)\n1,I ___ .,ran,go\n", with_msr_answers),
    "holmes.machine_format.questions.txt": ("1a) I [ran] .\n1b) I [go] .\n", with_msr_answers),
    "people.tsv": (f"{PEOPLE}\nA __.\t4\tw\tx\ty\tz\t.4\t.3\t.2\t.1", lambda path: datasets.read_questions(path, "")),
    "vectors.txt": ("a 1 2\nb 3 4\n", lambda path: glove.read_vectors(path, 9)),
    "corpus.json": ('{"text": "a"}\n{"article": "b"}\n', lambda path: list(read_documents(path))),
    "run.flags": (
        "# c\n--flagfile=flags/fast.flags\n--seed=1\n",
        lambda path: flagfiles.expand([f"--flagfile={path}"]),
    ),
}


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input(tmp_path, name):
    (sound, parse), rng, path = PARSERS[name], random.Random(0), Path(tmp_path, name)
    sound = sound if isinstance(sound, bytes) else sound.encode()
    path.write_bytes(sound)
    assert parse(path)
    for _ in range(100 if name.endswith(".docx") else 500):
        content = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            at, copied = rng.randrange(len(content) + 1), rng.randrange(len(sound))
            content[at : at + rng.choice([0, 1, 1, 3, 9])] = rng.choice([*PIECES, b"", sound[copied : copied + 9]])
        path.write_bytes(content)
        with contextlib.suppress(cloze.ClozeError, OSError):
            parse(path)
