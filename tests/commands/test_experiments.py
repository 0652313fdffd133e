"""The papers' flagfiles, on the sample."""

import json
from pathlib import Path

import numpy as np
import pytest

from cloze.commands import report
from cloze.models import saved
from cloze.passage import Blank, Passage

ROOT = Path(__file__).parents[2]
ON_THE_SAMPLE = ["--dataset=sample/questions", "--leak_check=train", "--output_dir=experiments"]


@pytest.fixture(scope="module")
def baselines(cloze):
    names = "Random,Stanford Attention Reader,Language Model,LSTM + Representativeness"
    quick = [
        "--vectors=random",
        "--max_steps=40",
        "--baseline_units=16",
        "--learning_rates=0.02",
        "--rate_boundaries=",
        "--against=Random",
    ]
    cloze("train", "--flagfile=experiments/table2.flags", *ON_THE_SAMPLE, f"--rows={names}", *quick)
    return cloze.rows(cloze.folder / "experiments" / "table2.json")


@pytest.mark.parametrize("name", ["Stanford Attention Reader", "Language Model", "LSTM + Representativeness"])
def test_baselines_learn_and_ignore_their_batch(cloze, baselines, sample, name):
    row = baselines[name]
    assert row["difference"] == pytest.approx(row["accuracy"] - baselines["Random"]["accuracy"], abs=0.02)
    model = saved.load(cloze.folder / "experiments" / row["model"])
    alone = Passage("", ("She was", "."), (Blank(1, ("happy", "put up with", "/")),))
    *training, last = model.score([*sample["train"], Passage("", ("No blank.",), ()), alone])
    np.testing.assert_allclose(last, model.score([alone])[0], atol=1e-4)
    key = [blank.answer for passage in sample["train"] for blank in passage.blanks]
    assert (np.argmax(training, axis=1) == key).mean() > 0.5


def test_table_3(call):
    run = call(
        "train", "--flagfile=experiments/table3.flags", *ON_THE_SAMPLE, "--background=train", "--words=a=0.5,Frank=1"
    )
    found = json.loads(Path("experiments/table3.json").read_text())["rows"][0]["probabilities"]
    assert 0 < found["a"] < 0.1 and found["Frank"] is None
    assert "The paper" in run.out


def test_a_plot_is_drawn_and_reported(cloze):
    pytest.importorskip("kenlm", reason="`cloze install_kenlm` has not been run")
    curve = [f"--row=Kneser-Ney {words}: model=kneser_ney ngram_words={words}" for words in (100, 800)]
    cloze("train", *ON_THE_SAMPLE, "--ngram_corpus=sample/text.txt", "--experiment=curve", "--plot=ngrams", *curve)
    page = cloze.folder / "page.md"
    page.write_text("Before\n<!-- results: curve -->\nstale\n<!-- end -->\nAfter\n")
    cloze("report", page, "--results=experiments")
    assert "| Kneser-Ney 800" in page.read_text() and "stale" not in page.read_text()
    assert page.with_name("curve.png").read_bytes() == (cloze.folder / "experiments" / "curve.png").read_bytes()


def test_the_docs_show_the_committed_results(monkeypatch):
    monkeypatch.setattr("cloze.reports.plots.plot", lambda *_: None)
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        assert report.fill(page, ROOT / "experiments" / "results") == page.read_text(), f"run: cloze report {page}"
