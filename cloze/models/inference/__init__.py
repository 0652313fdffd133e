"""Runs a trained Keras network on arrays: as a TensorFlow function, or as an exported graph, which starts at once."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    import keras

Predict = Callable[[Mapping[str, np.ndarray]], list[np.ndarray]]
"""From a batch of named inputs to the outputs. Several threads may call it at once."""


class Inference(Protocol):
    """What a scorer needs of its network, whether that is in training or has been saved."""

    @property
    def network(self) -> keras.Model: ...

    def predictor(self, questions: int) -> Predict:
        """The quickest way to answer that many questions."""
