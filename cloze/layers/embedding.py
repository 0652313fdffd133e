"""The input layer's word vectors."""

from typing import Any

import keras
from keras import ops


class WordEmbedding(keras.layers.Layer):
    """Pretrained vectors of which only the first `tuned` rows, the most frequent words, are trained (section 3.1)."""

    def __init__(self, words: int, dimensions: int, tuned: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.words, self.dimensions, self.tuned = words, dimensions, min(tuned, words)

    def build(self, input_shape: Any) -> None:
        self.tuned_vectors = self.add_weight((self.tuned, self.dimensions), "zeros", name="tuned")
        self.vectors = self.add_weight((self.words, self.dimensions), "zeros", trainable=False, name="frozen")

    def assign(self, matrix: Any) -> None:
        self.vectors.assign(matrix)
        self.tuned_vectors.assign(matrix[: self.tuned])

    def call(self, ids: Any) -> Any:
        """int32, (...) -> (..., dimensions)."""
        tuned = ops.take(self.tuned_vectors, ops.minimum(ids, self.tuned - 1), axis=0)
        return ops.where(ops.expand_dims(ids < self.tuned, -1), tuned, ops.take(self.vectors, ids, axis=0))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"words": self.words, "dimensions": self.dimensions, "tuned": self.tuned}
