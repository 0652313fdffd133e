"""Table 2's Language Model: a left-to-right LSTM. The option that makes the text around it most probable wins."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze import hardware
from cloze.layers.softmax import log_probabilities
from cloze.models.baselines.reader import embedding
from cloze.models.scorer import softmax
from cloze.passage import Passage
from cloze.settings import Arithmetic, Baseline
from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary
from cloze.training.weights import load_weights

_BEFORE, _AFTER = 24, 10  # tokens
_BATCH = 256


class LanguageModel:
    def __init__(self, settings: Baseline, arithmetic: Arithmetic, vectors: Vectors) -> None:
        self.vectors, self.embed, dtype = vectors, embedding(settings, vectors), arithmetic.policy
        self.vocabulary = Vocabulary(vectors.words[: self.embed.tuned])
        words = keras.Input((None,), dtype="int32")
        hidden = self.embed(words)
        for number in range(settings.baseline_layers):
            lstm = keras.layers.LSTM(settings.baseline_units, return_sequences=True, dtype=dtype, name=f"lstm{number}")
            hidden = lstm(keras.layers.Dropout(settings.embedding_dropout, dtype=dtype)(hidden))
        hidden = keras.layers.Dropout(settings.embedding_dropout, dtype=dtype)(hidden)
        output = keras.layers.Dense(self.embed.dimensions, kernel_initializer="zeros", dtype=dtype, name="output")
        self.network = keras.Model(words, output(hidden))
        signature = [tf.TensorSpec((None, None), dtype) for dtype in (tf.int32, tf.bool)]
        self._predict = tf.function(self._log_probabilities, signature)

    def _log_probabilities(self, words: Any, scored: Any) -> tf.Tensor:
        """Of each `scored` word given those before it, (n,). Both arguments are (batch, length)."""
        predicted, targets = (each[scored[:, 1:]] for each in (self.network(words[:, :-1]), words[:, 1:]))
        return log_probabilities(predicted, self.embed.tuned_vectors, targets)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        rows = self.vocabulary.rows(questions.corpus.words)
        fillings = list(questions.fillings(_BEFORE, _AFTER))
        texts = [(before, option, after) for before, options, after in fillings for option in options]
        totals = []
        for batch in (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)):
            words = np.full((len(batch), 1 + max(sum(map(len, text)) for text in batch)), BOUNDARY)
            for row, text in zip(words, batch, strict=True):
                row[1 : 1 + sum(map(len, text))] = np.concatenate(text)
            scored = (words > BLANK) & (np.arange(words.shape[1]) > [[len(before)] for before, _, _ in batch])
            values = self._predict(rows[words], scored).numpy()
            totals += np.bincount(np.nonzero(scored)[0], values, len(batch)).tolist()
        sums = iter(totals)
        return [softmax([next(sums) for _ in options]) for _, options, _ in fillings]


def load(folder: Path, settings: Mapping[str, Any]) -> LanguageModel:
    model = LanguageModel(Baseline.pick(settings), hardware.for_saved(settings), Vectors.load(folder))
    load_weights(model.network, folder)
    return model
