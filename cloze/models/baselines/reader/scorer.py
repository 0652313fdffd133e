"""Answers passages with a reader, and opens a saved one."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from cloze.layers.kernels.stock import Kernels
from cloze.models.baselines.reader.network import build_reader
from cloze.models.baselines.reader.settings import ReaderSettings
from cloze.models.baselines.reader.whole_passages import WholePassages
from cloze.models.interface import SavedModel
from cloze.passage import Passage, blanks_of
from cloze.text.batches import Batcher
from cloze.text.questions import ABSENT, Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary
from cloze.training.weights import load_weights


class Reader:
    def __init__(self, settings: ReaderSettings, kernels: Kernels, vectors: Vectors) -> None:
        self.vocabulary = Vocabulary(vectors.words)
        self.network = build_reader(settings, vectors.matrix, kernels)
        signature = {name: tf.TensorSpec(tensor.shape, tf.int32) for name, tensor in self.network.input.items()}
        self._predict = tf.function(lambda inputs: tf.nn.softmax(self.network(inputs)["logits"]), [signature])

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        whole_passages = WholePassages(questions)
        batcher = Batcher(questions.corpus.words, questions.phrases, self.vocabulary)
        rows_by_passage = {}
        for numbers in whole_passages.in_turn():
            examples = whole_passages.examples(numbers)
            probabilities = self._predict(batcher.inputs(examples)).numpy().astype(np.float64)
            for number, rows, options in zip(numbers, probabilities, examples.options, strict=True):
                rows_by_passage[number] = rows[options[:, 0] != ABSENT]
        rows = [row for number in range(len(whole_passages)) for row in rows_by_passage[number]]
        return [row[: len(blank.options)] for blank, row in zip(blanks_of(passages), rows, strict=True)]


def load(saved: SavedModel[ReaderSettings]) -> Reader:
    model = Reader(saved.settings, saved.settings.hardware.for_answering().choose(), Vectors.load(saved.folder))
    load_weights(model.network, saved.folder)
    return model
