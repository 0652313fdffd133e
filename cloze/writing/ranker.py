"""Ranks a shortlist of words by how likely a teacher is to offer each."""

import dataclasses
from typing import Self

import numpy as np

from cloze.tensorflow_setup import import_tensorflow

_HIDDEN_UNITS = 128
_BATCH = 32  # questions
_PASSES = 10
_FEWEST_STEPS = 300
_LEARNING_RATE = 0.006
_WEIGHT_DECAY = 1.0


@dataclasses.dataclass(frozen=True)
class Ranker:
    """A network with one hidden layer. It gives each word's logit among those of its shortlist."""

    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    output_weights: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return np.maximum(0, features @ self.hidden_weights + self.hidden_biases) @ self.output_weights

    @classmethod
    def fit(cls, features: np.ndarray, offered: np.ndarray) -> Self:
        """By a softmax over each shortlist. `features` are (questions, words, features), and `offered` is bool."""
        import_tensorflow()
        import keras
        import tensorflow as tf

        means = features.mean(axis=(0, 1), dtype=np.float64)
        scales = features.std(axis=(0, 1), dtype=np.float64).clip(min=1e-3)
        inputs = ((features - means) / scales).astype(np.float32)
        steps = max(_FEWEST_STEPS, _PASSES * len(inputs) // _BATCH)
        questions = tf.data.Dataset.from_tensor_slices((inputs, offered.astype(np.float32)))
        batches = questions.shuffle(len(inputs), seed=0).repeat().batch(_BATCH)

        hidden = keras.layers.Dense(_HIDDEN_UNITS, "relu", kernel_initializer=keras.initializers.GlorotUniform(seed=0))
        output = keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")
        network = keras.Sequential([keras.Input(inputs.shape[1:]), hidden, output, keras.layers.Flatten()])
        rate = keras.optimizers.schedules.PolynomialDecay(_LEARNING_RATE, steps, end_learning_rate=0)
        network.compile(
            keras.optimizers.AdamW(rate, _WEIGHT_DECAY),
            loss=lambda offered, logits: -keras.ops.sum(offered * keras.ops.log_softmax(logits), axis=-1),
        )
        network.fit(batches, steps_per_epoch=steps, shuffle=False, verbose=0)

        weights = hidden.kernel.numpy() / scales[:, None]
        return cls(weights, hidden.bias.numpy() - means @ weights, output.kernel.numpy()[:, 0])
