"""tf.distribute for real: two logical CPU devices, and two worker processes on loopback."""

import contextlib
import json
import socket

import numpy as np
import pytest

ARGUMENTS = ["--flagfile=experiments/demo.flags", "--rows=SemiMPNet", "--max_steps=6", "--validate_every=3"]
ARGUMENTS += ["--precision=float32", "--perspectives=selective_copying,dilated_convolution", "--dilation_rates=1"]
ON_TWO_DEVICES = """
import tensorflow as tf
from cloze import train
tf.config.set_visible_devices([], "GPU")
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
train.main()
"""
CLIPPING = """
import keras
from cloze.training.settings import Schedule
from cloze.training.devices import Devices
from cloze.training.step import Loss, Stepper, Task
devices = Devices()
with devices.strategy.scope():
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, use_bias=False)])
gradients = tf.data.Dataset.from_tensor_slices([[[60.0, 0.0]], [[0.0, 80.0]]])
task = Task(model, lambda *_: gradients, lambda batch: Loss(model(batch)[0, 0], tf.constant(1.0)))
stepper = Stepper(task, Schedule(batch_size=2, clip_norm=5), devices)
print([float(stepper.step(stepper.batches(0))[1]), *stepper.optimizer.variables[-2].numpy()[:, 0].tolist()])
"""


@pytest.fixture(scope="module")
def mirrored(cloze):
    (cloze.folder / "two_devices.py").write_text(ON_TWO_DEVICES)
    assert "2 replicas under MirroredStrategy" in cloze(*ARGUMENTS, "--output_dir=mirrored", module="two_devices").err
    return np.load(next(cloze.folder.glob("mirrored/*/checkpoint.npz")))


def test_two_devices_share_each_batch(mirrored):
    assert (mirrored["step"], mirrored["questions"]) == (6, 6 * 32)


def test_two_workers_train_the_same_model_and_only_the_chief_writes(cloze, mirrored):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in sockets]}
    workers = [
        cloze.start(
            "train",
            *ARGUMENTS,
            f"--output_dir=worker{index}",
            env={
                "TF_CONFIG": json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}}),
                "CUDA_VISIBLE_DEVICES": "",
            },
        )
        for index in range(2)
    ]
    try:
        (table, log), (nothing, other_log) = (worker.communicate(timeout=200) for worker in workers)
    finally:
        for worker in workers:
            worker.kill()
    assert [worker.returncode for worker in workers] == [0, 0], log + other_log
    assert "SemiMPNet" in table and not nothing
    assert not (cloze.folder / "worker1").exists()
    trained = np.load(next(cloze.folder.glob("worker0/*/checkpoint.npz")))
    for name in set(mirrored) - {"seconds"}:
        np.testing.assert_allclose(trained[name], mirrored[name], rtol=1e-3, atol=1e-4, err_msg=name)


def test_the_gradient_is_clipped_whole_and_not_on_each_device(cloze):
    (cloze.folder / "clipping.py").write_text(ON_TWO_DEVICES.replace("train.main()", CLIPPING))
    norm, *momentum = json.loads(cloze(module="clipping").out)
    assert norm == pytest.approx(50) and momentum == pytest.approx([0.3, 0.4], rel=1e-4)
