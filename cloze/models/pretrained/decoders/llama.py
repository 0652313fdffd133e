"""A Llama decoder, such as SmolLM2, from its published weights."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph

EXPECTED = {
    "model_type": "llama",
    "hidden_act": "silu",
    "rope_scaling": None,
    "tie_word_embeddings": True,
} | dict.fromkeys(("attention_bias", "mlp_bias", "rope_interleaved"), False)


def longest(config: Mapping[str, Any]) -> int:
    return min(config["max_position_embeddings"], 768)


def build(config: Mapping[str, Any], graph: "Graph") -> dict[str, str]:
    """Two more inputs give the tokens' "positions", and what is "barred" to each one's attention."""
    op, heads, depth = graph.op, config["num_attention_heads"], config["num_hidden_layers"]
    width, shared = config["hidden_size"] // heads, config["num_key_value_heads"]
    positions, barred = graph.input("positions", np.int64), graph.input("barred", np.float32)
    angles = np.outer(np.arange(longest(config)), config["rope_theta"] ** -(np.arange(0, width, 2) / width))
    turns = [op("Gather", function(angles).astype(np.float32), positions) for function in (np.cos, np.sin)]

    def norm(inputs: str, name: str) -> str:
        scale = graph.weight(f"{name}.weight")
        return op("SimplifiedLayerNormalization", inputs, scale, epsilon=config["rms_norm_eps"], axis=-1)

    def dense(inputs: str, name: str, *parts: str) -> list[str]:
        return graph.products(inputs, [graph.weight(f"{name}.{part}_proj.weight") for part in parts])

    def repeat(values: str) -> str:
        """Several heads share a key and a value."""
        spread = op("Gather", op("Reshape", values, [-1, shared, width]), np.arange(heads) * shared // heads, axis=1)
        return op("Reshape", spread, [1, -1, heads * width])

    words = graph.weight("model.embed_tokens.weight")
    hidden = op("Unsqueeze", op("Gather", words, "ids"), [0])
    for number in graph.layers(depth):
        layer = f"model.layers.{number}"
        *turned, values = dense(norm(hidden, f"{layer}.input_layernorm"), f"{layer}.self_attn", "q", "k", "v")
        queries, keys = (op("RotaryEmbedding", each, [0], *turns) for each in turned)
        attended = op("MultiHeadAttention", queries, repeat(keys), repeat(values), "", "", barred, num_heads=heads)
        if number == depth - 1:
            attended, hidden = graph.at_masks(attended, hidden)
        hidden = op("Add", hidden, *dense(attended, f"{layer}.self_attn", "o"))
        gate, inner = dense(norm(hidden, f"{layer}.post_attention_layernorm"), f"{layer}.mlp", "gate", "up")
        silu = op("Mul", op("Sigmoid", gate), gate)
        hidden = op("Add", hidden, *dense(op("Mul", silu, inner), f"{layer}.mlp", "down"))
    states = norm(hidden, "model.norm")
    return {"log_probabilities": op("LogSoftmax", graph.product(states, words))}
