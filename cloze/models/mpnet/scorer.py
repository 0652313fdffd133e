"""Answers passages with MPNet, and keeps it in a folder."""

import concurrent.futures
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze import hardware
from cloze.models.explanation import Explanation
from cloze.models.mpnet import network
from cloze.models.mpnet.explain import explain
from cloze.ngrams.index import NgramIndex
from cloze.passage import Passage, blanks_of
from cloze.settings import Arithmetic, Network
from cloze.text.batches import BATCH, Batches
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary
from cloze.training.weights import load_weights

NGRAMS = "ngrams"


@dataclasses.dataclass
class MPNet:
    """Each question gets a window of its own, so its score depends on nothing else in the call."""

    settings: Network
    arithmetic: Arithmetic
    vectors: Vectors
    index: NgramIndex | None

    def __post_init__(self) -> None:
        self.vocabulary = Vocabulary(self.vectors.words)
        self.network: keras.Model = network.build(self.settings, self.arithmetic, self.vectors.matrix)
        shapes = {"words": (BATCH, self.settings.window), "positions": (BATCH, 1), "options": (BATCH, 1, None, None)}
        signature = {name: tf.TensorSpec(shape, tf.int32) for name, shape in shapes.items()}
        signature["counts"] = tf.TensorSpec((BATCH, 1, *self.network.input["counts"].shape[2:]))
        self._predict = tf.function(
            lambda inputs: tf.nn.softmax(self.network(inputs)[:, 0]), input_signature=[signature], autograph=False
        )

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        batches, predict = self._batches(passages), self._predict.get_concrete_function()
        # One batch is prepared while others are computed.
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            scored = pool.map(lambda number: predict(batches[number][1]).numpy(), range(len(batches)))
            rows = (row for batch in scored for row in batch.astype(np.float64))
            return [row[: len(blank.options)] for blank, row in zip(blanks_of(passages), rows, strict=False)]

    def explain(self, passages: Sequence[Passage]) -> list[Explanation]:
        return explain(
            self.network, self._batches([passage.single_gaps() for passage in passages]), blanks_of(passages)
        )

    def _batches(self, passages: Sequence[Passage]) -> Batches:
        return Batches(Questions.encode(passages), self.settings.window, self.vocabulary, self.index)


def load(folder: Path, settings: Mapping[str, Any]) -> MPNet:
    shape = Network.pick(settings)
    index = NgramIndex(folder / NGRAMS) if network.needs_counts(shape) else None
    model = MPNet(shape, hardware.for_saved(settings), Vectors.load(folder), index)
    load_weights(model.network, folder)
    return model
