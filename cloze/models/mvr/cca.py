"""Canonical correlation analysis, from streamed sums."""

import dataclasses

import numpy as np
import scipy.linalg


@dataclasses.dataclass
class Moments:
    """Sums in float64, whose size does not depend on the number of rows."""

    rows: int = 0
    total: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(1))
    products: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(1))

    def add(self, rows: int, total: np.ndarray, products: np.ndarray) -> None:
        self.rows += rows
        self.total = self.total + total
        self.products = self.products + products

    @property
    def mean(self) -> np.ndarray:
        return self.total / self.rows

    @property
    def covariance(self) -> np.ndarray:
        return self.products / self.rows - np.outer(self.mean, self.mean)


def whitener(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """W such that W' (C + r I) W = I, where r is `ridge` times C's mean variance."""
    size = len(covariance)
    lower = np.linalg.cholesky(covariance + (ridge * np.trace(covariance) / size + 1e-12) * np.eye(size))
    return scipy.linalg.solve_triangular(lower, np.eye(size), lower=True).T


def canonical(covariance: np.ndarray, split: int, ridge: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For two views joined at `split`: the directions of each, as columns, and their correlations, largest first."""
    first = whitener(covariance[:split, :split], ridge)
    second = whitener(covariance[split:, split:], ridge)
    left, correlations, right = np.linalg.svd(first.T @ covariance[:split, split:] @ second, full_matrices=False)
    return first @ left, second @ right.T, correlations
