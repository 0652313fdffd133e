"""What release 0.1.0 stored still opens. runs.tar.xz is its output for kinds.flags."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import cloze
from cloze.reports import tables
from cloze.reports.results import Results

HERE = Path(__file__).parent
TRAINED = "mpnet random reader lstm_lm kneser_ney lsa pmi mvr gru_predictor interpolation stack"
TRAIN = ["train", f"--flagfile={HERE / 'kinds.flags'}", f"--data_dir={HERE}"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format1")
    with tarfile.open(HERE / "runs.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "runs"


def run_of(runs, name):
    (row,) = (row for row in Results.read(runs / "kinds.json").rows if row.name == name)
    return (runs / row.first.model).parent


@pytest.mark.parametrize("kind", TRAINED.split())
def test_a_trained_model_gives_the_same_scores(runs, sample, kind):
    if kind in ("kneser_ney", "interpolation"):
        pytest.importorskip("kenlm", reason="`cloze install_kenlm` has not been run")
    scores = cloze.load(run_of(runs, kind)).score(sample["test"])
    np.testing.assert_allclose(np.concatenate(scores), np.load(run_of(runs, kind) / "test.npy"), atol=1e-3)


@pytest.mark.parametrize("kind", ["gpt2", "masked", "rereading"])
def test_a_pretrained_row_gives_the_same_answers(hub, runs, sample, kind):
    """Their weights are rounded to 8 bits as they are opened, so the probabilities are only close."""
    if kind == "rereading":
        pytest.importorskip("kenlm", reason="`cloze install_kenlm` has not been run")
    scores = np.array(cloze.load(run_of(runs, kind)).score(sample["test"]))
    stored = np.load(run_of(runs, kind) / "test.npy").reshape(scores.shape)
    is_clear = stored.max(axis=1) > 0.7
    assert is_clear.sum() > 10 and (scores.argmax(axis=1) == stored.argmax(axis=1))[is_clear].all()
    assert np.abs(scores - stored).mean() < 0.03


def test_a_result_file_is_read_whole(runs, call):
    stored = json.loads((runs / "kinds.json").read_text())
    results = Results.read(runs / "kinds.json")
    for before, row in zip(stored["rows"], results.rows, strict=True):
        del before["request"]  # a digest that the row's own fields have replaced
        assert before.items() <= json.loads(json.dumps(row.as_json())).items()
    assert "gru_predictor  33.3" in tables.render(results)
    assert "gru_predictor" in call("compare", runs / "kinds.json", "--dataset=sample/questions").out
    assert call("runs", f"--output_dir={runs}").out.count(" used ") == len(results.rows)


def test_a_stopped_run_goes_on_to_the_same_weights(runs, call, no_export):
    finished = run_of(runs, "mpnet")
    stopped = Path("runs", finished.name)
    stopped.mkdir(parents=True)
    shutil.copy(runs / "half-way-checkpoint.npz", stopped / "checkpoint.npz")
    shutil.copy(runs / "kinds.json", "runs")
    assert "Resuming after step 10" in call(*TRAIN, "--rows=mpnet").err

    resumed = Path("runs", call.rows("runs/kinds.json")["mpnet"]["model"]).with_name("checkpoint.npz")
    with np.load(resumed) as ours, np.load(finished / "checkpoint.npz") as theirs:
        for name in set(theirs) - {"seconds", "format"}:
            np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-2, atol=2e-3, err_msg=name)
    assert Path("runs/kinds.format1.json").read_bytes() == (runs / "kinds.json").read_bytes()


def test_its_rows_are_merged_under_the_name_of_their_release(runs, call):
    table = call(*TRAIN, "--rows=random", f"--merge={runs / 'kinds.json'}").out
    assert list(call.rows("runs/kinds.json")) == [row.name for row in Results.read(runs / "kinds.json").rows]
    assert "Made by cloze 0.1.0: mpnet, reader," in table
