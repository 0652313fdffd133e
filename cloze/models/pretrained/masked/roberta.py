"""RoBERTa (Liu et al. 2019), from its published weights."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph

MASK = "<mask>"
EXPECTED = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}


def longest(config: Mapping[str, Any]) -> int:
    return config["max_position_embeddings"] - config["pad_token_id"] - 1


def build(config: Mapping[str, Any], graph: "Graph") -> dict[str, str]:
    op, weight = graph.op, graph.weight

    def norm(inputs: str, name: str) -> str:
        gamma, beta = weight(f"{name}.weight"), weight(f"{name}.bias")
        return op("LayerNormalization", inputs, gamma, beta, epsilon=config["layer_norm_eps"])

    def widen(inputs: str, name: str) -> str:
        return op("BiasGelu", graph.product(inputs, weight(f"{name}.weight")), weight(f"{name}.bias"))

    def rejoin(inputs: str, residual: str, name: str) -> str:
        dense = op("Add", graph.product(inputs, weight(f"{name}.dense.weight")), weight(f"{name}.dense.bias"))
        return norm(op("Add", dense, residual), f"{name}.LayerNorm")

    def attend(inputs: str, name: str) -> str:
        matrices, biases = (
            [weight(f"{name}.{part}.{kind}") for part in ("query", "key", "value")] for kind in ("weight", "bias")
        )
        parts, heads = graph.products(inputs, matrices), config["num_attention_heads"]
        return op("MultiHeadAttention", *parts, np.concatenate(biases), num_heads=heads)

    words, places, kinds = (
        weight(f"roberta.embeddings.{kind}_embeddings.weight") for kind in ("word", "position", "token_type")
    )
    positions = op("Slice", places[config["pad_token_id"] + 1 :] + kinds[0], [0], op("Shape", "ids"))
    embedded = op("Unsqueeze", op("Add", op("Gather", words, "ids"), positions), [0])
    hidden, depth = norm(embedded, "roberta.embeddings.LayerNorm"), config["num_hidden_layers"]
    for number in graph.layers(depth):
        layer = f"roberta.encoder.layer.{number}"
        attended = attend(hidden, f"{layer}.attention.self")
        if number == depth - 1:
            attended, hidden = graph.at_masks(attended, hidden)
        hidden = rejoin(attended, hidden, f"{layer}.attention.output")
        hidden = rejoin(widen(hidden, f"{layer}.intermediate.dense"), hidden, f"{layer}.output")
    states = norm(widen(hidden, "lm_head.dense"), "lm_head.layer_norm")
    logits = op("Add", graph.product(states, words), weight("lm_head.bias"))
    return {"log_probabilities": op("LogSoftmax", logits), "states": states}
