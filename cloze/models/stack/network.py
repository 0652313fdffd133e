"""A small network whose perspectives are computed beforehand, so that it trains in seconds."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import ops

from cloze.layers.embedding import WordEmbedding
from cloze.layers.pointer import GatedPointer


class Contrast(keras.layers.Layer):
    """Standardises each option's figures, and adds how far each is from the mean of the blank's options."""

    def build(self, figures_shape: tuple) -> None:
        self.mean = self.add_weight(figures_shape[-1:], "zeros", trainable=False, name="mean")
        self.scale = self.add_weight(figures_shape[-1:], "ones", trainable=False, name="scale")

    def adapt(self, figures: np.ndarray) -> None:
        self.mean.assign(figures.mean(axis=0, dtype=np.float64))
        self.scale.assign(1 / (figures.std(axis=0, dtype=np.float64) + 1e-3))

    def call(self, figures: Any, real: Any) -> Any:
        weights = ops.cast(real, "float32")[..., None]
        standard = (figures - self.mean) * self.scale * weights
        usual = ops.sum(standard, -2, keepdims=True) / ops.maximum(ops.sum(weights, -2, keepdims=True), 1)
        return ops.concatenate([standard, standard - usual], axis=-1)


def build(widths: Mapping[str, int], vectors: np.ndarray, units: int, dropout: float) -> keras.Model:
    """A model from these inputs to logits, (batch, 1, options).

    figures   what the perspectives say of each option, (batch, 1, options, widths["figures"])
    states    the parts' states at the blank, (batch, 1, widths["states"])
    words     each option's rarest word, a row of `vectors`, or 0 for padding; (batch, 1, options)
    """
    figures = keras.Input((1, None, widths["figures"]), name="figures")
    states = keras.Input((1, widths["states"]), name="states")
    words = keras.Input((1, None), dtype="int32", name="words")
    real, embed = ops.not_equal(words, 0), WordEmbedding(*vectors.shape, tuned=1, name="embedding")

    def dense(values: Any, name: str, activation: str | None = None) -> Any:
        return keras.layers.Dense(units, activation, name=name)(values)

    contrasted = Contrast(name="contrast")(figures, real)
    word = dense(keras.layers.Dropout(dropout)(embed(words)), "word")
    context = dense(
        keras.layers.Dropout(dropout)(keras.layers.LayerNormalization(name="norm")(states)), "context", "gelu"
    )
    mixed = keras.layers.Dropout(dropout / 3)(ops.gelu(dense(contrasted, "mixture") + word))
    pointer = GatedPointer(name="pointer")
    logits = pointer(context, keras.layers.Concatenate()([mixed, contrasted]), real)
    embed.assign(vectors)
    pointer.query.kernel.assign(ops.zeros_like(pointer.query.kernel))  # so that the context starts with no say
    return keras.Model({"figures": figures, "states": states, "words": words}, logits, name="stack")
