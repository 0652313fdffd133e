"""Answers passages with the stack, and opens a saved one."""

from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from cloze import storage
from cloze.models.interface import SavedModel
from cloze.models.stack import network
from cloze.models.stack.features import Features, Inputs
from cloze.models.stack.settings import StackSettings
from cloze.ngrams.index import NgramIndex
from cloze.passage import Passage, blanks_of
from cloze.text.vectors import Vectors
from cloze.training.weights import load_weights

WIDTHS = "widths.json"
_BATCH = 4096  # questions
_PASSAGES = 2000  # in hand at once


class Stack:
    def __init__(self, settings: StackSettings, features: Features, widths: Mapping[str, int]) -> None:
        self.features = features
        self.network = network.build(widths, features.vectors.matrix, settings.hidden_units, settings.dropout)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        scores = []
        for start in range(0, len(passages), _PASSAGES):
            group = passages[start : start + _PASSAGES]
            if blanks_of(group):
                scores += self.answer(self.features(group))
        return scores

    def answer(self, inputs: Inputs) -> list[np.ndarray]:
        rows: list[np.ndarray] = []
        for start in range(0, len(inputs["words"]), _BATCH):
            batch = {name: values[start : start + _BATCH] for name, values in inputs.items()}
            rows.extend(tf.nn.softmax(self.network(batch)[:, 0]).numpy().astype(np.float64))
        return [row[words > 0] for row, words in zip(rows, inputs["words"][:, 0], strict=True)]


def index_folder(number: int) -> str:
    return f"ngrams-{number}"


def load(saved: SavedModel[StackSettings]) -> Stack:
    settings = saved.settings
    indexes = [NgramIndex(saved.folder / index_folder(number)) for number in range(len(settings.counted))]
    features = Features(settings.extras, Vectors.load(saved.folder), indexes, saved.parts)
    model = Stack(settings, features, storage.read_record(saved.folder / WIDTHS))
    load_weights(model.network, saved.folder)
    return model
