"""A network as a TensorFlow function."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence

import keras
import numpy as np
import tensorflow as tf

from cloze.models.inference import Predict


@dataclasses.dataclass
class Traced:
    network: keras.Model
    function: Callable[[dict[str, tf.Tensor]], Sequence[tf.Tensor]]
    """Computes the outputs with the network's weights. Each row of an output follows from that row of the inputs."""
    signature: dict[str, tf.TensorSpec]
    """The tuned kernels are compiled for one size of batch. If this names a size, smaller batches are padded to it."""

    def predictor(self, questions: int) -> Predict:
        return functools.partial(self._predict, self._concrete_function)

    @functools.cached_property
    def _concrete_function(self) -> Callable:
        return tf.function(self.function, autograph=False).get_concrete_function(self.signature)

    def _predict(self, function: Callable, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        rows = len(next(iter(inputs.values())))
        padded = {}
        for name, spec in self.signature.items():
            last_row_repeated = np.minimum(np.arange(spec.shape[0] or rows), rows - 1)
            padded[name] = tf.constant(inputs[name][last_row_repeated], spec.dtype)
        return [output.numpy()[:rows] for output in function(padded)]
