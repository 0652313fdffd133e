import json

import numpy as np
import pytest
import safetensors.numpy
import tokenizers

from cloze.models import saved
from cloze.models.scorer import softmax
from cloze.passage import Blank, Passage

WORDS = ["<start>", "_", *"abcdefg"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder with a random one-block GPT-2, and its weights."""
    folder, rng = tmp_path_factory.mktemp("gpt2"), np.random.default_rng(0)
    shapes = {"attn.c_attn": (8, 24), "attn.c_proj": (8, 8), "mlp.c_fc": (8, 32), "mlp.c_proj": (32, 8)}
    shapes = {f"h.0.{name}": shape for name, shape in (shapes | {"ln_1": (8,), "ln_2": (8,)}).items()} | {"ln_f": (8,)}
    shapes = {
        f"{name}.{part}": s for name, shape in shapes.items() for part, s in (("weight", shape), ("bias", shape[-1:]))
    }
    shapes |= {"wte.weight": (len(WORDS), 8), "wpe.weight": (64, 8)}
    weights = {name: rng.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    config = {"model_type": "gpt2", "n_layer": 1, "n_head": 2, "n_positions": 64, "layer_norm_epsilon": 1e-5}
    (folder / "config.json").write_text(json.dumps(config | {"bos_token_id": 0}))
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(WORDS)}, unk_token="_")
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder, weights


def log_probability(text, weights):
    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def dense(x, name):
        return x @ weights[f"h.0.{name}.weight"] + weights[f"h.0.{name}.bias"]

    ids = [0, *map(WORDS.index, text.split())]
    x = weights["wte.weight"][ids] + weights["wpe.weight"][: len(ids)]
    q, k, v = dense(norm(x, "h.0.ln_1"), "attn.c_attn").reshape(-1, 3, 2, 4).transpose(1, 2, 0, 3)
    attention = np.exp(q @ k.swapaxes(1, 2) / 2) * np.tri(len(ids))
    x = x + dense(np.hstack(attention / attention.sum(-1, keepdims=True) @ v), "attn.c_proj")
    wide = dense(norm(x, "h.0.ln_2"), "mlp.c_fc")
    x = x + dense(wide * (1 + np.tanh(np.sqrt(2 / np.pi) * (wide + 0.044715 * wide**3))) / 2, "mlp.c_proj")
    logits = norm(x, "ln_f") @ weights["wte.weight"].T
    return sum(np.log(softmax(logits[at])[word]) for at, word in enumerate(ids[1:]))


def test_shared_prefixes_give_each_whole_texts_probability(tiny):
    folder, weights = tiny
    blanks = (Blank(1, ("c", "c d e", "/")), Blank(2, ("g", "a")))
    scores = saved.load(folder).score(
        [Passage("", ("a b ", " f ", ""), blanks), Passage("", ("", ""), (Blank(1, ("a", "a")),))]
    )
    texts = [["a b c f _", "a b c d e f _", "a b f _"], ["a b _ f g", "a b _ f a"], ["a", "a"]]
    for found, options in zip(scores, texts, strict=True):
        np.testing.assert_allclose(found, softmax([log_probability(text, weights) for text in options]), rtol=1e-3)


def test_the_real_model_knows_english(hub):
    blanks = (Blank(1, ("drank", "drove", "drinking")), Blank(2, ("gave up", "put on", "looked at of")))
    scores = saved.load("openai-community/gpt2").score(
        [Passage("", ("She ", " a cup of tea, ", " her coat and left."), blanks)]
    )
    assert scores[0][0] > 0.9 and scores[1][1] > 0.9
