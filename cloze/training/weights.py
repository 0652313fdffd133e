"""Keeps a network's vectors and learned weights in a folder, as plain arrays."""

from pathlib import Path

import keras
import numpy as np

from cloze.text.vectors import Vectors

_FILE = "weights.npz"


def learned_weights(network: keras.Model) -> dict[str, keras.Variable]:
    """Everything that training changes, under names that do not depend on Keras' version or on the kernels."""
    frozen = network.get_layer("embedding").vectors
    named = ((f"{layer.name}.{n}", weight) for layer in network.layers for n, weight in enumerate(layer.weights))
    return {name: weight for name, weight in named if weight is not frozen}


def save_weights(network: keras.Model, vectors: Vectors, folder: Path) -> None:
    vectors.save(folder)
    np.savez(
        folder / _FILE,
        allow_pickle=False,
        **{name: weight.numpy() for name, weight in learned_weights(network).items()},
    )


def load_weights(network: keras.Model, folder: Path) -> None:
    with np.load(folder / _FILE) as stored:
        for name, weight in learned_weights(network).items():
            weight.assign(stored[name])
