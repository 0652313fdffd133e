"""The 8-bit graph against RoBERTa in NumPy, and the scoring around it."""

import json
import math
import os

import numpy as np
import pytest
import safetensors.numpy
import scipy.special
import tokenizers

import cloze
from cloze import Blank, Passage, processor
from cloze.models.masked import scorer
from cloze.models.masked.layout import Layout
from cloze.models.masked.options import Option
from cloze.models.masked.runtime import Roberta
from cloze.models.scorer import softmax

WORDS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *"abcdefgh"]
WIDTH = 32


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder with a random two-layer RoBERTa that reads 78 tokens, and its weights."""
    folder, rng = tmp_path_factory.mktemp("roberta"), np.random.default_rng(0)
    square, norm = (WIDTH, WIDTH), (WIDTH,)
    layer = {f"attention.{name}": square for name in ("self.query", "self.key", "self.value", "output.dense")}
    layer |= {"intermediate.dense": (64, WIDTH), "output.dense": (WIDTH, 64)}
    layer |= {"attention.output.LayerNorm": norm, "output.LayerNorm": norm}
    shapes = {f"roberta.encoder.layer.{n}.{name}": shape for n in range(2) for name, shape in layer.items()}
    shapes |= {"roberta.embeddings.LayerNorm": norm, "lm_head.dense": square, "lm_head.layer_norm": norm}
    weights = {f"{name}.weight": rng.normal(shape == norm, 0.15, shape) for name, shape in shapes.items()}
    weights |= {
        f"{name}.bias": rng.normal(0, 0.1, shape[0]) for name, shape in (shapes | {"lm_head": (len(WORDS),)}).items()
    }
    for kind, rows in (("word", len(WORDS)), ("position", 82), ("token_type", 1)):
        weights[f"roberta.embeddings.{kind}_embeddings.weight"] = rng.normal(0, 0.3, (rows, WIDTH))
    safetensors.numpy.save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    config = {"model_type": "roberta", "num_hidden_layers": 2, "num_attention_heads": 2, "layer_norm_eps": 1e-5}
    config |= {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "max_position_embeddings": 82}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(WORDS)}, unk_token="<unk>")
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / "tokenizer.json"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield str(folder), weights


def roberta(ids, weights):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def gelu(x):
        return x * scipy.special.ndtr(x)

    words, places, kinds = (
        weights[f"roberta.embeddings.{k}_embeddings.weight"] for k in ("word", "position", "token_type")
    )
    x = norm(words[ids] + places[2 : 2 + len(ids)] + kinds, "roberta.embeddings.LayerNorm")
    for at in (f"roberta.encoder.layer.{n}" for n in range(2)):
        q, k, v = (
            dense(x, f"{at}.attention.self.{part}").reshape(-1, 2, 16).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attended = np.hstack(scipy.special.softmax(q @ k.swapaxes(1, 2) / 4, -1) @ v)
        x = norm(x + dense(attended, f"{at}.attention.output.dense"), f"{at}.attention.output.LayerNorm")
        x = norm(x + dense(gelu(dense(x, f"{at}.intermediate.dense")), f"{at}.output.dense"), f"{at}.output.LayerNorm")
    final = norm(gelu(dense(x, "lm_head.dense")), "lm_head.layer_norm")
    return scipy.special.log_softmax(final @ words.T + weights["lm_head.bias"], -1)


@pytest.mark.parametrize("unsigned", {True, processor.signed_bytes_can_overflow()})
def test_the_graph_is_roberta(tiny, monkeypatch, unsigned):
    monkeypatch.setattr(processor, "signed_bytes_can_overflow", lambda: unsigned)
    ids = [5, 4, 7, 8, 4, 6]
    expected = roberta([0, *ids, 2], tiny[1])[[2, 5]]
    np.testing.assert_allclose(Roberta(tiny[0]).predict(ids, [1, 4])[0], expected, atol=0.12)
    assert expected.std() > 1
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("options", [("c", "d e", "d f g", "h e"), ("c", "/")])
def test_options_are_scored_whole_by_the_chain_rule(tiny, monkeypatch, options):
    monkeypatch.setattr(scorer, "_HOPELESS", math.inf)
    model, logits = Roberta(tiny[0]), []
    for option in options:
        ids, after = (model.encode(f"{option.strip('/')} b"), [5]) if "/" in options else (model.encode(option), [6, 5])
        steps = (
            model.predict([5, *ids[:n], *[4] * (len(ids) - n), *after], [1 + n])[0][0, ids[n]] for n in range(len(ids))
        )
        logits.append(Option(tuple(ids), None, sum(steps)).logit)
    (found,) = cloze.load(tiny[0]).score([Passage("", ("a", "b a"), (Blank(1, options),))])
    np.testing.assert_allclose(found, softmax(logits), rtol=1e-4)


@pytest.mark.parametrize("close", [0.001, math.inf])
def test_a_word_in_pieces_is_read_again_only_if_it_is_close(tiny, monkeypatch, close):
    model = Roberta(tiny[0])
    monkeypatch.setattr(scorer, "_CLOSE", close)
    monkeypatch.setattr(model, "encode", lambda text: [WORDS.index(letter) for letter in text.replace(" ", "")])
    at_mask = model.predict([5, 4, 6], [1])[0][0]
    chain = model.predict([5, 4, 4, 6], [1])[0][0, 8] + model.predict([5, 8, 4, 6], [2])[0][0, 9]
    word = Option((8, 9), at_mask[[8, 9]].mean(), chain, read=2 * (close > 1))
    (found,) = scorer.MaskedLanguageModel(model).score([Passage("", ("a", "b"), (Blank(1, ("c", "de")),))])
    np.testing.assert_allclose(found, softmax([Option((7,), at_mask[7]).logit, word.logit]), rtol=1e-4)


def test_a_long_passage_is_read_whole_and_alone(tiny):
    rng, model = np.random.default_rng(0), cloze.load(tiny[0])
    segments = tuple(" ".join(rng.choice(list("abcdefgh"), rng.integers(0, 40))) for _ in range(41))
    long = Passage("", segments, tuple(Blank(n, ("a", "b", "c d")) for n in range(40)))
    short = Passage("", ("a", ""), (Blank(1, ("a", "b")),))
    alone = model.score([long])
    assert len(alone) == 40 and len({tuple(options) for options in alone}) == 40
    np.testing.assert_array_equal(model.score([short, long, short])[1:-1], alone)


def test_a_variant_that_would_be_computed_wrongly_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "roberta", "tie_word_embeddings": False}))
    with pytest.raises(cloze.ClozeError, match="tie_word_embeddings=False"):
        cloze.load(tmp_path)


def test_spacing_and_capitals_around_blanks():
    texts = []
    segments = ("", '  , he said.Then, "', '  " and  ', "'s dog left. ", "")
    Layout.of(
        Passage("", segments, (Blank(1, ("so", "/")),) * 4), lambda text: texts.append(text) or [0] * len(text), 4
    )
    assert texts == ["", "So", ', he said. Then, "', "so", '" and', " so", "'s dog left.", " So", ""]
