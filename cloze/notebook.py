"""MPNet as a plain Keras model with a tf.data stream, for use outside `cloze train`."""

import os
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from cloze import storage
from cloze.data.catalog import Catalog
from cloze.data.store import Store
from cloze.errors import require_known
from cloze.models.mpnet.settings import MPNetSettings
from cloze.models.mpnet.training import Trainee
from cloze.models.solver import Model
from cloze.passage import Passage


class Workbench:
    """An untrained MPNet and its data.

    Attributes:
        network: the functional Keras model of Figure 1, which gives logits.
        model: answers passages with the network's present weights.
        splits: the dataset's passages, under "train", "valid" and "test".
    """

    def __init__(
        self,
        dataset: str = "cloth",
        *,
        data_dir: str | os.PathLike[str] = "data",
        cache_dir: str | os.PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        """`settings` are those of `cloze train --help` under model=mpnet. The kernels are Keras' own unless named."""
        for name in settings:
            require_known("setting", name, MPNetSettings.declarations())
        self.settings = MPNetSettings.from_values({"kernels": "stock"} | settings).resolved()
        self.settings.check()
        store = Store(Catalog(Path(data_dir), Path(cache_dir or storage.default_cache_dir())), dataset)
        self._trainee = Trainee(self.settings, store, tf.distribute.get_strategy())
        self.network: keras.Model = self._trainee.task.network
        self.model = Model(self._trainee.model)
        self.splits: dict[str, list[Passage]] = store.splits

    def stream(self) -> tf.data.Dataset:
        """Endless batches of (inputs, answers). With a `background`, Eq 6 and 7 construct most of them afresh.

        Where a window has fewer blanks than the batch's fullest, its answers are padded with -1.
        """

        def inputs_and_answers(batch: dict[str, tf.Tensor]) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
            return {name: batch[name] for name in self.network.input}, batch["answers"]

        return self._trainee.batches(self.settings.schedule.batch_size, range(2**62)).map(inputs_and_answers)
