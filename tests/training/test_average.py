import keras
import numpy as np
import pytest
import tensorflow as tf

from cloze.layers import WordEmbedding
from cloze.training import loop
from cloze.training.devices import Devices
from cloze.training.settings import Schedule
from cloze.training.step import Loss, Stepper, Task

DECAY = 0.3  # the cap from the fourth step on


def tiny_stepper(**schedule):
    keras.utils.set_random_seed(0)
    words = keras.Input((), dtype="int32")
    vectors = WordEmbedding.from_vectors(np.arange(10, dtype=np.float32).reshape(5, 2), 2)(words)
    network = keras.Model(words, keras.layers.BatchNormalization(momentum=0.5, name="norm")(vectors))

    def batches(batch_size, numbers):
        return tf.data.Dataset.range(numbers.start, 100).map(lambda n: tf.cast(tf.stack([n, n + 2]) % 5, tf.int32))

    def loss(batch):
        return Loss(network(batch, training=True)[0, 0], tf.constant(1.0))

    schedule = Schedule(batch_size=2, learning_rates=(0.1,), rate_boundaries=(), **schedule)
    return Stepper(Task(network, batches, loss), schedule, Devices())


def norm_weights(stepper):
    """Gamma, beta, and the two moving statistics."""
    return np.array(stepper.task.network.get_layer("norm").get_weights())


@pytest.fixture(scope="module")
def averages():
    """After each of eight steps, by NumPy, from a run that does not average."""
    stepper = tiny_stepper()
    batches = stepper.batches(0)
    history = [norm_weights(stepper)]
    for step in range(8):
        stepper.step(batches)
        decay = min(DECAY, (1 + step) / (10 + step))
        history.append(decay * history[-1] + (1 - decay) * norm_weights(stepper))
    assert not np.allclose(history[-1], norm_weights(stepper), atol=1e-2)
    return history[1:]


def test_the_average_is_validated_and_kept_while_training_goes_on_undisturbed(averages, tmp_path):
    stepper = tiny_stepper(average_decay=DECAY, max_steps=8, validate_every=1)
    validated = []

    def validate():
        validated.append(norm_weights(stepper))
        return {"accuracy": 60 if len(validated) == 6 else 50}

    loop.train(stepper, tmp_path, validate, {})
    np.testing.assert_allclose(validated, averages, atol=1e-5)
    np.testing.assert_allclose(norm_weights(stepper), averages[5], atol=1e-5)


def test_a_resumed_run_goes_on_with_its_average(averages, tmp_path):
    for steps in (7, 8):
        stepper = tiny_stepper(average_decay=DECAY, max_steps=steps, validate_every=8)
        loop.train(stepper, tmp_path, lambda: {"accuracy": 50}, {})
    np.testing.assert_allclose(norm_weights(stepper), averages[-1], atol=1e-5)
