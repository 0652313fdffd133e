"""The 8-bit graphs against RoBERTa and ModernBERT in NumPy."""

import json
import os

import numpy as np
import pytest
import scipy.special

import cloze
from cloze.models.pretrained.masked.encoder import Encoder

IDS, PLACES = [5, 4, 7, 8, 9, 12, 4, 6], [1, 6]


def gelu(x):
    return x * scipy.special.ndtr(x)


def standard(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def heads(x):
    return x.reshape(len(x), -1, 16).swapaxes(0, 1)


def attend(q, k, v, allowed=True):
    return np.hstack(scipy.special.softmax(np.where(allowed, q @ k.swapaxes(1, 2) / 4, -np.inf), -1) @ v)


def turn(x, theta):
    turned = (x[..., :8] + 1j * x[..., 8:]) * np.exp(1j * np.outer(range(x.shape[1]), theta ** -(np.arange(8) / 8)))
    return np.concatenate([turned.real, turned.imag], -1)


def roberta_logits(ids, weights):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        return standard(x) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    words, places, kinds = (
        weights[f"roberta.embeddings.{k}_embeddings.weight"] for k in ("word", "position", "token_type")
    )
    x = norm(words[ids] + places[2 : 2 + len(ids)] + kinds, "roberta.embeddings.LayerNorm")
    for at in (f"roberta.encoder.layer.{n}" for n in range(2)):
        attended = attend(*(heads(dense(x, f"{at}.attention.self.{part}")) for part in ("query", "key", "value")))
        x = norm(x + dense(attended, f"{at}.attention.output.dense"), f"{at}.attention.output.LayerNorm")
        x = norm(x + dense(gelu(dense(x, f"{at}.intermediate.dense")), f"{at}.output.dense"), f"{at}.output.LayerNorm")
    return norm(gelu(dense(x, "lm_head.dense")), "lm_head.layer_norm") @ words.T + weights["lm_head.bias"]


def modernbert_logits(ids, weights):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T

    def norm(x, name):
        return standard(x) * weights[f"{name}.weight"]

    words, places = weights["model.embeddings.tok_embeddings.weight"], np.arange(len(ids))
    x = norm(words[ids], "model.embeddings.norm")
    for n, theta, reach in ((0, 1000.0, len(ids)), (1, 2.0, 2)):
        at = f"model.layers.{n}"
        q, k, v = map(heads, np.split(dense(norm(x, f"{at}.attn_norm") if n else x, f"{at}.attn.Wqkv"), 3, -1))
        x = x + dense(
            attend(turn(q, theta), turn(k, theta), v, abs(places - places[:, None]) <= reach), f"{at}.attn.Wo"
        )
        inner, gate = np.split(dense(norm(x, f"{at}.mlp_norm"), f"{at}.mlp.Wi"), 2, -1)
        x = x + dense(gelu(inner) * gate, f"{at}.mlp.Wo")
    return norm(gelu(dense(norm(x, "model.final_norm"), "head.dense")), "head.norm") @ words.T + weights["decoder.bias"]


@pytest.mark.parametrize(("kind", "logits"), [("roberta", roberta_logits), ("modernbert", modernbert_logits)])
def test_the_graph_is_the_model(request, kind, logits):
    model = request.getfixturevalue(kind)
    expected = scipy.special.log_softmax(logits([0, *IDS, 2], model.weights)[1:][PLACES], -1)
    np.testing.assert_allclose(Encoder(model.name).predict(IDS, PLACES)[0], expected, atol=0.15)
    assert expected.std() > 1
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "roberta", "tie_word_embeddings": False}, "tie_word_embeddings=False"),
        ({"model_type": "modernbert", "mlp_bias": True}, "mlp_bias=True"),
        ({"model_type": "t5"}, "is a t5 model"),
    ],
)
def test_a_model_that_would_be_computed_wrongly_is_refused(tmp_path, config, message):
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(cloze.ClozeError, match=message):
        cloze.load(tmp_path)
