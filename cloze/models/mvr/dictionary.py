"""Learns MVR's dictionary and its canonical directions by alternating two CCAs (Dhillon, Foster and Ungar's LR-MVL)."""

import dataclasses
from collections.abc import Iterable, Mapping

import numpy as np
import scipy.linalg
import tensorflow as tf

from cloze.models.mvr.cca import Moments, canonical, whitener
from cloze.models.mvr.layers import Smooths
from cloze.text.corpus import BOUNDARY
from cloze.text.vocabulary import UNKNOWN

_RIDGE = 1e-3
_FREQUENT = 1e-3  # as a share of the text
_SHRINKAGE = 10  # a word's mean state counts this many more occurrences at the overall mean


@dataclasses.dataclass(frozen=True)
class Views:
    """The first CCA, between past and future."""

    moments: Moments
    directions: np.ndarray
    """(2, width, directions). Each is scaled by the root of its correlation, so the regression learns it sooner."""
    correlations: np.ndarray


class Learner:
    """Its batches are those of `WindowSampler`. `frequencies` are the words'."""

    def __init__(self, smooths: Smooths, frequencies: np.ndarray, directions: int) -> None:
        self._smooths = smooths
        self._frequencies = frequencies
        self._directions = directions
        words, self._dimensions = smooths.vectors.shape
        self._sums = tf.Variable(tf.zeros((words, 2 * len(smooths.rates) * self._dimensions)))
        self._products = tf.function(self._products_of)
        self._add = tf.function(self._add_to_sums)

    def assign(self, vectors: np.ndarray) -> None:
        """Sets the dictionary: rows shorter for frequent words, and centred, so that the empty state is average."""
        lengths = np.sqrt(_FREQUENT / (_FREQUENT + self._frequencies))
        vectors = vectors * (lengths / (np.linalg.norm(vectors, axis=1) + 1e-12))[:, None]
        vectors = (vectors - self._frequencies @ vectors) * np.sqrt(self._dimensions)
        vectors[:UNKNOWN] = 0
        self._smooths.vectors.assign(vectors.astype(np.float32))

    def relate_views(self, batches: Iterable[Mapping[str, tf.Tensor]]) -> Views:
        moments = Moments()
        for batch in batches:
            moments.add(*(value.numpy() for value in self._products(batch)))
        left, right, correlations = canonical(moments.covariance, len(moments.mean) // 2, _RIDGE)
        kept = correlations[: self._directions] + 1e-9
        directions = np.stack([left, right])[..., : self._directions]
        return Views(moments, directions * np.sqrt(kept / kept.mean()), kept)

    def relate_words(self, batches: Iterable[Mapping[str, tf.Tensor]], views: Views) -> None:
        """The second CCA, between the state and the word, gives the next dictionary."""
        self._sums.assign(tf.zeros_like(self._sums))
        counts = np.zeros(len(self._frequencies))
        for batch in batches:
            self._add(batch)
            np.add.at(counts, batch["targets"].numpy().ravel(), 1)
        counts[BOUNDARY] = 0
        project = scipy.linalg.block_diag(*views.directions)
        project = project @ whitener(project.T @ views.moments.covariance @ project, _RIDGE)
        means = _product(self._sums, project) - np.outer(counts, views.moments.mean @ project).astype(np.float32)
        means /= (counts[:, None] + _SHRINKAGE).astype(np.float32)
        weights = (counts**0.25 / np.sum(counts**0.25)).astype(np.float32)  # or function words would take every axis
        means -= weights @ means
        weighted = means * np.sqrt(weights)[:, None]
        variances, axes = np.linalg.eigh(_product(weighted.T, weighted).astype(np.float64))
        top = slice(-self._dimensions, None)
        vectors = _product(means, axes[:, top] * np.maximum(variances[top], 1e-9) ** -0.25)
        self.assign(np.pad(vectors, ((0, 0), (0, self._dimensions - vectors.shape[1]))))

    def _products_of(self, batch: Mapping[str, tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        views = self._smooths(batch["words"], batch["positions"])[batch["targets"] != BOUNDARY]
        return tf.shape(views)[0], tf.reduce_sum(views, 0), tf.matmul(views, views, transpose_a=True)

    def _add_to_sums(self, batch: Mapping[str, tf.Tensor]) -> None:
        self._sums.scatter_add(tf.IndexedSlices(self._smooths(batch["words"], batch["positions"]), batch["targets"]))


def _product(first: np.ndarray | tf.Variable, second: np.ndarray) -> np.ndarray:
    """TensorFlow's matrix products can be several times as fast as NumPy's."""
    return tf.matmul(first, second.astype(np.float32)).numpy()
