"""The input layer's word vectors."""

from typing import Any, Self

import keras
import numpy as np
from keras import ops

from cloze.text.vocabulary import SPECIAL_WORDS


@keras.saving.register_keras_serializable("cloze")
class WordEmbedding(keras.layers.Layer):
    """Pretrained vectors of which only the first `tuned` rows, the most frequent words, are trained (section 3.1)."""

    def __init__(self, words: int, dimensions: int, tuned: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.words = words
        self.dimensions = dimensions
        self.tuned = min(tuned, words)

    @classmethod
    def from_vectors(cls, vectors: np.ndarray, tuned_words: int) -> Self:
        """A layer that starts from `vectors`, and trains the special words and the next `tuned_words`."""
        words, dimensions = vectors.shape
        layer = cls(words, dimensions, len(SPECIAL_WORDS) + tuned_words, name="embedding")
        layer.build(None)
        layer.assign(vectors)
        return layer

    def build(self, input_shape: Any) -> None:
        self.tuned_vectors = self.add_weight((self.tuned, self.dimensions), "zeros", name="tuned")
        self.vectors = self.add_weight((self.words, self.dimensions), "zeros", trainable=False, name="frozen")

    def assign(self, vectors: np.ndarray) -> None:
        self.vectors.assign(vectors)
        self.tuned_vectors.assign(vectors[: self.tuned])

    def call(self, ids: Any) -> Any:
        """int32, (...) -> (..., dimensions)."""
        tuned = ops.take(self.tuned_vectors, ops.minimum(ids, self.tuned - 1), axis=0)
        frozen = ops.take(self.vectors, ids, axis=0)
        is_tuned = ops.expand_dims(ids < self.tuned, -1)
        return ops.where(is_tuned, tuned, frozen)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"words": self.words, "dimensions": self.dimensions, "tuned": self.tuned}

    def get_build_config(self) -> dict[str, Any]:
        return {"input_shape": None}
