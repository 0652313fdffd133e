"""MPNet (Wang et al. 2018, section 2.1 and Figure 1). SemiMPNet is the same network, trained on another stream."""

import keras
import numpy as np
from keras import ops

from cloze.layers import GatedPointer, WordEmbedding, perspectives
from cloze.layers.kernels.stock import Kernels
from cloze.layers.masks import padding_mask
from cloze.models.mpnet.initial_weights import match_candidates_to_context
from cloze.models.mpnet.settings import Network
from cloze.ngrams.index import CONTEXTS


def build(settings: Network, vectors: np.ndarray, kernels: Kernels) -> keras.Model:
    """A model from these inputs to the logits of Eq 4, (batch, blanks, options).

    words       rows of `vectors`, (batch, window), padded on the right with 0
    positions   where the blanks are, (batch, blanks); the paper has one blank in a window
    options     rows of `vectors`, (batch, blanks, options, words), padded with 0
    counts      (batch, blanks, options, 15)
    """
    words = keras.Input((None,), dtype="int32", name="words")
    positions = keras.Input((None,), dtype="int32", name="positions")
    options = keras.Input((None, None, None), dtype="int32", name="options")
    counts = keras.Input((None, None, len(CONTEXTS)), name="counts")
    inputs = {"words": words, "positions": positions, "options": options, "counts": counts}

    # Input layer
    embed = WordEmbedding.from_vectors(vectors, settings.tuned_words)
    states = kernels.encode_context(embed, words, settings.hidden_units, settings.dropout)  # h_i, Eq 1
    candidate_units = settings.candidate_units or settings.hidden_units
    candidates = kernels.encode_candidates(embed, options, candidate_units)  # u_i

    # Multi-perspective aggregation layer
    tensors = inputs | {"states": states, "mask": padding_mask(words), "candidates": candidates}
    context_views = []
    candidate_views = [candidates]
    for name in settings.perspectives:
        perspective = kernels.layer(perspectives.find(name), settings.all_values(), name=name)
        view = perspective.view(tensors)
        if view.ndim == 4:
            candidate_views.append(view)
        else:
            context_views.append(view)
    if not context_views:  # P_ctx is then a constant
        context_views.append(ops.zeros_like(counts[:, :, 0, :1]))
    context = keras.layers.Concatenate(dtype=kernels.policy)(context_views)  # P_ctx
    candidates = keras.layers.Concatenate(dtype=kernels.policy)(candidate_views)  # C_i

    # Output layer: Eq 3 and 4
    pointer = kernels.layer(GatedPointer, settings.initial_scale, name="pointer")
    logits = pointer(context, candidates, padding_mask(options[..., 0]))

    network = keras.Model(inputs, logits, name="mpnet")
    if settings.initial_weights == "matched":
        match_candidates_to_context(network)
    return network
