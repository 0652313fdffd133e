"""Models that predict a word from the text around it: MVR, and the two-sided GRU."""

import abc
from typing import Any

import keras
import tensorflow as tf

from cloze.layers.kernels.fusion import fused
from cloze.models.inference.traced import Traced
from cloze.models.word_prediction.scorer import Scoring
from cloze.text.corpus import BOUNDARY
from cloze.training.step import Batch, Loss


class WordPredictor(abc.ABC):
    """A word's logit is the product of the `predicted` vector and its output vector.

    It is the log of how much more probable the text makes the word than its prior does.
    """

    network: keras.Model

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

    def trace(self, scoring: Scoring) -> Traced:
        signature = {
            "words": tf.TensorSpec((scoring.batch_size, scoring.window), tf.int32),
            "positions": tf.TensorSpec((scoring.batch_size, len(scoring.offsets)), tf.int32),
        }
        return Traced(self.network, lambda inputs: self.read(inputs["words"], inputs["positions"]), signature)

    def read(self, words: tf.Tensor, positions: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The logit of the word at each position, (batch, targets), and the predicted vector at the first of them."""
        predicted = tf.cast(self.predicted(words, positions, False), tf.float32)
        vectors = self.output_vectors(tf.gather(words, positions, batch_dims=1))
        return tf.reduce_sum(predicted * vectors, -1), predicted[:, 0]

    def _losses(self, predicted: tf.Tensor, target_vectors: tf.Tensor, negative_logits: tf.Tensor) -> tf.Tensor:
        target_logits = tf.reduce_sum(tf.cast(predicted, tf.float32) * tf.cast(target_vectors, tf.float32), -1)
        return self.contrast(target_logits, tf.cast(negative_logits, tf.float32))
