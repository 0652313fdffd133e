"""Models that predict a word from the text around it: MVR, and the two-sided GRU."""

import abc
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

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
from cloze.training.step import Batch, Loss

_BATCH = 256  # options
_RARE = 1000  # a neighbour counts in full from this rank on
_LONGEST = 8  # words of an option that are read


class _Filling(NamedTuple):
    """An option in its blank, as word ids."""

    before: np.ndarray
    option: np.ndarray
    after: np.ndarray
    is_first_option: bool


class WordPredictor(abc.ABC):
    """A word's logit is the product of the `predicted` vector and its output vector.

    It is the log of how much more probable the text makes the word than its prior does.
    """

    network: keras.Model
    weights: ClassVar[tuple[float, ...]]
    """Of the logits of the option's own words, of those next to it, of those two away, and of its rare neighbours."""

    def __init__(self, vectors: Vectors, reach: int, near: int) -> None:
        """`reach` tokens are read on each side of an option, and the `near` nearest are scored too."""
        self.reach = reach
        self.near = near
        self.vocabulary = Vocabulary(vectors.words)
        self._predict = tf.function(self._logits, autograph=False)

    @abc.abstractmethod
    def predicted(self, words: Any, positions: Any, training: bool) -> Any:
        """(batch, window), (batch, targets) -> (batch, targets, width), with no sight of the targets themselves."""

    @abc.abstractmethod
    def output_vectors(self, words: Any) -> Any:
        """(...) -> (..., width)."""

    @abc.abstractmethod
    def contrast(self, target_logits: tf.Tensor, negative_logits: tf.Tensor) -> tf.Tensor:
        """Each target's loss, from its logit, (targets,), and the negatives' there, (targets, negatives)."""

    def loss(self, batch: Batch) -> Loss:
        predicted = self.predicted(batch["words"], batch["positions"], True)
        predicted = tf.reshape(predicted, (-1, predicted.shape[-1]))
        targets = tf.reshape(batch["targets"], [-1])
        negatives = tf.reshape(batch["negatives"], [-1])
        vectors = tf.cast(self.output_vectors(tf.concat([targets, negatives], 0)), predicted.dtype)
        target_vectors, negative_vectors = tf.split(vectors, [targets.shape[0], -1])
        negative_logits = tf.matmul(predicted, negative_vectors, transpose_b=True)
        losses = fused(self._losses)(predicted, target_vectors, negative_logits)
        mask = tf.cast(targets != BOUNDARY, tf.float32)
        count = tf.reduce_sum(mask)
        return Loss(tf.reduce_sum(mask * losses) / tf.maximum(count, 1), count)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return self.evidence(passages).probabilities(passages)

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        """For each option, its logit and the sums that `weights` weighs; for each blank, the predicted vector."""
        questions = Questions.encode(passages)
        rows = self.vocabulary.rows(questions.corpus.words)
        fillings = []
        for before, options, after in questions.fillings(self.reach, self.reach):
            for number, option in enumerate(options):
                fillings.append(_Filling(before, option[:_LONGEST], after, number == 0))
        if not fillings:
            return Evidence(np.zeros((0, 1 + len(self.weights))), np.zeros((0, 0)))
        batches = [self._read(fillings[start : start + _BATCH], rows) for start in range(0, len(fillings), _BATCH)]
        sums = np.concatenate([sums for sums, _ in batches])
        states = np.concatenate([states for _, states in batches])
        return Evidence(np.column_stack([sums @ self.weights, sums]), states)

    def _read(self, fillings: Sequence[_Filling], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each option's sums, and each blank's state."""
        words = np.zeros((_BATCH, 2 * self.reach + _LONGEST), np.int32)
        starts = np.zeros((_BATCH, 1), int)
        lengths = np.zeros((_BATCH, 1), int)
        for row, filling in enumerate(fillings):
            text = np.concatenate([filling.before, filling.option, filling.after])
            words[row, : len(text)] = rows[text]
            starts[row] = len(filling.before)
            lengths[row] = len(filling.option)

        offsets = np.arange(-self.near, self.near + _LONGEST)
        is_in_text = starts + offsets >= 0
        positions = (starts + offsets).clip(0).astype(np.int32)
        logits, states = self._predict(words, positions)

        distances = np.maximum(-offsets, offsets - lengths + 1).clip(0)  # from the option
        scored_words = np.take_along_axis(words, positions, 1)
        is_neighbour = is_in_text & (scored_words > UNKNOWN) & (distances > 0) & (distances <= self.near)
        rarity = np.sqrt(scored_words / _RARE).clip(max=1)
        terms = [
            distances == 0,
            is_neighbour & (distances == 1),
            is_neighbour & (distances == 2),
            is_neighbour * rarity,
        ]
        sums = np.einsum("op,opk->ok", logits.numpy(), np.stack(terms, axis=-1))
        is_first_option = [filling.is_first_option for filling in fillings]
        return sums[: len(fillings)], states.numpy()[: len(fillings)][is_first_option]

    def _losses(self, predicted: tf.Tensor, target_vectors: tf.Tensor, negative_logits: tf.Tensor) -> tf.Tensor:
        target_logits = tf.reduce_sum(tf.cast(predicted, tf.float32) * tf.cast(target_vectors, tf.float32), -1)
        return self.contrast(target_logits, tf.cast(negative_logits, tf.float32))

    def _logits(self, words: tf.Tensor, positions: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        predicted = tf.cast(self.predicted(words, positions, False), tf.float32)
        vectors = self.output_vectors(tf.gather(words, positions, batch_dims=1))
        return tf.reduce_sum(predicted * vectors, -1), tf.cast(predicted[:, self.near], tf.float16)
