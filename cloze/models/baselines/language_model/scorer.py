"""The option that makes the text around it most probable wins."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze.layers import WordEmbedding
from cloze.layers.kernels.stock import Kernels
from cloze.layers.softmax import log_probabilities
from cloze.models.baselines.language_model.settings import LanguageModelSettings
from cloze.models.interface import SavedModel
from cloze.models.scorer import by_blank, softmax
from cloze.passage import Passage
from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary
from cloze.training.weights import load_weights

_TOKENS_BEFORE = 24
_TOKENS_AFTER = 10
_BATCH = 256  # options

_Filling = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The tokens before a blank, an option's, and those after the blank."""


class LanguageModel:
    def __init__(self, settings: LanguageModelSettings, kernels: Kernels, vectors: Vectors) -> None:
        sizes = settings.sizes
        self.embed = WordEmbedding.from_vectors(vectors.matrix, sizes.trained_words)
        self.vocabulary = Vocabulary(vectors.words[: self.embed.tuned])
        dtype = kernels.policy

        words = keras.Input((None,), dtype="int32")
        hidden = self.embed(words)
        for number in range(settings.baseline_layers):
            lstm = keras.layers.LSTM(sizes.baseline_units, return_sequences=True, dtype=dtype, name=f"lstm{number}")
            hidden = keras.layers.Dropout(sizes.embedding_dropout, dtype=dtype)(hidden)
            hidden = lstm(hidden)
        hidden = keras.layers.Dropout(sizes.embedding_dropout, dtype=dtype)(hidden)
        output = keras.layers.Dense(self.embed.dimensions, kernel_initializer="zeros", dtype=dtype, name="output")
        self.network = keras.Model(words, output(hidden))

        signature = [tf.TensorSpec((None, None), tf.int32), tf.TensorSpec((None, None), tf.bool)]
        self._predict = tf.function(self._log_probabilities, signature)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        rows = self.vocabulary.rows(questions.corpus.words)
        fillings = []
        for before, options, after in questions.fillings(_TOKENS_BEFORE, _TOKENS_AFTER):
            fillings += [(before, option, after) for option in options]
        totals = []
        for start in range(0, len(fillings), _BATCH):
            totals += self._totals(fillings[start : start + _BATCH], rows).tolist()
        return [softmax(logits) for logits in by_blank(np.array(totals), passages)]

    def _totals(self, fillings: Sequence[_Filling], rows: np.ndarray) -> np.ndarray:
        """The log-probability of each option with the words after it."""
        texts = [np.concatenate(filling) for filling in fillings]
        words = np.full((len(texts), 1 + max(map(len, texts))), BOUNDARY)
        for row, text in zip(words, texts, strict=True):
            row[1 : 1 + len(text)] = text
        lengths_before = np.array([len(before) for before, _, _ in fillings])
        is_scored = (words > BLANK) & (np.arange(words.shape[1]) > lengths_before[:, None])
        values = self._predict(rows[words], is_scored).numpy()
        return np.bincount(np.nonzero(is_scored)[0], values, len(texts))

    def _log_probabilities(self, words: Any, is_scored: Any) -> tf.Tensor:
        """Of each scored word given those before it, (n,). Both arguments are (batch, length)."""
        predicted = self.network(words[:, :-1])[is_scored[:, 1:]]
        targets = words[:, 1:][is_scored[:, 1:]]
        return log_probabilities(predicted, self.embed.tuned_vectors, targets)


def load(saved: SavedModel[LanguageModelSettings]) -> LanguageModel:
    kernels = saved.settings.hardware.for_answering().choose()
    model = LanguageModel(saved.settings, kernels, Vectors.load(saved.folder))
    load_weights(model.network, saved.folder)
    return model
