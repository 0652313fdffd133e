"""Answers passages with the stack, and keeps it in a folder with its parts."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze import storage
from cloze.models import saved
from cloze.models.evidence import Evidence
from cloze.models.stack import network
from cloze.models.stack.repetition import likeness, rarest_words, repetition
from cloze.ngrams.index import NgramIndex
from cloze.ngrams.keys import ORDER
from cloze.passage import Passage, blanks_of
from cloze.settings import Network, Stacking
from cloze.text.questions import ABSENT, Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary
from cloze.training.weights import load_weights

WIDTHS = "widths.json"
_BATCH = 4096  # questions
_PASSAGES = 2000  # in hand at once

Inputs = dict[str, np.ndarray]
Part = Callable[[Sequence[Passage]], Evidence]


@dataclasses.dataclass
class Perspectives:
    """Everything that the stack's network is told about a question."""

    settings: Stacking
    vectors: Vectors
    indexes: Sequence[NgramIndex]
    parts: Sequence[Part]

    def __call__(self, passages: Sequence[Passage]) -> Inputs:
        questions, wanted = Questions.encode(passages), self.settings.extras
        rows, real = Vocabulary(self.vectors.words).rows(questions.corpus.words), questions.options != ABSENT
        figures, states = [real[..., None]], [np.ones((len(real), 1))]
        for evidence in (part(passages) for part in self.parts):
            own = np.zeros((*real.shape, evidence.of_options.shape[1]), np.float32)
            own[real] = evidence.of_options
            behind = own[..., :1] - np.where(real, own[..., 0], -np.inf).max(axis=1)[:, None, None]
            figures += [own, behind.clip(-8, 0)]
            states += [evidence.of_blanks] if "states" in wanted else []
        figures += [np.log1p(counts) for counts in self._counts(questions)]
        figures += [repetition(questions, rows, self.vectors.matrix)] if "repetition" in wanted else []
        figures += [likeness(questions, rows, self.vectors.matrix)] if "likeness" in wanted else []
        words = rows[rarest_words(questions, rows)][questions.options] if "word" in wanted else UNKNOWN
        return {
            "figures": np.concatenate(figures, -1, dtype=np.float32)[:, None],
            "states": np.concatenate(states, -1, dtype=np.float16)[:, None],
            "words": np.where(real, words, 0).astype(np.int32)[:, None],
        }

    def _counts(self, questions: Questions) -> list[np.ndarray]:
        words = questions.around(slice(None), ORDER - 1).astype(np.int32)
        positions = np.full((len(words), 1), ORDER - 1, np.int32)
        options = np.ascontiguousarray(questions.phrases[questions.options][:, None])
        return [index.around(words, positions, options, questions.corpus.hashes)[:, 0] for index in self.indexes]


class Stack:
    def __init__(self, perspectives: Perspectives, widths: Mapping[str, int], settings: Network) -> None:
        self.perspectives, self.vectors, self.widths = perspectives, perspectives.vectors, widths
        self.network: keras.Model = network.build(widths, self.vectors.matrix, settings.hidden_units, settings.dropout)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        groups = (passages[start : start + _PASSAGES] for start in range(0, len(passages), _PASSAGES))
        return [row for group in groups if blanks_of(group) for row in self.answer(self.perspectives(group))]

    def answer(self, inputs: Inputs) -> list[np.ndarray]:
        starts = range(0, len(inputs["words"]), _BATCH)
        batches = ({name: values[start : start + _BATCH] for name, values in inputs.items()} for start in starts)
        rows = (row for batch in batches for row in tf.nn.softmax(self.network(batch)[:, 0]).numpy().astype(np.float64))
        return [row[words > 0] for row, words in zip(rows, inputs["words"][:, 0], strict=True)]


def load(folder: Path, settings: Mapping[str, Any], parts: Sequence[Part] = ()) -> Stack:
    """`parts` stand in for those in the folder."""
    stacking, folders = Stacking.pick(settings), [folder / f"part-{n}" for n in range(len(settings["parts"]))]
    parts = parts or [functools.partial(Evidence.of, saved.load(each)) for each in folders]
    indexes = [NgramIndex(folder / f"ngrams-{number}") for number in range(len(stacking.counted))]
    perspectives = Perspectives(stacking, Vectors.load(folder), indexes, parts)
    model = Stack(perspectives, storage.read_record(folder / WIDTHS), Network.pick(settings))
    load_weights(model.network, folder)
    return model
