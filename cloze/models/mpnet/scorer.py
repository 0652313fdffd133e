"""Answers passages with MPNet, and opens a saved one."""

import concurrent.futures
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from cloze.layers.kernels.stock import Kernels
from cloze.models.explanation import Explanation
from cloze.models.interface import SavedModel
from cloze.models.mpnet import network
from cloze.models.mpnet.batches import BATCH, Batches
from cloze.models.mpnet.explain import explain
from cloze.models.mpnet.settings import MPNetSettings, Network
from cloze.ngrams.index import CONTEXTS, NgramIndex
from cloze.passage import Passage, blanks_of
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary
from cloze.training.weights import load_weights

NGRAMS = "ngrams"


class MPNet:
    """Each question gets a window of its own, so its score depends on nothing else in the call."""

    def __init__(self, settings: Network, kernels: Kernels, vectors: Vectors, index: NgramIndex | None) -> None:
        self.settings = settings
        self.vectors = vectors
        self.index = index
        self.vocabulary = Vocabulary(vectors.words)
        self.network = network.build(settings, vectors.matrix, kernels)
        signature = {
            "words": tf.TensorSpec((BATCH, settings.window), tf.int32),
            "positions": tf.TensorSpec((BATCH, 1), tf.int32),
            "options": tf.TensorSpec((BATCH, 1, None, None), tf.int32),
            "counts": tf.TensorSpec((BATCH, 1, None, len(CONTEXTS))),
        }
        self._predict = tf.function(self._probabilities, input_signature=[signature], autograph=False)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        batches = self._batches(passages)
        predict = self._predict.get_concrete_function()

        def score_batch(number: int) -> np.ndarray:
            _, inputs = batches[number]
            return predict(inputs).numpy().astype(np.float64)

        with concurrent.futures.ThreadPoolExecutor(3) as pool:  # one batch is prepared while others are computed
            rows = [row for batch in pool.map(score_batch, range(len(batches))) for row in batch]
        return [row[: len(blank.options)] for blank, row in zip(blanks_of(passages), rows, strict=False)]

    def explain(self, passages: Sequence[Passage]) -> list[Explanation]:
        batches = self._batches([passage.single_gaps() for passage in passages])
        return explain(self.network, batches, blanks_of(passages))

    def _probabilities(self, inputs: dict[str, tf.Tensor]) -> tf.Tensor:
        return tf.nn.softmax(self.network(inputs)[:, 0])

    def _batches(self, passages: Sequence[Passage]) -> Batches:
        return Batches(Questions.encode(passages), self.settings.window, self.vocabulary, self.index)


def load(saved: SavedModel[MPNetSettings]) -> MPNet:
    settings = saved.settings
    index = NgramIndex(saved.folder / NGRAMS) if settings.network.needs_counts() else None
    model = MPNet(settings.network, settings.hardware.for_answering().choose(), Vectors.load(saved.folder), index)
    load_weights(model.network, saved.folder)
    return model
