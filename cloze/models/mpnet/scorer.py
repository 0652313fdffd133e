"""Answers passages with MPNet, and opens a saved one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cloze.models.explanation import Explanation
from cloze.models.inference import Inference
from cloze.models.inference.exported import GRAPH, SavedNetwork
from cloze.models.interface import SavedModel
from cloze.models.mpnet.batches import Batches
from cloze.models.mpnet.settings import MPNetSettings, Network
from cloze.models.parallel import side_by_side
from cloze.ngrams.index import NgramIndex
from cloze.passage import Passage, blanks_of
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    import keras

    from cloze.models.inference.traced import Traced

NGRAMS = "ngrams"
_MOST_EXPORTED_QUESTIONS = 10_000  # for more, the tuned kernels are worth the wait for TensorFlow


class MPNet:
    """Each question gets a window of its own, so its score depends on no other question."""

    def __init__(self, settings: Network, inference: Inference, vectors: Vectors, index: NgramIndex | None) -> None:
        self.settings = settings
        self.vectors = vectors
        self.index = index
        self.vocabulary = Vocabulary(vectors.words)
        self._inference = inference

    @property
    def network(self) -> keras.Model:
        return self._inference.network

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        blanks = blanks_of(passages)
        batches = self._batches(passages)
        predict = self._inference.predictor(len(blanks))

        def score_batch(number: int) -> np.ndarray:
            _, inputs = batches[number]
            return predict(inputs)[0].astype(np.float64)

        by_batch = side_by_side("Answering", score_batch, range(len(batches)), "batches")
        rows = (row for batch in by_batch for row in batch)
        return [row[: len(blank.options)] for blank, row in zip(blanks, rows, strict=True)]

    def explain(self, passages: Sequence[Passage]) -> list[Explanation]:
        network = self.network
        from cloze.models.mpnet.explain import explain

        batches = self._batches([passage.single_gaps() for passage in passages])
        return explain(network, batches, blanks_of(passages))

    def _batches(self, passages: Sequence[Passage]) -> Batches:
        return Batches(Questions.encode(passages), self.settings.window, self.vocabulary, self.index)


def load(saved: SavedModel[MPNetSettings]) -> MPNet:
    settings = saved.settings
    vectors = Vectors.load(saved.folder, mapped=True)

    def trace() -> Traced:
        from cloze.models.mpnet import traced

        return traced.trace(settings.network, vectors, settings.hardware.for_answering().choose())

    if (saved.folder / GRAPH).exists():  # it then has only our perspectives, and asking them would import TensorFlow
        needs_counts = "ngram_statistics" in settings.network.perspectives
    else:
        needs_counts = settings.network.needs_counts()
    index = NgramIndex(saved.folder / NGRAMS) if needs_counts else None
    inference = SavedNetwork(saved.folder, vectors, trace, _MOST_EXPORTED_QUESTIONS)
    return MPNet(settings.network, inference, vectors, index)
