"""ModernBERT (Warner et al. 2024), from its published weights."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph

EXPECTED = {
    "hidden_activation": "gelu",
    "classifier_activation": "gelu",
    "rope_scaling": None,
    "tie_word_embeddings": True,
    "decoder_bias": True,
    "attention_bias": False,
    "mlp_bias": False,
    "norm_bias": False,
    "classifier_bias": False,
}

_LONGEST = 768  # tokens; attention's memory grows with their square


def word_embeddings(config: Mapping[str, Any]) -> str:
    return "model.embeddings.tok_embeddings.weight"


def longest(config: Mapping[str, Any]) -> int:
    return min(config["max_position_embeddings"], _LONGEST)


def _is_local(config: Mapping[str, Any], layer: int) -> bool:
    if "layer_types" in config:
        return config["layer_types"][layer] == "sliding_attention"
    return layer % config["global_attn_every_n_layers"] > 0


def build(config: Mapping[str, Any], graph: Graph) -> dict[str, str]:
    from cloze.models.pretrained.graph import rotary_frequencies

    op = graph.op
    width = config["hidden_size"]
    head_count = config["num_attention_heads"]
    depth = config["num_hidden_layers"]

    def norm(inputs: str, name: str) -> str:
        return op("LayerNormalization", inputs, graph.weight(f"{name}.weight"), epsilon=config["norm_eps"])

    def dense(inputs: str, name: str, parts: int = 1) -> list[str]:
        return graph.products(inputs, np.split(graph.weight(f"{name}.weight"), parts))

    def rotary_tables(theta: float) -> list[str]:
        return graph.rotary_tables(rotary_frequencies(theta, width // head_count), longest(config))

    global_tables = rotary_tables(config["global_rope_theta"])
    local_tables = rotary_tables(config["local_rope_theta"])
    positions = np.arange(longest(config))
    is_far = abs(positions - positions[:, None]) > config["local_attention"] // 2
    length = op("Shape", "ids", start=1)
    longest_bias = np.where(is_far, -1e9, 0).astype(np.float32)[None, None]
    local_bias = op("Slice", longest_bias, [0, 0], op("Concat", length, length, axis=0), [2, 3])

    def attend(inputs: str, name: str, is_local: bool) -> str:
        queries, keys, values = (graph.as_texts(rows, width) for rows in dense(inputs, name, 3))
        tables = local_tables if is_local else global_tables
        queries = op("RotaryEmbedding", queries, [0], *tables)
        keys = op("RotaryEmbedding", keys, [0], *tables)
        optional_inputs = ("", "", local_bias) if is_local else ()
        attended = op("MultiHeadAttention", queries, keys, values, *optional_inputs, num_heads=head_count)
        return graph.as_rows(attended, width)

    words = graph.weight(word_embeddings(config))
    hidden = norm(graph.as_rows(op("Gather", words, "ids"), width), "model.embeddings.norm")

    for number in graph.layers(depth):
        layer = f"model.layers.{number}"
        normed = norm(hidden, f"{layer}.attn_norm") if number else hidden
        attended = attend(normed, f"{layer}.attn.Wqkv", _is_local(config, number))
        if number == depth - 1:
            attended, hidden = graph.at_masks(attended, hidden)
        hidden = op("Add", hidden, *dense(attended, f"{layer}.attn.Wo"))
        widened, gate = dense(norm(hidden, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi", 2)
        gated = op("Mul", op("Gelu", widened), gate)
        hidden = op("Add", hidden, *dense(gated, f"{layer}.mlp.Wo"))

    hidden = norm(hidden, "model.final_norm")
    states = norm(op("Gelu", *dense(hidden, "head.dense")), "head.norm")
    centred = words - words.mean(axis=0)  # the same probabilities, with less to lose in 8 bits
    logits = op("Add", graph.product(states, centred), graph.weight("decoder.bias"))
    return {"log_probabilities": op("LogSoftmax", logits), "states": states}
