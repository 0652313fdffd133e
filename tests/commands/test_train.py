"""`cloze train` and `cloze evaluate`, as users run them."""

import json
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def run_of(demo, row):
    return (demo.folder / demo.rows[row]["model"]).parent


def test_the_table_is_printed_and_written(demo):
    assert list(demo.rows) == ["Kneser-Ney", "MPNet", "SemiMPNet", "SemiMPNet + Kneser-Ney"]
    markdown = (demo.folder / "demo.md").read_text()
    for name, row in demo.rows.items():
        assert row["interval"][0] <= row["accuracy"] <= row["interval"][1]
        assert row["accuracy"] > 50
        assert len(row["predictions"]) == 21
        for table in (demo.out, markdown):
            assert any(name in line and f"{row['accuracy']:.1f}" in line for line in table.splitlines())
    assert "no result" in demo.out
    assert "tensorflow" not in demo.err.lower()


def test_equation_8(call, demo):
    shutil.copytree(demo.folder, "demo")
    call("train", *demo.arguments, "--beta=0.2")
    mixed = Path("demo", call.rows("demo/demo.json")["SemiMPNet + Kneser-Ney"]["model"]).parent
    first, second = (np.load(run_of(demo, row) / "test.npy") for row in ("SemiMPNet", "Kneser-Ney"))
    np.testing.assert_allclose(np.load(mixed / "test.npy"), 0.2 * first + 0.8 * second, atol=1e-6)


def test_tensorboard_has_the_curves_and_the_best_checkpoint_is_kept(demo):
    events = EventAccumulator(str(run_of(demo, "SemiMPNet")), {"tensors": 0}).Reload()
    logged = {
        tag: [tf.make_ndarray(event.tensor_proto) for event in events.Tensors(tag)] for tag in events.Tags()["tensors"]
    }
    assert {f"train/{name}" for name in ("learning_rate", "gradient_norm", "questions_per_second")} < set(logged)
    assert logged["train/loss"][-1] < logged["train/loss"][0]
    assert logged["train/accuracy"][-1] > logged["train/accuracy"][0]
    assert logged["validation/loss"][-1] < np.log(4)
    assert events.Tags()["graph"] and "_hparams_/session_start_info" in logged
    assert len(logged["validation/middle"]) == len(logged["validation/high"]) == 4
    assert b"--gamma=0.5" in logged["settings"][0].item() and b"*" in logged["constructed"][0].item()
    assert demo.rows["SemiMPNet"]["best_step"] == 10 * (1 + np.argmax(logged["validation/accuracy"]))
    checkpoint, kept = (np.load(run_of(demo, "SemiMPNet") / name) for name in ("checkpoint.npz", "model/weights.npz"))
    assert all(np.array_equal(kept[name], checkpoint[f"best.{name}"]) for name in kept)


def test_finished_rows_are_reused_and_changed_settings_get_their_own_run(call, demo):
    shutil.copytree(demo.folder, "demo")
    again = call("train", *demo.arguments, "--order=2")
    rows = call.rows("demo/demo.json")
    assert again.err.count("reusing") == 2 and "Training" not in again.err
    assert [name for name in rows if rows[name]["model"] != demo.rows[name]["model"]] == list(rows)[::3]
    assert all(Path("demo", row["model"]).exists() for row in demo.rows.values())


def test_rows_run_apart_are_merged(call, demo):
    call("train", *demo.arguments, "--rows=Kneser-Ney", f"--merge={demo.folder / 'demo.json'}")
    assert list(call.rows("demo/demo.json")) == list(demo.rows)
    assert len(list(Path("demo").glob("*/model"))) == 1


def test_a_stopped_run_ends_like_an_unbroken_one(cloze, demo):
    arguments = ["train", *demo.arguments, "--output_dir=stopped", "--rows=SemiMPNet"]
    checkpoint = cloze.folder / "stopped" / run_of(demo, "SemiMPNet").name / "checkpoint.npz"

    def stop_when(ready, how):
        process = cloze.start(*arguments)
        while not ready() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(how)
        return process.communicate()[1], process.returncode

    saving = checkpoint.with_name("checkpoint.npz.partial")
    assert stop_when(lambda: checkpoint.exists() and saving.exists(), signal.SIGKILL)[1] == -signal.SIGKILL
    before = checkpoint.stat().st_mtime_ns
    message, code = stop_when(lambda: checkpoint.stat().st_mtime_ns != before, signal.SIGINT)
    assert code == 130 and "Traceback" not in message
    assert "Resuming after step" in cloze(*arguments).err
    resumed, unbroken = np.load(checkpoint), np.load(run_of(demo, "SemiMPNet") / "checkpoint.npz")
    assert [name for name in unbroken if not np.array_equal(resumed[name], unbroken[name])] == ["seconds"]


def test_a_longer_run_goes_on_from_a_shorter_one_and_ends_like_an_unbroken_one(call, no_export, demo):
    arguments = ["train", *demo.arguments, "--output_dir=runs", "--rows=SemiMPNet"]
    call(*arguments, "--max_steps=15")
    assert "Resuming after step 15" in call(*arguments).err
    longer = np.load(Path("runs", call.rows("runs/demo.json")["SemiMPNet"]["model"]).with_name("checkpoint.npz"))
    unbroken = np.load(run_of(demo, "SemiMPNet") / "checkpoint.npz")
    assert [name for name in unbroken if not np.array_equal(longer[name], unbroken[name])] == ["seconds"]


def test_a_run_starts_from_anothers_weights_if_they_fit(call, no_export, demo):
    start = f"--init_from={run_of(demo, 'SemiMPNet')}"
    questions = f"--dataset={Path(__file__).parents[2] / 'examples/own_data/questions'}"
    assert (
        "they have --hidden_units=128, and this row has 9" in call("train", start, "--hidden_units=9", fails=True).err
    )
    assert "of model=mpnet, not reader" in call("train", start, "--row=A: model=reader", fails=True).err
    call("train", start, questions, "--max_steps=1", "--learning_rates=1e-5,0,0", "--batch_size=32")
    tuned = np.load(Path("runs", call.rows()["MPNet"]["model"], "weights.npz"))
    first = np.load(run_of(demo, "SemiMPNet") / "model/weights.npz")
    assert 0 < np.abs(tuned["context.0"] - first["context.0"]).max() < 2e-5


def test_a_model_folder_stands_alone(cloze, demo, tmp_path):
    row = demo.rows["SemiMPNet + Kneser-Ney"]
    shutil.copytree(demo.folder / row["model"], tmp_path / "moved")
    arguments = [f"--model={tmp_path / 'moved'}", "--dataset=sample/questions", "--format=json"]
    result = json.loads(cloze("evaluate", *arguments, env={"XDG_CACHE_HOME": str(tmp_path / "empty")}).out)
    assert (result["questions"], result["accuracy"], result["predictions"]) == (21, row["accuracy"], row["predictions"])


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--max_step=3", "Did you mean '--max_steps'"),
        ("--rows=SemiMPnet", "Did you mean 'SemiMPNet'"),
        ("--batch_size=many", "--batch_size takes values of type int"),
        ("--dropout=1.5", "--dropout must be at most"),
        ("--row=New: windw=3", "Did you mean 'window'"),
        ("--flagfile=absent.flags", "no flagfile absent.flags"),
        ("--dataset=nowhere", "no file or folder called 'nowhere'"),
        ("--perspectives=attentive", "Did you mean 'attentive_reader'"),
    ],
)
def test_mistakes_are_named(call, argument, message):
    assert message in call("train", "--flagfile=experiments/demo.flags", argument, fails=True).err


def test_a_loss_that_blows_up_is_reported(call):
    arguments = ["--rows=MPNet", "--learning_rates=1e30,0,0", "--max_steps=5"]
    assert "not finite" in call("train", "--flagfile=experiments/demo.flags", *arguments, fails=True).err
    assert not list(Path("runs").glob("*/checkpoint.npz"))


def test_training_does_not_need_onednn(cloze):
    """ARM processors go without it, and so do older ones in a program that imports TensorFlow first."""
    arguments = ["--flagfile=experiments/demo.flags", "--rows=MPNet", "--max_steps=2", "--precision=float32"]
    cloze("train", *arguments, "--output_dir=plain", env={"TF_ENABLE_ONEDNN_OPTS": "0"})
    assert cloze.rows(cloze.folder / "plain" / "demo.json")["MPNet"]["best_step"] == 2
