"""What a network is built with, so that it need not know which kernels run it."""

from collections.abc import Callable
from typing import Any

import keras

from cloze.layers.encoders import CandidateEncoder, ContextEncoder
from cloze.layers.masks import padding_mask

Embed = Callable[[Any], Any]


class Kernels:
    """Keras' stock layers in float32, which run on any device and backend."""

    policy = "float32"
    """Keras' name for the layers' precision."""

    def encode_context(self, embed: Embed, words: Any, units: int, dropout: float) -> Any:
        """Applies a new ContextEncoder: word ids, (batch, window) -> (batch, window, 2 * units)."""
        return ContextEncoder(units, dropout, name="context")(embed(words), padding_mask(words))

    def encode_candidates(self, embed: Embed, options: Any, units: int) -> Any:
        """Applies a new CandidateEncoder: word ids, (..., words) -> (..., units)."""
        return CandidateEncoder(units, name="candidates")(embed(options), padding_mask(options))

    def layer[Layer: keras.layers.Layer](self, layer_type: type[Layer], *arguments: Any, name: str) -> Layer:
        """A new layer of this type."""
        return layer_type(*arguments, dtype=self.policy, name=name)
