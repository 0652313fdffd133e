"""MVR: smooths, their canonical directions, and logistic regression from that state to the word."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from cloze.models.mvr.layers import Smooths, State
from cloze.models.word_prediction.predictor import WordPredictor
from cloze.settings import States
from cloze.text.vectors import Vectors
from cloze.training.weights import load_weights

_NOISE = 5  # negatives for each target, in weight


class MVR(WordPredictor):
    """`vectors` is the dictionary. With the paper's left-only state, an option shows in the words after it."""

    weights = (0.45, -0.15, 0.05, 0.65)  # chosen on the validation splits of MSR and CLOTH

    def __init__(self, settings: States, window: int, vectors: Vectors) -> None:
        super().__init__(vectors, reach=window, near=min(window, 28))
        (words, dimensions), sides = vectors.matrix.shape, 1 if settings.sides == "left" else 2
        width = dimensions * len(settings.smoothing_rates)
        directions = min(settings.directions, width)
        self.smooths = Smooths(words, dimensions, settings.smoothing_rates, name="embedding")
        self.state = State(width, directions, sides, name="state")
        self.regression = keras.layers.Embedding(words, sides * directions + 1, "zeros", name="regression")
        self.smooths.vectors.assign(vectors.matrix)
        text, positions = (keras.Input((1,), dtype="int32") for _ in range(2))
        self.network = keras.Model([text, positions], [self.predicted(text, positions, False), self.regression(text)])

    def predicted(self, words: Any, positions: Any, training: bool) -> Any:
        return self.state(self.smooths(words, positions))

    def output_vectors(self, words: Any) -> Any:
        return self.regression(words)

    def contrast(self, own: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
        """Logistic regression of the word against noise. Its logits need no normalising, so they can be added up."""
        noise = math.log(_NOISE)
        return tf.nn.softplus(noise - own) + _NOISE * tf.reduce_mean(tf.nn.softplus(others - noise), -1)


def load(folder: Path, settings: Mapping[str, Any]) -> MVR:
    model = MVR(States.pick(settings), settings["window"], Vectors.load(folder))
    load_weights(model.network, folder)
    return model
