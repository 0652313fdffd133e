"""Keeps a network's vectors and learned weights in a folder, as plain arrays."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cloze import storage
from cloze.errors import ClozeError
from cloze.text.vectors import Vectors

if TYPE_CHECKING:
    import keras

WEIGHTS = "weights.npz"


def learned_weights(network: keras.Model) -> dict[str, keras.Variable]:
    """Everything that training changes, under names that do not depend on Keras' version or on the kernels."""
    frozen_vectors = network.get_layer("embedding").vectors
    weights = {}
    for layer in network.layers:
        for number, weight in enumerate(layer.weights):
            if weight is not frozen_vectors:
                weights[f"{layer.name}.{number}"] = weight
    return weights


def save_weights(network: keras.Model, vectors: Vectors, folder: Path) -> None:
    vectors.save(folder)
    storage.write_arrays(folder / WEIGHTS, {name: weight.numpy() for name, weight in learned_weights(network).items()})


def load_weights(network: keras.Model, folder: Path) -> None:
    weights = learned_weights(network)
    stored = storage.read_arrays(folder / WEIGHTS)
    require_fit(weights, stored, folder / WEIGHTS)
    for name, weight in weights.items():
        weight.assign(stored[name])


def require_fit(wanted: Mapping[str, Any], stored: Mapping[str, np.ndarray], path: Path, remedy: str = "") -> None:
    """Names the first of the `wanted` arrays that the file lacks, or has in another shape."""
    for name, array in wanted.items():
        if name not in stored:
            raise ClozeError(f"{path} does not fit this network: it lacks {name}. {remedy}".strip())
        if stored[name].shape != tuple(array.shape):
            shapes = f"{stored[name].shape}, not {tuple(array.shape)}"
            raise ClozeError(f"{path} does not fit this network: its {name} has the shape {shapes}. {remedy}".strip())
