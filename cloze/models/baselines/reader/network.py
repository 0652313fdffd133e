"""A reader's network, and the tagger behind Representativeness."""

from typing import Any

import keras
import numpy as np
from keras import ops

from cloze.layers import WordEmbedding
from cloze.layers.encoders import NeighbouringStates
from cloze.layers.kernels.stock import Kernels
from cloze.layers.masks import padding_mask
from cloze.models.baselines.reader.layers import BilinearAttention, MeanVectorScores
from cloze.models.baselines.reader.settings import ReaderSettings


def build_reader(settings: ReaderSettings, vectors: np.ndarray, kernels: Kernels) -> keras.Model:
    """From MPNet's inputs but the counts, to the options' "logits", and W r_i of each token as "predicted"."""
    words = keras.Input((None,), dtype="int32", name="words")
    positions = keras.Input((None,), dtype="int32", name="positions")
    options = keras.Input((None, None, None), dtype="int32", name="options")
    dtype = kernels.policy

    embed = WordEmbedding.from_vectors(vectors, settings.sizes.trained_words)
    neighbours = NeighbouringStates(dtype=dtype)
    project = keras.layers.Dense(embed.dimensions, kernel_initializer="zeros", dtype=dtype, name="output")
    states = _encode(settings, kernels, embed, words, settings.sizes.baseline_units)
    blanks = neighbours(states, positions)
    every_position = ops.cumsum(ops.ones_like(words), 1) - 1
    tokens = neighbours(states, every_position)
    if settings.summary == "attention":
        blanks = BilinearAttention(dtype=dtype, name="attention")(blanks, states, padding_mask(words))
    logits = MeanVectorScores()(project(blanks), embed(options), padding_mask(options))

    inputs = {"words": words, "positions": positions, "options": options}
    return keras.Model(inputs, {"logits": logits, "predicted": project(tokens)})


def build_tagger(settings: ReaderSettings, vectors: np.ndarray, kernels: Kernels) -> keras.Model:
    """From filled-in words, (batch, length), to the logit that a teacher would blank each one out."""
    words = keras.Input((None,), dtype="int32")
    embed = WordEmbedding.from_vectors(vectors, settings.sizes.trained_words)
    states = _encode(settings, kernels, embed, words, settings.tagger_units)
    logits = keras.layers.Dense(1, name="output")(states)
    return keras.Model(words, logits[..., 0])


def _encode(settings: ReaderSettings, kernels: Kernels, embed: WordEmbedding, words: Any, units: int) -> Any:
    dropout = keras.layers.Dropout(settings.sizes.embedding_dropout)
    return kernels.encode_context(lambda ids: dropout(embed(ids)), words, units, 0)
