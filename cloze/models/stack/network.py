"""A small network whose perspectives are computed beforehand, so that it trains in seconds."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from cloze.layers import GatedPointer, WordEmbedding
from cloze.layers.masks import IMPOSSIBLE, MaskedLayer, padding_mask
from cloze.models.inference.traced import Traced
from cloze.models.stack.settings import StackSettings
from cloze.text.vectors import Vectors


class Contrast(MaskedLayer):
    """Standardises each option's figures, and adds how far each is from the mean of the blank's options."""

    def build(self, figures_shape: tuple) -> None:
        self.mean = self.add_weight(figures_shape[-1:], "zeros", trainable=False, name="mean")
        self.scale = self.add_weight(figures_shape[-1:], "ones", trainable=False, name="scale")

    def adapt(self, figures: np.ndarray) -> None:
        self.mean.assign(figures.mean(axis=0, dtype=np.float64))
        self.scale.assign(1 / (figures.std(axis=0, dtype=np.float64) + 1e-3))

    def call(self, figures: Any, mask: Any) -> Any:
        weights = ops.cast(mask, "float32")[..., None]
        standard = (figures - self.mean) * self.scale * weights
        option_counts = ops.maximum(ops.sum(weights, -2, keepdims=True), 1)
        blank_means = ops.sum(standard, -2, keepdims=True) / option_counts
        return ops.concatenate([standard, standard - blank_means], axis=-1)


def build(widths: Mapping[str, int], vectors: np.ndarray, settings: StackSettings) -> keras.Model:
    """A model from these inputs to logits, (batch, 1, options).

    figures   what the perspectives say of each option, (batch, 1, options, widths["figures"])
    states    the parts' states at the blank, (batch, 1, widths["states"])
    words     each option's rarest word, a row of `vectors`, or 0 for padding; (batch, 1, options)
    """
    units, dropout = settings.hidden_units, settings.dropout
    figures = keras.Input((1, None, widths["figures"]), name="figures")
    states = keras.Input((1, widths["states"]), name="states")
    words = keras.Input((1, None), dtype="int32", name="words")
    mask = padding_mask(words)
    embed = WordEmbedding(len(vectors), vectors.shape[1], 1, name="embedding")

    def drop(values: Any, rate: float) -> Any:
        """The options of a blank lose the same values, so that dropout does not tell them apart."""
        return keras.layers.Dropout(rate, noise_shape=(None, 1, 1, None))(values)

    def view(values: Any, name: str, rate: float) -> Any:
        dropped = drop(values, rate)
        return keras.layers.Dense(units, name=name)(dropped)

    # The states join the candidates and not P_ctx, where the pointer would multiply the two and overfit.
    contrasted = Contrast(name="contrast")(figures, mask)
    state = 0.3 * keras.layers.LayerNormalization(name="norm")(states)[:, :, None]
    views = view(contrasted, "mixture", 0) + view(embed(words), "word", 0.6 * dropout) + view(state, "state", dropout)
    mixed = drop(ops.gelu(views), 0.2 * dropout)
    first_parts_figures = contrasted[..., :8]
    candidates = keras.layers.Concatenate()([mixed, first_parts_figures])
    if settings.output_layer == "pointer":
        constant_context = ops.ones_like(states[..., :1])
        logits = 0.3 * GatedPointer(name="pointer")(constant_context, candidates, mask)
    else:
        scores = keras.layers.Dense(1, use_bias=False, name="linear")(candidates)
        logits = ops.where(mask, 0.3 * scores[..., 0], IMPOSSIBLE)
    embed.assign(vectors)
    return keras.Model({"figures": figures, "states": states, "words": words}, logits, name="stack")


def trace(settings: StackSettings, widths: Mapping[str, int], vectors: Vectors) -> Traced:
    """A new network, as a function to the options' probabilities."""
    network = build(widths, vectors.matrix, settings)
    signature = {name: tf.TensorSpec(tensor.shape, tensor.dtype) for name, tensor in network.input.items()}
    return Traced(network, lambda inputs: [tf.nn.softmax(network(inputs)[:, 0])], signature)
