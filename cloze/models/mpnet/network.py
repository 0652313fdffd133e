"""MPNet (Wang et al. 2018, section 2.1). SemiMPNet is the same network, trained on another stream."""

import inspect
from collections.abc import Collection
from typing import Any

import keras
import numpy as np
from keras import ops

from cloze.layers import perspectives
from cloze.layers.embedding import WordEmbedding
from cloze.layers.encoders import CandidateEncoder, encode_context
from cloze.layers.pointer import GatedPointer
from cloze.ngrams.index import CONTEXTS
from cloze.settings import Arithmetic, Network
from cloze.text.corpus import BOUNDARY
from cloze.text.vocabulary import SPECIAL_WORDS


def build(settings: Network, arithmetic: Arithmetic, vectors: np.ndarray) -> keras.Model:
    """A model from these inputs to the logits of Eq 4, (batch, blanks, options).

        words       rows of `vectors`, (batch, window), padded on the right with 0
        positions   where the blanks are, (batch, blanks); the paper has one blank in a window
        options     rows of `vectors`, (batch, blanks, options, words), padded with 0
        counts      (batch, blanks, options, 15)

    Its weights are the same under every `arithmetic`.
    """
    words = keras.Input((None,), dtype="int32", name="words")
    positions = keras.Input((None,), dtype="int32", name="positions")
    options = keras.Input((None, None, None), dtype="int32", name="options")
    counts = keras.Input((None, None, len(CONTEXTS)), name="counts")
    inputs = {"words": words, "positions": positions, "options": options, "counts": counts}
    tuned, dtype = arithmetic.kernels == "tuned", arithmetic.policy

    # Input layer
    embed = WordEmbedding(len(vectors), vectors.shape[1], len(SPECIAL_WORDS) + settings.tuned_words, name="embedding")
    real, units = _real(words), settings.hidden_units
    states = encode_context(embed, words, units, settings.dropout, arithmetic)
    if tuned:  # TensorFlow only, whereas the stock layers run on any Keras backend
        from cloze.layers.kernels import encoders
        from cloze.layers.kernels.pointer import TunedPointer

        distinct, steps, index = encoders.DistinctOptions()(options)
        candidates = encoders.TunedCandidateEncoder(units, name="candidates")(embed(distinct), steps, index)
    else:
        candidates = CandidateEncoder(units, name="candidates")(embed(options), _real(options))
    embed.assign(vectors)

    # Multi-perspective aggregation layer
    available = inputs | {"states": states, "real": real, "candidates": candidates}
    of_context, of_candidates = list[Any](), [candidates]
    for name in settings.perspectives:
        layer = perspectives.find(name, tuned=tuned)(settings, dtype=dtype, name=name)
        view = layer(**{wanted: available[wanted] for wanted in inputs_of(name) if wanted in available})
        (of_candidates if view.ndim == 4 else of_context).append(view)

    # Output layer. With no view of the context, P_ctx is a constant.
    context = keras.layers.Concatenate(dtype=dtype)(of_context or [ops.zeros_like(counts[:, :, 0, :1])])
    candidates = keras.layers.Concatenate(dtype=dtype)(of_candidates)
    pointer = (TunedPointer if tuned else GatedPointer)(settings.initial_scale, dtype=dtype, name="pointer")
    logits = pointer(context, candidates, _real(options[..., 0]))
    return keras.Model(inputs, logits, name="mpnet")


def inputs_of(perspective: str) -> Collection[str]:
    return inspect.signature(perspectives.find(perspective).call).parameters


def needs_counts(settings: Network) -> bool:
    return any("counts" in inputs_of(name) for name in settings.perspectives)


def _real(ids: Any) -> Any:
    return ops.not_equal(ids, BOUNDARY)
