"""What the recipes of all the trained networks share."""

import abc
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze.data.store import RANDOM_VECTORS, describe_vectors
from cloze.data.vectors import Vectors
from cloze.errors import ClozeError
from cloze.models.weights import save_weights
from cloze.pipeline.vocabulary import initial_vectors
from cloze.reports.metrics import Marker, predictions
from cloze.training import loop
from cloze.training.recipes import BaseRecipe
from cloze.training.step import Stepper


class NetworkRecipe(BaseRecipe):
    distributed = True
    model: Any
    """A scorer with a `network` and its `vectors`, which `stepper` makes."""

    @abc.abstractmethod
    def stepper(self) -> Stepper:
        """Builds the stream, the model and its optimizer."""

    def texts(self) -> dict[str, list[str]]:
        """Lines for TensorBoard's text tab."""
        values = ((name, value if isinstance(value, tuple) else [value]) for name, value in self.resolved().items())
        return {"settings": [f"--{name}={','.join(map(str, value))}" for name, value in values]}

    def resolved(self) -> dict[str, Any]:
        if self.settings.schedule.batch_size % self.devices.replicas:
            raise ClozeError(f"--batch_size must be a multiple of the number of devices, {self.devices.replicas}")
        return self.asked() | {"replicas": self.devices.replicas}

    def inputs(self) -> dict[str, Any]:
        return {"vectors": describe_vectors(self._vectors)} if self._vectors else {}

    def fit(self, run: Path) -> dict[str, Any]:
        return self.train(self.stepper(), run)

    def train(self, stepper: Stepper, run: Path) -> dict[str, Any]:
        marker = Marker(self.store.splits["valid"])
        return loop.train(
            stepper, run, lambda: marker.summary(predictions(self.model.score(marker.passages))), self.texts()
        )

    def save(self, folder: Path) -> None:
        save_weights(self.model.network, self.model.vectors, folder)

    def start(self, words: Sequence[str], counts: np.ndarray, tuned: int) -> Vectors:
        """Seeds everything, and returns the first word vectors for a training text with these counts."""
        seed = self.settings.schedule.seed
        keras.utils.set_random_seed(seed)
        tf.config.experimental.enable_op_determinism()
        return initial_vectors(words, counts, Vectors.load(self._vectors) if self._vectors else None, tuned, seed)

    @functools.cached_property
    def _vectors(self) -> Path | None:
        name = self.settings.sources.vectors
        return None if name == RANDOM_VECTORS else self.store.vectors(name, self.settings.network.vocabulary_size)
