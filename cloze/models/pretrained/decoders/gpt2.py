"""GPT-2 (Radford et al. 2019), from its published weights."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from cloze.models.pretrained.decoders.context import Context

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph

EXPECTED = {"activation_function": "gelu_new", "scale_attn_weights": True, "scale_attn_by_inverse_layer_idx": False}
HELPERS = ("context.py",)


def longest(config: Mapping[str, Any]) -> int:
    return config["n_positions"]


def build(config: Mapping[str, Any], graph: Graph) -> dict[str, str]:
    op = graph.op
    context = Context(graph, config["n_layer"], config["n_embd"])
    prefix = "transformer." if graph.has_weight("transformer.wte.weight") else ""
    heads = config["n_head"]
    epsilon = config["layer_norm_epsilon"]

    def weight(name: str) -> np.ndarray:
        return graph.weight(prefix + name)

    def norm(inputs: str, name: str) -> str:
        return op("LayerNormalization", inputs, weight(f"{name}.weight"), weight(f"{name}.bias"), epsilon=epsilon)

    def dense(inputs: str, name: str) -> str:
        product = graph.product(inputs, weight(f"{name}.weight").T)
        return op("Add", product, weight(f"{name}.bias"))

    def attend(inputs: str, name: str) -> str:
        queries, keys, values = graph.products(inputs, np.split(weight(f"{name}.weight").T, 3))
        keys, values = context.extend(keys), context.extend(values)
        biases = weight(f"{name}.bias")
        return op("MultiHeadAttention", queries, keys, values, biases, "", context.attention_bias, num_heads=heads)

    def logits(hidden: str, embeddings: np.ndarray) -> str:
        """The last norm makes a few values huge, which 8 bits cannot hold. So its scale and shift join the weights."""
        scale, shift = weight("ln_f.weight"), weight("ln_f.bias")
        centred = embeddings - embeddings.mean(axis=0)  # moves all logits alike
        standardised = op("LayerNormalization", hidden, np.ones_like(scale), epsilon=epsilon)
        return op("Add", graph.product(standardised, centred * scale), centred @ shift)

    embeddings = weight("wte.weight")
    embedded = op("Add", op("Gather", embeddings, "ids"), op("Gather", weight("wpe.weight"), context.positions))
    hidden = op("Unsqueeze", embedded, [0])
    for number in graph.layers(config["n_layer"]):
        layer = f"h.{number}"
        attended = attend(norm(hidden, f"{layer}.ln_1"), f"{layer}.attn.c_attn")
        if number == config["n_layer"] - 1:
            attended, hidden = graph.at_masks(attended, hidden)
        hidden = op("Add", hidden, dense(attended, f"{layer}.attn.c_proj"))
        widened = dense(norm(hidden, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        activated = op("Gelu", widened, approximate="tanh")
        hidden = op("Add", hidden, dense(activated, f"{layer}.mlp.c_proj"))
    head = embeddings if config.get("tie_word_embeddings", True) else graph.weight("lm_head.weight")
    return {"log_probabilities": op("LogSoftmax", logits(hidden, head)), "present": context.present()}
