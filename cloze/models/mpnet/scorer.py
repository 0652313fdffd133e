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
from cloze.data.vectors import Vectors
from cloze.models.mpnet import network
from cloze.models.weights import load_weights
from cloze.ngrams.index import NgramIndex
from cloze.passage import Passage, blanks_of
from cloze.pipeline.batches import Batcher, Examples
from cloze.pipeline.questions import Questions
from cloze.pipeline.vocabulary import Vocabulary
from cloze.pipeline.windows import Sites
from cloze.settings import Arithmetic, Network

BATCH = 64
_MANY = 2000  # questions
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
        questions = Questions.encode(passages)
        sites = Sites.of_blanks(questions.corpus, questions.positions)
        batcher = Batcher(questions.corpus.words, questions.phrases, self.vocabulary, self.index)
        blanks, predict = blanks_of(passages), self._predict.get_concrete_function()
        if self.index and len(blanks) > _MANY:
            self.index.preload()

        def score_batch(start: int) -> np.ndarray:
            chosen = np.minimum(np.arange(start, start + BATCH), len(blanks) - 1)[:, None]
            windows = sites.cut(chosen, self.settings.window)
            inputs = batcher.inputs(Examples(*windows, questions.options[chosen], questions.answers[chosen]))
            return predict(inputs).numpy().astype(np.float64)

        # One batch is prepared while another is computed.
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            rows = (row for batch in pool.map(score_batch, range(0, len(blanks), BATCH)) for row in batch)
            return [row[: len(blank.options)] for blank, row in zip(blanks, rows, strict=False)]


def load(folder: Path, settings: Mapping[str, Any]) -> MPNet:
    """The kernels are this machine's best. A model that was trained in float32 also answers in it."""
    asked = Arithmetic(precision="float32" if settings["precision"] == "float32" else "auto")
    shape = Network.pick(settings)
    index = NgramIndex(folder / NGRAMS) if network.needs_counts(shape) else None
    model = MPNet(shape, hardware.resolve(asked), Vectors.load(folder), index)
    load_weights(model.network, folder)
    return model
