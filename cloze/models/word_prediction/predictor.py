"""Models that predict a word from the text around it: MVR, and the two-sided GRU."""

import abc
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import keras
import numpy as np
import tensorflow as tf

from cloze.layers.kernels.fusion import fused
from cloze.models.evidence import Evidence
from cloze.passage import Passage
from cloze.text.corpus import BOUNDARY
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary

_BATCH = 256  # options
_RARE = 1000  # a neighbour counts in full from this rank on
_LONGEST = 8  # words of an option that are read


class WordPredictor(abc.ABC):
    """A word's logit is the product of the `predicted` vector and its output vector.

    It is the log of how much more probable the text makes the word than its prior does.
    """

    network: keras.Model
    vectors: Vectors
    weights: ClassVar[tuple[float, ...]]
    """Of the logits of the option's own words, of those next to it, of those two away, and of its rare neighbours."""

    def __init__(self, vectors: Vectors, reach: int, near: int) -> None:
        """`reach` tokens are read on each side of an option, and the `near` nearest are scored too."""
        self.reach, self.near = reach, near
        self.vectors, self.vocabulary = vectors, Vocabulary(vectors.words)
        self._predict = tf.function(self._logits, autograph=False)

    @abc.abstractmethod
    def predicted(self, words: Any, positions: Any, training: bool) -> Any:
        """(batch, window), (batch, targets) -> (batch, targets, width), with no sight of the targets themselves."""

    @abc.abstractmethod
    def output_vectors(self, words: Any) -> Any:
        """(...) -> (..., width)."""

    @abc.abstractmethod
    def contrast(self, own: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
        """Each target's loss, from its logit, (targets,), and the negatives' there, (targets, negatives)."""

    def loss(self, batch: Mapping[str, tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
        """The mean loss, and the number of targets."""
        predicted = self.predicted(batch["words"], batch["positions"], True)
        predicted, targets = tf.reshape(predicted, (-1, predicted.shape[-1])), tf.reshape(batch["targets"], [-1])
        vectors = self.output_vectors(tf.concat([targets, tf.reshape(batch["negatives"], [-1])], 0))
        right, wrong = tf.split(tf.cast(vectors, predicted.dtype), [targets.shape[0], -1])
        real = tf.cast(targets != BOUNDARY, tf.float32)
        losses = fused(self._losses)(predicted, right, tf.matmul(predicted, wrong, transpose_b=True))
        return tf.reduce_sum(real * losses) / tf.maximum(tf.reduce_sum(real), 1), tf.reduce_sum(real)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return self.evidence(passages).probabilities(passages)

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        """For each option, its logit and the sums that `weights` weighs; for each blank, the predicted vector."""
        questions = Questions.encode(passages)
        rows = self.vocabulary.rows(questions.corpus.words)
        texts = [
            (left, option[:_LONGEST], right, not number)
            for left, options, right in questions.fillings(self.reach, self.reach)
            for number, option in enumerate(options)
        ]
        sums, states = [np.zeros((0, len(self.weights)), np.float32)], []
        offsets = np.arange(-self.near, self.near + _LONGEST)
        for batch in (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)):
            words = np.zeros((_BATCH, 2 * self.reach + _LONGEST), np.int32)
            starts, lengths = np.zeros((2, _BATCH, 1), int)
            for row, (left, option, right, _) in enumerate(batch):
                starts[row], lengths[row] = len(left), len(option)
                words[row, : len(left) + len(option) + len(right)] = rows[np.concatenate([left, option, right])]
            positions, distances = starts + offsets, np.maximum(-offsets, offsets - lengths + 1).clip(0)
            logits, state = (value.numpy() for value in self._predict(words, positions.clip(0).astype(np.int32)))
            found = np.take_along_axis(words, positions.clip(0), 1)
            around = (positions >= 0) & (found > UNKNOWN) & (distances > 0) & (distances <= self.near)
            kinds = [distances == 0, around & (distances == 1), around & (distances == 2)]
            shares = np.stack([*kinds, around * np.sqrt(found / _RARE).clip(max=1)], axis=-1)
            sums.append(np.einsum("op,opk->ok", logits, shares)[: len(batch)])
            states.append(state[: len(batch)][[first for *_, first in batch]])
        table = np.concatenate(sums)
        return Evidence(np.column_stack([table @ self.weights, table]), np.concatenate(states or [np.zeros((0, 0))]))

    def _losses(self, predicted: tf.Tensor, right: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
        predicted, right, others = (tf.cast(values, tf.float32) for values in (predicted, right, others))
        return self.contrast(tf.reduce_sum(predicted * right, -1), others)

    def _logits(self, words: tf.Tensor, positions: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        predicted = tf.cast(self.predicted(words, positions, False), tf.float32)
        vectors = self.output_vectors(tf.gather(words, positions, batch_dims=1))
        return tf.reduce_sum(predicted * vectors, -1), tf.cast(predicted[:, self.near], tf.float16)
