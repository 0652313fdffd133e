"""Windows, GPUs and full disks, simulated."""

import os
import subprocess
import sys
import types
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras.src.backend.tensorflow import rnn

from cloze import ClozeError
from cloze.training import board, gpus

ROOT = Path(__file__).parents[2]
ON_WINDOWS = """
import errno, fcntl, io, os, sys, warnings
import cloze.tensorflow_setup, numba, psutil, sklearn.decomposition  # these know which system they are on
from cloze.__main__ import main

def fsync(descriptor, fsync=os.fsync):
    if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(errno.EBADF, "Bad file descriptor")
    fsync(descriptor)

def replace(source, target, replace=os.replace):
    in_use = [line for line in open("/proc/self/maps", encoding="utf-8") if str(os.path.abspath(source)) in line]
    in_use += [file for file in psutil.Process().open_files() if file.path.startswith(os.path.abspath(source))]
    if in_use or os.path.isdir(target):
        raise PermissionError(errno.EACCES, f"The process cannot access the file: {in_use}", str(source))
    replace(source, target)

if __name__ == "__main__":
    cloze.tensorflow_setup.import_tensorflow()
    os.fsync, os.replace = fsync, replace
    for name in ("sysconf", "sched_getaffinity", "fork", "posix_fadvise", "getuid", "statvfs_result"):
        delattr(os, name)
    sys.stdout = io.TextIOWrapper(sys.stdout.buffer, "cp1252")
    warnings.filterwarnings("error", category=EncodingWarning, module="cloze")
    main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="simulates Windows through Linux's /proc")
def test_training_and_solving_need_nothing_that_windows_lacks(cloze, tmp_path):
    windows = type(cloze)(tmp_path)
    (tmp_path / "windows.py").write_text(ON_WINDOWS)
    options = {"module": "windows", "env": {"PYTHONWARNDEFAULTENCODING": "1"}}
    sample = ["--dataset=sample/questions", "--vectors=random", "--ngram_corpus=sample/text.txt"]
    assert "完形" in windows("train", *sample, "--max_steps=2", "--kernels=stock", "--row=完形:", **options).out
    model = windows.rows(tmp_path / "runs/results.json")["完形"]["model"]
    assert "didn’t know anyone" in windows("solve", ROOT / "examples/exam.txt", f"--model=runs/{model}", **options).out


@pytest.mark.parametrize(
    "row",
    [
        "background=train perspectives=selective_copying blanks_per_window=3",
        "model=reader losses=labelled,representative baseline_units=4 tagger_units=4",
        "model=gru_predictor background=sample/text.txt hidden_units=4",
    ],
)
def test_every_batch_of_every_gru_meets_cudnns_conditions(call, no_export, monkeypatch, row):
    """Keras makes this assertion itself, but only on a GPU. Here it is made in training, validation and scoring."""
    inner_loop = keras.layers.GRU.inner_loop
    checked = []

    def checking(layer, sequences, initial_state, mask, training=False):
        arguments = layer.activation, layer.recurrent_activation, layer.unroll, layer.use_bias, layer.reset_after
        assert rnn._do_gru_arguments_support_cudnn(*arguments) and layer.recurrent_dropout == 0
        rnn._assert_valid_mask(mask)
        checked.append(layer)
        return inner_loop(layer, sequences, initial_state, mask, training)

    monkeypatch.setattr(keras.layers.GRU, "inner_loop", checking)
    sample = ["--dataset=sample/questions", "--vectors=random"]
    call("train", *sample, "--kernels=stock", "--max_steps=3", f"--row=A: {row}")
    assert checked
    with pytest.raises(tf.errors.InvalidArgumentError):
        keras.layers.GRU(2)(np.ones((1, 3, 2), np.float32), mask=np.zeros((1, 3), bool))


def test_the_p40s_flags_stop_where_there_is_no_gpu(cloze):
    arguments = ["--flagfile=experiments/demo.flags", "--flagfile=flags/p40.flags", "--output_dir=p40"]
    assert "finds no GPU" in cloze("train", *arguments, env={"CUDA_VISIBLE_DEVICES": ""}, fails=True).err
    assert not (cloze.folder / "p40").exists()


@pytest.mark.parametrize(
    ("driver_status", "cudnn", "cause"),
    [(None, (9, 10), "driver does not load"), (100, (9, 10), "CUDA error 100"), (0, (), "are not installed")],
)
def test_the_cause_of_a_missing_gpu_is_named(monkeypatch, driver_status, cudnn, cause):
    def load_driver(name):
        if driver_status is None:
            raise OSError(name)
        return types.SimpleNamespace(cuInit=lambda _: driver_status)

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(tf.test, "is_built_with_cuda", lambda: True)
    monkeypatch.setattr(gpus, "visible_gpus", list)
    monkeypatch.setattr(gpus, "ctypes", types.SimpleNamespace(CDLL=load_driver))
    monkeypatch.setattr(gpus, "_cudnn_version", lambda: cudnn)
    with pytest.raises(ClozeError, match=cause):
        gpus.require_gpu()


def test_a_cudnn_that_has_dropped_the_card_is_named(monkeypatch):
    details = {"compute_capability": (6, 1), "device_name": "Tesla P40"}
    monkeypatch.setattr(gpus, "visible_gpus", lambda: [types.SimpleNamespace(name="GPU:0")])
    monkeypatch.setattr(tf.config.experimental, "get_device_details", lambda _: details)
    monkeypatch.setattr(gpus, "_cudnn_version", lambda: (9, 12))
    with pytest.raises(ClozeError, match=r"Tesla P40.*nvidia-cudnn-cu12<9\.11"):
        gpus.require_gpu()


FULL_DISK = """
import resource, signal, sys
from pathlib import Path
from cloze import ClozeError
from cloze.tensorflow_setup import import_tensorflow
import_tensorflow()
from cloze.training import board
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for limit in (2000, 0):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, 2000))
    try:
        with board.writing_to(Path("run")):
            board.text("long", ["word"] * 300)
    except ClozeError as error:
        print(error)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_under_tensorboard_gives_a_message(tmp_path):
    run = subprocess.run([sys.executable, "-c", FULL_DISK], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.count("Cannot write run") == 2 and "Traceback" not in run.stderr, run.stderr


def test_an_error_in_the_network_is_not_taken_for_a_full_disk(tmp_path):
    with pytest.raises(tf.errors.InvalidArgumentError), board.writing_to(tmp_path):
        tf.gather([1], 5)
