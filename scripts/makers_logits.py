"""Stores what transformers predicts with a tiny seeded model of each architecture, for the tests to compare with.

    PYTHON_WITH_TORCH_AND_TRANSFORMERS scripts/makers_logits.py [NAME ...]

Only the weights' names and shapes are stored. The tests draw the same values again with `draw_weights`.
"""

import json
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import safetensors.numpy

FOLDER = Path(__file__).parents[1] / "tests" / "models" / "makers"
IDS = [0, 5, 4, 7, 8, 9, 12, 4, 6, 10, 11, 2]

COMMON = {"vocab_size": 13, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
LAYERS = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 4}
LAYERS |= {"max_position_embeddings": 82}
GPT2 = {"n_embd": 64, "n_layer": 2, "n_head": 4, "n_positions": 82}
LLAMA = LAYERS | {"num_key_value_heads": 2, "rope_parameters": {"rope_type": "default", "rope_theta": 10.0}}
LLAMA3_ROTARY = {"rope_type": "llama3", "rope_theta": 50.0, "original_max_position_embeddings": 32}
LLAMA3_ROTARY |= {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
DISTILBERT = {"dim": 64, "hidden_dim": 96, "n_layers": 2, "n_heads": 4, "max_position_embeddings": 82}
MODERNBERT_ROTARY = {"full_attention": {"rope_type": "default", "rope_theta": 1000.0}}
MODERNBERT_ROTARY |= {"sliding_attention": {"rope_type": "default", "rope_theta": 2.0}}
MODERNBERT = LAYERS | {"rope_parameters": MODERNBERT_ROTARY, "layer_types": ["full_attention", "sliding_attention"]}
MODERNBERT |= {"local_attention": 4, "cls_token_id": 0, "sep_token_id": 2}

MODELS = {
    "bert": ("BertForMaskedLM", LAYERS),
    "distilbert": ("DistilBertForMaskedLM", DISTILBERT),
    "modernbert": ("ModernBertForMaskedLM", MODERNBERT),
    "roberta": ("RobertaForMaskedLM", LAYERS),
    "xlm_roberta": ("XLMRobertaForMaskedLM", LAYERS),
    "gpt2": ("GPT2LMHeadModel", GPT2),
    "gpt2_untied": ("GPT2LMHeadModel", GPT2 | {"tie_word_embeddings": False}),
    "llama": ("LlamaForCausalLM", LLAMA | {"tie_word_embeddings": True}),
    "llama_untied": ("LlamaForCausalLM", LLAMA | {"head_dim": 32, "attention_bias": True, "mlp_bias": True}),
    "llama3": ("LlamaForCausalLM", LLAMA | {"rope_parameters": LLAMA3_ROTARY}),
    "mistral": ("MistralForCausalLM", LLAMA),
    "qwen2": ("Qwen2ForCausalLM", LLAMA),
}
"""Each model's class in transformers, and its config."""


def draw_weights(shapes: dict[str, list[int]]) -> dict[str, np.ndarray]:
    """Large enough for every part of a model to show in its predictions. The norms' scales are near 1."""
    weights = {}
    for name, shape in shapes.items():
        generator = np.random.RandomState(zlib.crc32(name.encode()))  # whose stream NumPy never changes
        is_scale = len(shape) == 1 and name.endswith(".weight")
        weights[name] = generator.normal(1 if is_scale else 0, 0.15, shape).astype(np.float32)
    return weights


def predictions(name: str) -> dict:
    import torch
    import transformers

    class_name, settings = MODELS[name]
    model_class = getattr(transformers, class_name)
    with tempfile.TemporaryDirectory() as folder:
        model_class(model_class.config_class(**COMMON | settings)).save_pretrained(folder)
        file = Path(folder, "model.safetensors")
        shapes = {weight: list(value.shape) for weight, value in safetensors.numpy.load_file(file).items()}
        safetensors.numpy.save_file(draw_weights(shapes), file, {"format": "pt"})
        config = json.loads(Path(folder, "config.json").read_bytes())
        with torch.inference_mode():
            logits = model_class.from_pretrained(folder)(torch.tensor([IDS])).logits[0]
    log_probabilities = logits.double().log_softmax(-1).round(decimals=3).tolist()
    return {"config": config, "shapes": shapes, "ids": IDS, "log_probabilities": log_probabilities}


def main(names: list[str]) -> None:
    FOLDER.mkdir(exist_ok=True)
    for name in names or MODELS:
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in predictions(name).items()]
        (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
