"""Answers passages with the stack, and opens a saved one."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cloze import storage
from cloze.models.inference import Inference
from cloze.models.inference.exported import SavedNetwork
from cloze.models.interface import SavedModel
from cloze.models.stack.features import Features, Inputs
from cloze.models.stack.record import Record
from cloze.models.stack.settings import StackSettings
from cloze.ngrams.index import NgramIndex
from cloze.passage import Passage, blanks_of
from cloze.text.vectors import Vectors

if TYPE_CHECKING:
    from cloze.models.inference.traced import Traced

WIDTHS = "widths.json"
_BATCH = 4096  # questions
_PASSAGES = 2000  # in hand at once


@dataclasses.dataclass(frozen=True)
class Stack:
    features: Features
    inference: Inference

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        scores = []
        for start in range(0, len(passages), _PASSAGES):
            group = passages[start : start + _PASSAGES]
            if blanks_of(group):
                scores += self.answer(self.features(group))
        return scores

    def answer(self, inputs: Inputs) -> list[np.ndarray]:
        predict = self.inference.predictor(len(inputs["words"]))
        rows: list[np.ndarray] = []
        for start in range(0, len(inputs["words"]), _BATCH):
            batch = {name: values[start : start + _BATCH] for name, values in inputs.items()}
            rows.extend(predict(batch)[0].astype(np.float64))
        return [row[words > 0] for row, words in zip(rows, inputs["words"][:, 0], strict=True)]


def index_folder(number: int) -> str:
    return f"ngrams-{number}"


def load(saved: SavedModel[StackSettings]) -> Stack:
    settings = saved.settings
    indexes = [NgramIndex(saved.folder / index_folder(number)) for number in range(len(settings.counted))]
    record = Record.load(saved.folder) if "record" in settings.extras else None
    features = Features(settings.extras, Vectors.load(saved.folder, mapped=True), indexes, saved.parts, record)
    widths = storage.read_record(saved.folder / WIDTHS)

    def trace() -> Traced:
        from cloze.models.stack import network

        return network.trace(settings, widths, features.vectors)

    return Stack(features, SavedNetwork(saved.folder, features.vectors, trace))
