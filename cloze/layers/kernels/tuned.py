"""Puts the tuned CPU kernels in the stock layers' places."""

from typing import Any

import keras

from cloze.layers.kernels.convolution import TunedConvolution
from cloze.layers.kernels.encoders import DistinctOptions, DistinctWords, TunedCandidateEncoder, TunedContextEncoder
from cloze.layers.kernels.pointer import TunedPointer
from cloze.layers.kernels.stock import Embed, Kernels
from cloze.layers.masks import padding_mask
from cloze.layers.perspectives.dilated_convolution import DilatedConvolution
from cloze.layers.pointer import GatedPointer

_TWINS: dict[type, type] = {DilatedConvolution: TunedConvolution, GatedPointer: TunedPointer}


class TunedKernels(Kernels):
    def __init__(self, precision: str) -> None:
        self.policy = "mixed_bfloat16" if precision == "bfloat16" else "float32"

    def encode_context(self, embed: Embed, words: Any, units: int, dropout: float) -> Any:
        mask = padding_mask(words)
        distinct_words, index = DistinctWords()(words)
        encoder = TunedContextEncoder(units, dropout, dtype=self.policy, name="context")
        return encoder(embed(distinct_words), mask, index)

    def encode_candidates(self, embed: Embed, options: Any, units: int) -> Any:
        distinct_words, steps, index = DistinctOptions()(options)
        return TunedCandidateEncoder(units, name="candidates")(embed(distinct_words), steps, index)

    def layer[Layer: keras.layers.Layer](self, layer_type: type[Layer], *arguments: Any, name: str) -> Layer:
        return super().layer(_TWINS.get(layer_type, layer_type), *arguments, name=name)
