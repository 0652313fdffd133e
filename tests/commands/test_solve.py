"""`cloze solve` and the Python calls, as users run them."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYOUTS = ROOT / "tests" / "exams" / "layouts"
HOSTILE = {
    "article": "<script>document.title='run'</script> \x1b[31m I _ it.",
    "options": [["=1+1", "<img src=x onerror=\"document.title='run'\">", "=1+1"]],
    "answers": ["B"],
}


@pytest.fixture(scope="module")
def models(demo):
    return {name: f"--model={demo.folder / row['model']}" for name, row in demo.rows.items()}


def test_json_lines_from_standard_input(cloze, models):
    exam = (LAYOUTS / "single-sentences.txt").read_text(encoding="utf-8")
    run = cloze("solve", "-", models["SemiMPNet + Kneser-Ney"], "--format=jsonl", stdin=exam)
    records = [json.loads(line) for line in run.out.splitlines()]
    assert [(record["passage"], record["blank"], record["options"][1]) for record in records] == [
        (1, 7, "sit"),
        (2, 8, "an; /"),
    ]
    for record in records:
        assert sum(record["probabilities"]) == pytest.approx(1)
        assert record["probabilities"]["ABCD".index(record["answer"])] == max(record["probabilities"])
    assert run.err == ""


def test_a_key_is_scored_and_a_wrong_one_is_flagged(cloze, models):
    (cloze.folder / "key.txt").write_text("1 B 2 B")
    exam = "She put __1__ her coat, and did not give __2__.\n1. A. on B. zebra\n2. A. zebra B. up"
    out = cloze("solve", models["Kneser-Ney"], "--key=key.txt", stdin=exam).out
    assert "She put [1 on] her coat, and did not give [2 up]." in out
    assert "agrees with the key on 1 of 2" in out
    assert re.findall(r"Blank \d: The key says", out) == ["Blank 1: The key says"]


def test_a_broken_exam_is_refused_before_any_model_is_loaded(cloze):
    run = cloze("solve", LAYOUTS / "broken-missing-options.txt", "--model=/no/such/model", fails=True)
    assert "blank 44 on line 2" in run.err and run.out == ""


def test_explanations_hold_the_attention_and_the_real_counts(cloze, models):
    exam = "It was cold, so she ___ her coat.\nA. put on B. gave up"
    record = json.loads(cloze("solve", models["MPNet"], "--explain", "--format=jsonl", stdin=exam).out)
    first, second = record["explanation"]["options"]
    assert " ".join(word for word, _ in first["attention"]) == "it was cold , so she ___ her coat ."
    assert sum(weight for _, weight in first["attention"]) == pytest.approx(1, abs=1e-3)
    assert first["attention"] != second["attention"]
    assert (dict(first["ngrams"])["she put on her coat"], dict(second["ngrams"])["she gave up"]) == (1, 0)
    assert "needs an MPNet" in cloze("solve", models["Kneser-Ney"], "--explain", stdin=exam, fails=True).err


def test_an_exams_text_stays_text_in_the_terminal_and_in_spreadsheets(cloze, models):
    out = cloze("solve", models["Kneser-Ney"], stdin=json.dumps(HOSTILE)).out
    assert "\x1b" not in out and "Options A and C are the same" in out
    (row,) = csv.DictReader(
        io.StringIO(cloze("solve", models["Kneser-Ney"], "--format=csv", stdin=json.dumps(HOSTILE)).out)
    )
    assert (row["A"], row["key"]) == ("'=1+1", "B")
    assert sum(float(row[f"p({letter})"]) for letter in "ABC") == pytest.approx(1, abs=1e-3)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_in_a_browser(cloze, models, tmp_path):
    (tmp_path / "hostile.json").write_text(json.dumps(HOSTILE))
    files = [LAYOUTS / "answer-brackets-and-key.txt", tmp_path / "hostile.json"]
    page = tmp_path / "page.html"
    page.write_text(cloze("solve", *files, models["MPNet"], "--explain", "--format=html").out, encoding="utf-8")
    browser = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    browser += [
        "--disable-background-networking",
        "--disable-component-update",
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    browser += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run(
        [*browser, "--dump-dom", page.as_uri()], capture_output=True, text=True, check=True, timeout=60
    ).stdout
    assert "<title>Answers: answer-brackets-and-key.txt, hostile.json</title>" in dom
    assert dom.count('class="question"') == dom.count("option chosen") == 7
    assert "&lt;script&gt;" in dom and not re.search(r"<(script|img|link)\b", dom)


def test_the_readmes_python_with_the_real_default_model(cloze, hub):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    (cloze.folder / "readme.py").write_text(code + "import sys\nassert 'tensorflow' not in sys.modules")
    shutil.copytree(ROOT / "examples", cloze.folder / "examples", dirs_exist_ok=True)
    assert "".join(line.split()[1] for line in cloze(module="readme").out.splitlines()) == "ABCDAB"


def test_the_guides_own_data(call, no_export):
    shutil.copytree(ROOT / "examples", "examples")
    call("train", "--flagfile=examples/own_data/own.flags")
    row = call.rows("runs/own.json")["SemiMPNet"]
    assert row["corpora"]["vectors"]["distinct"] == 12
    arguments = [f"--model=runs/{row['model']}", "--dataset=examples/own_data/questions/test.csv", "--format=json"]
    assert json.loads(call("evaluate", *arguments).out)["predictions"] == row["predictions"]
