"""A moving average of a network's weights, which answers in their place."""

import contextlib
from collections.abc import Iterator

import keras
import tensorflow as tf

from cloze.training.weights import learned_weights


class WeightAverage:
    """Follows all that training changes, batch norm's statistics too. With a `decay` of 0 it holds nothing.

    As in TensorFlow 1's ExponentialMovingAverage, the decay at step t, from 0, is at most (1 + t) / (10 + t). So the
    first weights are soon forgotten, and a short run averages over about its last tenth.
    """

    def __init__(self, network: keras.Model, decay: float) -> None:
        self._decay = decay
        self._weights = learned_weights(network) if decay else {}
        self.averages = {name: tf.Variable(weight.value, trainable=False) for name, weight in self._weights.items()}

    def update(self, steps_taken: tf.Tensor) -> None:
        steps = tf.cast(steps_taken, tf.float32)
        decay = tf.minimum(self._decay, steps / (steps + 9))
        for name, average in self.averages.items():
            average.assign_add((1 - decay) * (self._weights[name].value - average))

    @contextlib.contextmanager
    def in_network(self) -> Iterator[None]:
        """Puts the averages in the weights' place for a while."""
        trained = {name: weight.numpy() for name, weight in self._weights.items()}
        for name, weight in self._weights.items():
            weight.assign(self.averages[name])
        try:
            yield
        finally:
            for name, weight in self._weights.items():
                weight.assign(trained[name])
