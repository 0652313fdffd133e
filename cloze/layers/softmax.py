"""A softmax over the vocabulary, tied to its vectors. The words go commonest first."""

import math

import tensorflow as tf

from cloze.layers.kernels.fusion import fused
from cloze.layers.masks import IMPOSSIBLE

_FLAT = 200  # up to about this rank, words are sampled equally often; after it, by Zipf's law


def log_probabilities(predicted: tf.Tensor, table: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
    """(n, d), (vocabulary, d), int32 (n,) -> float32 (n,)."""
    logits = tf.matmul(predicted, tf.cast(table, predicted.dtype), transpose_b=True)
    return _target_logits(predicted, table, words) - tf.reduce_logsumexp(tf.cast(logits, tf.float32), -1)


def sampled_log_probabilities(
    predicted: tf.Tensor, table: tf.Tensor, words: tf.Tensor, samples: int, offset: tf.Tensor
) -> tf.Tensor:
    """For training: the same, with the denominator estimated by importance sampling.

    The sample is spread evenly over the words' distribution, from a random `offset` between 0 and 1.
    """
    span = math.log1p(table.shape[0] / _FLAT)
    spread = (tf.range(samples, dtype=tf.float32) + offset) / samples
    ranks = tf.minimum(tf.floor(_FLAT * tf.math.expm1(span * spread)), table.shape[0] - 1)
    expected = samples * tf.math.log1p(1 / (ranks + _FLAT)) / span
    vectors = tf.cast(tf.gather(table, tf.cast(ranks, tf.int32)), predicted.dtype)
    others = tf.matmul(predicted, vectors, transpose_b=True)
    return _against_samples(
        _target_logits(predicted, table, words), others, tf.cast(words, tf.float32), ranks, expected
    )


def sampled_cross_entropy(targets: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
    """From each target's logit, (n,), and those of the sampled words, (n, samples)."""
    return tf.nn.softplus(tf.reduce_logsumexp(others, -1) - targets)


def _target_logits(predicted: tf.Tensor, table: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(predicted, tf.float32) * tf.gather(table, words), -1)


@fused
def _against_samples(
    targets: tf.Tensor, others: tf.Tensor, words: tf.Tensor, ranks: tf.Tensor, expected: tf.Tensor
) -> tf.Tensor:
    others = tf.cast(others, tf.float32) - tf.stop_gradient(tf.math.log(expected))
    return -sampled_cross_entropy(targets, tf.where(ranks == words[:, None], IMPOSSIBLE, others))
