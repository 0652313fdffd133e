"""What the recipes of the trained networks share."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze import hardware
from cloze.data.store import RANDOM_VECTORS, describe_vectors
from cloze.errors import ClozeError
from cloze.reports.metrics import Marker, predictions
from cloze.settings import Arithmetic, flatten
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import initial_vectors
from cloze.training import loop
from cloze.training.recipes import BaseRecipe
from cloze.training.step import Stepper
from cloze.training.weights import save_weights


class LoopRecipe(BaseRecipe):
    """Its `fit` calls `train`."""

    model: Any
    """The scorer that was trained. It has a `network` and `vectors`."""

    def train(
        self,
        model: Any,
        stepper: Stepper,
        run: Path,
        texts: Mapping[str, list[str]] | None = None,
        answer: Callable[[], list[np.ndarray]] | None = None,
    ) -> dict[str, Any]:
        """TensorBoard shows the settings and any `texts`. `answer` is a quicker way to score the validation split."""
        self.model, marker = model, Marker(self.store.splits["valid"])
        values = ((name, value if isinstance(value, tuple) else [value]) for name, value in self.resolved().items())
        settings = [f"--{name}={','.join(map(str, value))}" for name, value in values]

        def validate() -> dict[str, Any]:
            return marker.summary(predictions(answer() if answer else model.score(marker.passages)))

        return loop.train(stepper, run, validate, {"settings": settings, **(texts or {})})

    def save(self, folder: Path) -> None:
        save_weights(self.model.network, self.model.vectors, folder)


class NetworkRecipe(LoopRecipe):
    """A network that starts from word vectors, and trains on every device."""

    distributed = True

    def resolved(self) -> dict[str, Any]:
        if self.settings.schedule.batch_size % self.devices.replicas:
            raise ClozeError(f"--batch_size must be a multiple of the number of devices, {self.devices.replicas}")
        asked = self.asked()
        return asked | (flatten(self.arithmetic) if "precision" in asked else {}) | {"replicas": self.devices.replicas}

    @property
    def arithmetic(self) -> Arithmetic:
        return hardware.resolve(self.settings.arithmetic)

    def inputs(self) -> dict[str, Any]:
        return ({"vectors": describe_vectors(self._vectors)} if self._vectors else {}) | super().inputs()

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
