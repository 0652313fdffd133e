"""A Llama-type decoder (Touvron et al. 2023), such as SmolLM2, Llama 3 or Qwen2, from its published weights."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from cloze.errors import ClozeError
from cloze.models.pretrained.decoders.context import Context

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph

EXPECTED = {"hidden_act": "silu", "rope_interleaved": False}
HELPERS = ("context.py",)

_LONGEST = 768  # tokens; attention's memory grows with their square


def longest(config: Mapping[str, Any]) -> int:
    """No text is longer than a sliding window, so every token attends to all that went before."""
    return min(config["max_position_embeddings"], config.get("sliding_window") or _LONGEST, _LONGEST)


def build(config: Mapping[str, Any], graph: Graph) -> dict[str, str]:
    op = graph.op
    depth = config["num_hidden_layers"]
    heads = config["num_attention_heads"]
    key_heads = config.get("num_key_value_heads") or heads
    head_width = config.get("head_dim") or config["hidden_size"] // heads
    context = Context(graph, depth, key_heads * head_width)
    tables = graph.rotary_tables(_frequencies(config, head_width), longest(config))
    cosines, sines = (op("Gather", table, context.positions) for table in tables)

    def norm(inputs: str, name: str) -> str:
        scale = graph.weight(f"{name}.weight")
        return op("SimplifiedLayerNormalization", inputs, scale, epsilon=config["rms_norm_eps"], axis=-1)

    def add_bias(inputs: str, name: str) -> str:
        return op("Add", inputs, graph.weight(name)) if graph.has_weight(name) else inputs

    def dense(inputs: str, block: str, *parts: str) -> list[str]:
        names = [f"{block}.{part}_proj" for part in parts]
        products = graph.products(inputs, [graph.weight(f"{name}.weight") for name in names])
        return [add_bias(product, f"{name}.bias") for product, name in zip(products, names, strict=True)]

    def rotate(inputs: str) -> str:
        return op("RotaryEmbedding", inputs, [0], cosines, sines)

    def repeat(inputs: str) -> str:
        """Several heads share a key and a value."""
        by_head = op("Reshape", inputs, [-1, key_heads, head_width])
        repeated = op("Gather", by_head, np.arange(heads) * key_heads // heads, axis=1)
        return op("Reshape", repeated, [1, -1, heads * head_width])

    def attend(inputs: str, block: str) -> str:
        queries, keys, values = dense(inputs, block, "q", "k", "v")
        queries = rotate(queries)
        keys = repeat(context.extend(rotate(keys)))
        values = repeat(context.extend(values))
        return op("MultiHeadAttention", queries, keys, values, "", "", context.attention_bias, num_heads=heads)

    embeddings = graph.weight("model.embed_tokens.weight")
    hidden = op("Unsqueeze", op("Gather", embeddings, "ids"), [0])
    for number in graph.layers(depth):
        layer = f"model.layers.{number}"
        attended = attend(norm(hidden, f"{layer}.input_layernorm"), f"{layer}.self_attn")
        if number == depth - 1:
            attended, hidden = graph.at_masks(attended, hidden)
        hidden = op("Add", hidden, *dense(attended, f"{layer}.self_attn", "o"))
        gate, widened = dense(norm(hidden, f"{layer}.post_attention_layernorm"), f"{layer}.mlp", "gate", "up")
        silu = op("QuickGelu", gate, alpha=1.0)
        hidden = op("Add", hidden, *dense(op("Mul", silu, widened), f"{layer}.mlp", "down"))
    head = embeddings if config.get("tie_word_embeddings") else graph.weight("lm_head.weight")
    logits = graph.product(norm(hidden, "model.norm"), head)
    return {"log_probabilities": op("LogSoftmax", logits), "present": context.present()}


def _frequencies(config: Mapping[str, Any], head_width: int) -> np.ndarray:
    """Of the rotary positions. Llama 3 slows the slow ones further, and blends those in between."""
    from cloze.models.pretrained.graph import rotary_frequencies

    frequencies = rotary_frequencies(config.get("rope_theta", 10_000.0), head_width)
    scaling = config.get("rope_scaling")
    if not scaling:
        return frequencies
    if scaling.get("rope_type") != "llama3":
        raise ClozeError(f"The model has rope_scaling={scaling}, and cloze runs only Llama 3's kind of scaling")
    turns = scaling["original_max_position_embeddings"] * frequencies / (2 * np.pi)
    band = [scaling["low_freq_factor"], scaling["high_freq_factor"]]
    return frequencies * np.interp(turns, band, [1 / scaling["factor"], 1])
