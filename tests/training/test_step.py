import keras
import numpy as np
import pytest
import tensorflow as tf

from cloze.training.devices import Devices
from cloze.training.settings import Schedule
from cloze.training.step import Loss, Stepper, Task, cross_entropy


def test_steps_are_adam_with_clipping_and_the_schedule():
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")])
    gradients = np.array([[30, 40], [0.3, -0.1], [-6, 8], [1, 1], [2, 0]], np.float32)

    def batches(rows, numbers):
        return tf.data.Dataset.from_tensor_slices(gradients[:, None])

    task = Task(model, batches, lambda batch: Loss(model(batch)[0, 0], tf.constant(1.0)))
    stepper = Stepper(
        task, Schedule(batch_size=1, learning_rates=(1, 0.1, 0.01), rate_boundaries=(2, 4), clip_norm=5), Devices()
    )
    stream, expected, first, second = stepper.batches(0), 0, 0, 0
    for step, (gradient, rate) in enumerate(zip(gradients, (1, 1, 0.1, 0.1, 0.01), strict=True), 1):
        assert float(stepper.step(stream)[1]) == pytest.approx(np.linalg.norm(gradient))
        clipped = gradient * min(1, 5 / np.linalg.norm(gradient))
        first, second = 0.9 * first + 0.1 * clipped, 0.999 * second + 0.001 * clipped**2
        expected -= rate * first / (1 - 0.9**step) / np.sqrt(second / (1 - 0.999**step))
        np.testing.assert_allclose(model.get_weights()[0][:, 0], expected, rtol=1e-3)


def test_padding_adds_nothing_to_the_loss():
    loss = cross_entropy(np.log([[0.2, 0.8, 1e-30], [0.1, 0.6, 0.3]], dtype=np.float32), np.array([1, -1]))
    assert list(map(float, loss)) == pytest.approx([-np.log(0.8), 1, 1])
