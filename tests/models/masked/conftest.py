"""Tiny random models. Their tokens are <s>, <pad>, </s>, <unk> and the mask, and then a (5) to h (12)."""

import json
import types

import numpy as np
import pytest
import safetensors.numpy
import tokenizers

WIDTH, WORDS = 32, 13
SQUARE, NORM = (WIDTH, WIDTH), (WIDTH,)
CONFIG = {"num_hidden_layers": 2, "num_attention_heads": 2, "hidden_size": WIDTH, "max_position_embeddings": 82}
CONFIG |= {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}


@pytest.fixture(scope="session")
def publish(tmp_path_factory):
    def write(config, weights, mask):
        folder = tmp_path_factory.mktemp(config["model_type"])
        single = {name: value.astype(np.float32) for name, value in weights.items()}
        safetensors.numpy.save_file(single, folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps(CONFIG | config))
        ids = {word: n for n, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", mask, *"abcdefgh"])}
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(ids, unk_token="<unk>"))
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        tokenizer.save(str(folder / "tokenizer.json"))
        return types.SimpleNamespace(name=str(folder), weights=weights)

    return write


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "masked"))


@pytest.fixture(scope="session")
def roberta(publish):
    """It reads 78 tokens."""
    rng = np.random.default_rng(0)
    layer = {f"attention.{name}": SQUARE for name in ("self.query", "self.key", "self.value", "output.dense")}
    layer |= {"intermediate.dense": (64, WIDTH), "output.dense": (WIDTH, 64)}
    layer |= {"attention.output.LayerNorm": NORM, "output.LayerNorm": NORM}
    shapes = {f"roberta.encoder.layer.{n}.{name}": shape for n in range(2) for name, shape in layer.items()}
    shapes |= {"roberta.embeddings.LayerNorm": NORM, "lm_head.dense": SQUARE, "lm_head.layer_norm": NORM}
    weights = {f"{name}.weight": rng.normal(shape == NORM, 0.15, shape) for name, shape in shapes.items()}
    weights |= {
        f"{name}.bias": rng.normal(0, 0.1, shape[0]) for name, shape in (shapes | {"lm_head": (WORDS,)}).items()
    }
    for kind, rows in (("word", WORDS), ("position", 82), ("token_type", 1)):
        weights[f"roberta.embeddings.{kind}_embeddings.weight"] = rng.normal(0, 0.3, (rows, WIDTH))
    return publish({"model_type": "roberta", "layer_norm_eps": 1e-5}, weights, "<mask>")


@pytest.fixture(scope="session")
def modernbert(publish):
    """Its first layer attends everywhere, and its second to two tokens on each side."""
    rng = np.random.default_rng(1)
    layer = {"attn.Wqkv": (3 * WIDTH, WIDTH), "attn.Wo": SQUARE, "mlp.Wi": (128, WIDTH), "mlp.Wo": (WIDTH, 64)}
    layer |= {"attn_norm": NORM, "mlp_norm": NORM}
    shapes = {f"model.layers.{n}.{name}": shape for n in range(2) for name, shape in layer.items()}
    shapes |= {"model.embeddings.norm": NORM, "model.final_norm": NORM, "head.dense": SQUARE, "head.norm": NORM}
    weights = {f"{name}.weight": rng.normal(shape == NORM, 0.2, shape) for name, shape in shapes.items()}
    weights["model.embeddings.tok_embeddings.weight"] = rng.normal(0, 0.3, (WORDS, WIDTH))
    weights["decoder.bias"] = rng.normal(0, 0.5, WORDS)
    config = {"model_type": "modernbert", "norm_eps": 1e-5, "global_attn_every_n_layers": 2, "local_attention": 4}
    return publish(config | {"global_rope_theta": 1000.0, "local_rope_theta": 2.0}, weights, "[MASK]")
