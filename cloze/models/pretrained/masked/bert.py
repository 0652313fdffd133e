"""BERT (Devlin et al. 2019) from its published weights, and the models that differ from it only in detail.

Those are RoBERTa (Liu et al. 2019), XLM-R (Conneau et al. 2020) and DistilBERT (Sanh et al. 2019).
"""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph

EXPECTED = {
    "hidden_act": "gelu",
    "activation": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "tie_word_embeddings": True,
}


@dataclasses.dataclass(frozen=True)
class Names:
    """What a model calls its weights. The defaults are within a layer."""

    embeddings: str
    layers: str
    head_dense: str
    head_norm: str
    head_bias: str
    query_key_value: tuple[str, ...] = ("attention.self.query", "attention.self.key", "attention.self.value")
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    widen: str = "intermediate.dense"
    narrow: str = "output.dense"
    output_norm: str = "output.LayerNorm"


_ROBERTA = Names("roberta.embeddings", "roberta.encoder.layer", "lm_head.dense", "lm_head.layer_norm", "lm_head.bias")
NAMES = {
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "bert": Names(
        embeddings="bert.embeddings",
        layers="bert.encoder.layer",
        head_dense="cls.predictions.transform.dense",
        head_norm="cls.predictions.transform.LayerNorm",
        head_bias="cls.predictions.bias",
    ),
    "distilbert": Names(
        embeddings="distilbert.embeddings",
        layers="distilbert.transformer.layer",
        head_dense="vocab_transform",
        head_norm="vocab_layer_norm",
        head_bias="vocab_projector.bias",
        query_key_value=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        attention_output="attention.out_lin",
        attention_norm="sa_layer_norm",
        widen="ffn.lin1",
        narrow="ffn.lin2",
        output_norm="output_layer_norm",
    ),
}


def word_embeddings(config: Mapping[str, Any]) -> str:
    return f"{NAMES[config['model_type']].embeddings}.word_embeddings.weight"


def longest(config: Mapping[str, Any]) -> int:
    return config["max_position_embeddings"] - _first_position(config)


def _first_position(config: Mapping[str, Any]) -> int:
    return config["pad_token_id"] + 1 if NAMES[config["model_type"]] is _ROBERTA else 0


def build(config: Mapping[str, Any], graph: Graph) -> dict[str, str]:
    op = graph.op
    names = NAMES[config["model_type"]]
    head_count = config.get("n_heads") or config["num_attention_heads"]
    depth = config.get("n_layers") or config["num_hidden_layers"]
    words = graph.weight(word_embeddings(config))
    width = words.shape[1]

    def norm(inputs: str, name: str) -> str:
        scale = graph.weight(f"{name}.weight")
        shift = graph.weight(f"{name}.bias")
        return op("LayerNormalization", inputs, scale, shift, epsilon=config.get("layer_norm_eps", 1e-12))

    def dense(inputs: str, name: str) -> str:
        product = graph.product(inputs, graph.weight(f"{name}.weight"))
        return op("Add", product, graph.weight(f"{name}.bias"))

    def attend(inputs: str, layer: str) -> str:
        matrices = [graph.weight(f"{layer}.{name}.weight") for name in names.query_key_value]
        biases = [graph.weight(f"{layer}.{name}.bias") for name in names.query_key_value]
        projections = [graph.as_texts(rows, width) for rows in graph.products(inputs, matrices)]
        attended = op("MultiHeadAttention", *projections, np.concatenate(biases), num_heads=head_count)
        return graph.as_rows(attended, width)

    positions = graph.weight(f"{names.embeddings}.position_embeddings.weight")[_first_position(config) :]
    if graph.has_weight(token_types := f"{names.embeddings}.token_type_embeddings.weight"):
        positions = positions + graph.weight(token_types)[0]
    used_positions = op("Slice", positions, [0], op("Shape", "ids", start=1))
    embedded = op("Add", op("Gather", words, "ids"), used_positions)
    hidden = norm(graph.as_rows(embedded, width), f"{names.embeddings}.LayerNorm")

    for number in graph.layers(depth):
        layer = f"{names.layers}.{number}"
        attended = attend(hidden, layer)
        if number == depth - 1:
            attended, hidden = graph.at_masks(attended, hidden)
        hidden = op("Add", dense(attended, f"{layer}.{names.attention_output}"), hidden)
        hidden = norm(hidden, f"{layer}.{names.attention_norm}")
        widened = op("Gelu", dense(hidden, f"{layer}.{names.widen}"))
        hidden = op("Add", dense(widened, f"{layer}.{names.narrow}"), hidden)
        hidden = norm(hidden, f"{layer}.{names.output_norm}")

    states = norm(op("Gelu", dense(hidden, names.head_dense)), names.head_norm)
    centred = words - words.mean(axis=0)  # the same probabilities, with less to lose in 8 bits
    logits = op("Add", graph.product(states, centred), graph.weight(names.head_bias))
    return {"log_probabilities": op("LogSoftmax", logits), "states": states}
