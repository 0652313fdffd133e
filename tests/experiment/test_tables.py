"""A table shows only what the present settings, data and code give."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cloze import processor
from cloze.experiment.code_version import code_version
from cloze.experiment.planning import training_minutes
from cloze.reports.results import Results
from cloze.training.settings import Schedule

SAMPLE = Path(__file__).parents[2] / "cloze" / "sample"
TWO_ROWS = ["train", "--dataset=sample/questions", "--background=corpus.txt", "--against=Narrow"]
TWO_ROWS += ["--row=Narrow: model=lsa dimensions=4", "--row=Wide: model=lsa dimensions=8"]
RANDOM = ["train", "--dataset=sample/questions", "--row=Random: model=random"]


@pytest.fixture
def corpus(call):
    return Path(shutil.copy(SAMPLE / "text.txt", "corpus.txt"))


def test_a_row_from_an_edited_corpus_is_left_out(call, corpus):
    call(*TWO_ROWS)
    shutil.copy("runs/results.json", "old.json")
    call(*TWO_ROWS, "--rows=Narrow")
    assert call.rows()["Wide"]["difference"] is not None

    corpus.write_text(corpus.read_text()[:2000])
    for merging in ([], ["--merge=old.json"]):
        assert "'Wide' is left out, as its data has changed" in call(*TWO_ROWS, "--rows=Narrow", *merging).err
        assert list(call.rows()) == ["Narrow"]


def test_a_row_whose_part_was_made_again_is_left_out(call, corpus):
    mixture = "--row=Mixed: model=interpolation parts=Narrow,Wide"
    call(*TWO_ROWS, mixture)
    corpus.write_text(corpus.read_text()[:2000])
    assert "'Mixed' is left out" in call(*TWO_ROWS, mixture, "--rows=Narrow,Wide").err
    assert list(call.rows()) == ["Narrow", "Wide"]


def test_seeds_give_a_mean_and_reuse_finished_runs(call, corpus):
    rows = [*RANDOM, "--row=PMI: model=pmi background=corpus.txt", "--against=PMI"]
    call(*rows, "--seed=1")
    alone = call.rows()["Random"]
    run = call(*rows, "--seeds=0,1,2")
    assert run.err.count("working in") == 2

    row = call.rows()["Random"]
    accuracies = [result["accuracy"] for result in row["seeds"]]
    assert [result["seed"] for result in row["seeds"]] == [0, 1, 2] and len(set(accuracies)) > 1
    assert row["seeds"][1]["predictions"] == alone["predictions"]
    assert (row["predictions"], row["model"]) == (row["seeds"][0]["predictions"], row["seeds"][0]["model"])
    assert f"{np.mean(accuracies):.1f} ± {np.std(accuracies, ddof=1):.1f}" in run.out
    assert row["difference"] == pytest.approx(np.mean(accuracies) - call.rows()["PMI"]["accuracy"], abs=0.02)
    assert row["version"] and row["processor"].startswith("CPU") and "commit" in row
    with Path("runs/results.csv").open(encoding="utf-8") as file:
        assert float(next(csv.DictReader(file))["sd"]) == row["sd"]


def test_train_and_evaluate_count_a_two_gap_item_once_in_a_file_that_is_only_a_test(call):
    items = ["1. He is ____ boy in ____ class.\nA. a; the  B. the; a", "2. She ____ home.\nA. went  B. blue"]
    Path("exam.txt").write_text("\n".join([*items, "Answers: 1. A 2. A"]))
    call("train", "--dataset=exam.txt", "--row=Random: model=random")
    row = call.rows()["Random"]
    evaluated = json.loads(call("evaluate", "--dataset=exam.txt", f"--model=runs/{row['model']}", "--format=json").out)
    assert (row["questions"], row["predictions"]) == (2, evaluated["predictions"])
    assert "no training split" in call("train", "--dataset=exam.txt", "--vectors=random", fails=True).err


def test_compare_refuses_a_result_file_of_other_questions_with_the_same_key(call):
    for name in ("home", "away"):
        Path(f"{name}.txt").write_text(f"1. She ____ {name}.\nA. went  B. blue\nAnswers: 1. A")
    call("train", "--dataset=home.txt", "--row=Random: model=random")
    call("compare", "runs/results.json", "--dataset=home.txt")
    assert "other questions" in call("compare", "runs/results.json", "--dataset=away.txt", fails=True).err


def test_a_dry_run_changes_nothing_and_knows_what_is_finished(call):
    listing = call("train", "--flagfile=experiments/table4.flags", "--dataset=sample/questions", "--dry_run").out
    assert "to run" in listing and "glove.840B.300d" in listing and "GB of disk" in listing and "hours" in listing
    assert not list(Path().iterdir())
    call(*RANDOM, "--seed=1")
    states = [line.split()[2:4] for line in call(*RANDOM, "--seeds=0,1", "--dry_run").out.splitlines()[4:6]]
    assert states == [["0", "to"], ["1", "finished"]]


@pytest.mark.parametrize("name", ["SemiMPNet", "SemiMPNet (mixed text)", "SemiMPNet (mixed text; fast recipe)"])
def test_a_dry_run_expects_about_the_time_that_a_published_row_took(name, monkeypatch):
    table = Results.read(SAMPLE.parents[1] / "experiments" / "results" / "table4.json")
    [row] = [row for row in table.rows if row.name == name]
    monkeypatch.setattr(processor, "has_bfloat16", lambda: row.settings["precision"] == "bfloat16")
    assert training_minutes(row.kind, row.settings) == pytest.approx(row.first.training["minutes"], rel=0.25)


def test_only_finished_runs_that_no_table_uses_are_removed(call):
    call(*RANDOM, "--seed=1")
    call(*RANDOM, "--seed=2", "--experiment=other")
    call(*RANDOM, "--seeds=3,4")
    for name in ("stopped-0123456789ab/checkpoint.npz", "notes-0123456789ab/mine.txt"):
        Path("runs", name).parent.mkdir()
        Path("runs", name).touch()
    before = set(Path("runs").iterdir())
    assert call("runs").out.count("unused") == 1 and set(Path("runs").iterdir()) == before
    assert call("runs", "--remove_unused").out.count("removed") == 1
    assert len(before - set(Path("runs").iterdir())) == 1
    assert "working in" not in call(*RANDOM, "--seeds=2,3,4").err


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("layers/perspectives/ngram_statistics.py", "ops.log(1 + counts)", "ops.sqrt(counts)", [True, False]),
        ("models/lsa/scorer.py", "SHARPNESS = ", "SHARPNESS = 1 + ", [False, True]),
        ("models/lsa/scorer.py", '"""Latent', '# A comment.\n"""Plain latent', [False, False]),
        ("reports/tables.py", "95% interval", "Interval", [False, False]),
    ],
)
def test_the_code_that_decides_a_result_is_part_of_its_key(tmp_path, file, old, new, changes):
    shutil.copytree(SAMPLE.parent, tmp_path / "cloze", ignore=shutil.ignore_patterns("__pycache__"))
    path = tmp_path / "cloze" / file
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    kinds = ["cloze.models.mpnet", "cloze.models.lsa"]
    program = f"from cloze.experiment.code_version import code_version as v; print(*(v([kind]) for kind in {kinds}))"
    edited = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    ).stdout.split()
    assert [version != code_version([kind]) for kind, version in zip(kinds, edited, strict=True)] == changes


def test_two_schedules_begin_alike_until_a_rate_differs():
    early = Schedule(max_steps=30, learning_rates=(1, 0.1), rate_boundaries=(10,))
    late = Schedule(max_steps=99, learning_rates=(1, 0.2), rate_boundaries=(20,))
    assert early.first_steps(10) == late.first_steps(10)
    assert early.first_steps(11) != late.first_steps(11)
