"""ModernBERT (Warner et al. 2024), from its published weights."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph

MASK = "[MASK]"
EXPECTED = {
    "hidden_activation": "gelu",
    "classifier_activation": "gelu",
    "decoder_bias": True,
    "rope_scaling": None,
} | dict.fromkeys(("attention_bias", "mlp_bias", "norm_bias", "classifier_bias"), False)

_LONGEST = 768  # tokens; attention's memory grows with their square


def longest(config: Mapping[str, Any]) -> int:
    return min(config["max_position_embeddings"], _LONGEST)


def build(config: Mapping[str, Any], graph: "Graph") -> dict[str, str]:
    op, heads, depth = graph.op, config["num_attention_heads"], config["num_hidden_layers"]

    def norm(inputs: str, name: str) -> str:
        return op("LayerNormalization", inputs, graph.weight(f"{name}.weight"), epsilon=config["norm_eps"])

    def dense(inputs: str, name: str, parts: int = 1) -> list[str]:
        return graph.products(inputs, np.split(graph.weight(f"{name}.weight"), parts))

    def turns(theta: float) -> list[str]:
        """The cosines and sines of the rotary positions."""
        half = config["hidden_size"] // heads // 2
        angles = np.outer(places, theta ** -(np.arange(half) / half))
        return [graph.constant(function(angles).astype(np.float32)) for function in (np.cos, np.sin)]

    places, size = np.arange(longest(config)), op("Shape", "ids")
    far = np.where(abs(places - places[:, None]) > config["local_attention"] // 2, -1e9, 0).astype(np.float32)
    window = op("Slice", far[None, None], [0, 0], op("Concat", size, size, axis=0), [2, 3])
    global_turns, local_turns = (turns(config[f"{reach}_rope_theta"]) for reach in ("global", "local"))

    def attend(inputs: str, name: str, local: bool) -> str:
        *turned, values = dense(inputs, name, 3)
        angles = local_turns if local else global_turns
        queries, keys = (op("RotaryEmbedding", each, [0], *angles) for each in turned)
        return op("MultiHeadAttention", queries, keys, values, *(("", "", window) if local else ()), num_heads=heads)

    words = graph.weight("model.embeddings.tok_embeddings.weight")
    hidden = norm(op("Unsqueeze", op("Gather", words, "ids"), [0]), "model.embeddings.norm")
    for number in graph.layers(depth):
        layer, local = f"model.layers.{number}", number % config["global_attn_every_n_layers"] > 0
        attended = attend(norm(hidden, f"{layer}.attn_norm") if number else hidden, f"{layer}.attn.Wqkv", local)
        if number == depth - 1:
            attended, hidden = graph.at_masks(attended, hidden)
        hidden = op("Add", hidden, *dense(attended, f"{layer}.attn.Wo"))
        inner, gate = dense(norm(hidden, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi", 2)
        hidden = op("Add", hidden, *dense(op("Mul", op("Gelu", inner), gate), f"{layer}.mlp.Wo"))
    states = norm(op("Gelu", *dense(norm(hidden, "model.final_norm"), "head.dense")), "head.norm")
    logits = op("Add", graph.product(states, words), graph.weight("decoder.bias"))
    return {"log_probabilities": op("LogSoftmax", logits), "states": states}
