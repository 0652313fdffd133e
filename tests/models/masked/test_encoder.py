"""The 8-bit graphs against their makers' implementation, and the files that models come in."""

import json
import os

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
import tokenizers

import cloze
from cloze.models.pretrained import hub
from cloze.models.pretrained.masked.encoder import Encoder, Query


def assert_is_the_makers(model):
    ids = model.ids[1:-1]
    predicted = Encoder(model.name).predict(ids, range(len(ids))).log_probabilities
    expected = model.log_probabilities[1:-1]
    np.testing.assert_allclose(predicted, expected, atol=0.2)
    assert np.abs(predicted - expected).mean() < 0.07 < expected.std(axis=0).mean() / 3


def rewrite_weights(model, files):
    (model.folder / "model.safetensors").unlink()
    for name, weights in files.items():
        safetensors.numpy.save_file(weights, model.folder / name)


@pytest.mark.parametrize("name", ["bert", "distilbert", "modernbert", "roberta", "xlm_roberta"])
def test_the_graph_predicts_what_the_makers_code_does(tiny_model, name):
    assert_is_the_makers(tiny_model(name))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_config_from_before_transformers_5(modernbert):
    config = {
        name: value for name, value in modernbert.config.items() if name not in ("rope_parameters", "layer_types")
    }
    config |= {"global_rope_theta": 1000.0, "local_rope_theta": 2.0, "global_attn_every_n_layers": 2}
    (modernbert.folder / "config.json").write_text(json.dumps(config))
    assert_is_the_makers(modernbert)


def test_shards_in_bfloat16(roberta):
    shard_of = {name: f"part-{number % 3}.safetensors" for number, name in enumerate(roberta.weights)}
    shards = {shard: {} for shard in shard_of.values()}
    for name, weight in roberta.weights.items():
        shards[shard_of[name]][name] = weight.astype(ml_dtypes.bfloat16)
    rewrite_weights(roberta, shards)
    (roberta.folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shard_of}))
    assert_is_the_makers(roberta)
    words = roberta.weights["roberta.embeddings.word_embeddings.weight"]
    np.testing.assert_allclose(Encoder(roberta.name).embeddings([7, 5]), words[[7, 5]], atol=0.01)


def test_the_names_of_berts_first_release(tiny_model):
    model = tiny_model("bert")
    weights = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
        for name, weight in model.weights.items()
    }
    rewrite_weights(model, {"model.safetensors": weights})
    assert_is_the_makers(model)


def test_a_tokenizers_truncation_and_padding_are_ignored(roberta):
    file = roberta.folder / "tokenizer.json"
    tokenizer = tokenizers.Tokenizer.from_file(str(file))
    tokenizer.truncation = tokenizers.Truncation(max_length=3)
    tokenizer.padding = tokenizers.Padding(length=3, pad_id=1, pad_token="<pad>")
    tokenizer.save(str(file))
    assert list(tokenizers.Tokenizer.from_file(str(file)).compile().encode("a").ids) == [5, 1, 1]
    model = Encoder(roberta.name)
    assert (model.encode("a"), model.encode("a b c d e")) == ([5], [5, 6, 7, 8, 9])


@pytest.mark.parametrize("name", ["roberta", "modernbert"])
def test_a_prediction_is_the_same_alone_and_in_a_batch(tiny_model, name):
    model = Encoder(tiny_model(name).name)
    generator = np.random.default_rng(0)
    queries = [Query(generator.integers(4, 13, size).tolist(), [0, size - 2]) for size in [9, 200, 9, 30, 9, 30, 3]]
    for query, together in zip(queries, model.predict_many(queries), strict=True):
        assert together.log_probabilities.shape == (2, 13)
        np.testing.assert_array_equal(together.log_probabilities, model.predict(*query[:2]).log_probabilities)


def test_a_kept_text_needs_no_second_pass_and_gives_the_same_prediction(roberta, monkeypatch):
    model = Encoder(roberta.name)
    query = Query([5, 6, 7, 8], [1, 3], [9, 4])
    (fresh,) = model.predict_many([query])
    model.predict_and_keep(query.ids, query.places)
    passes = []
    run = model.run
    monkeypatch.setattr(model, "run", lambda inputs: passes.append(inputs) or run(inputs))
    (kept,) = model.predict_many([query])
    np.testing.assert_array_equal(kept.log_probabilities, fresh.log_probabilities)
    assert not passes
    model.predict_many([query._replace(places=[1])])
    model.predict_many([query._replace(ids=[5, 6, 7, 9])])
    assert len(passes) == 2


def test_an_edited_model_has_a_new_revision_and_is_prepared_again(roberta):
    steps = []
    before = hub.revision(roberta.name)
    for _ in range(2):
        cloze.load(roberta.name, progress=lambda *step: steps.append(step))
    assert steps == [(f"Preparing {roberta.folder.name}, once", done, 2) for done in range(3)]
    (roberta.folder / "config.json").write_text(json.dumps(roberta.config | {"num_hidden_layers": 1}) + "\n")
    cloze.load(roberta.name, progress=lambda *step: steps.append(step))
    assert hub.revision(roberta.name) != before and steps[-1][1:] == (1, 1)


def test_the_default_models_revisions_are_pinned():
    assert hub.revision(cloze.models.solver.DEFAULT_MODEL) == "+".join(hub.PINNED.values())


def test_a_model_without_its_head_is_refused(roberta):
    weights = {name: weight for name, weight in roberta.weights.items() if "lm_head" not in name}
    rewrite_weights(roberta, {"model.safetensors": weights})
    with pytest.raises(cloze.ClozeError, match="no weight lm_head"):
        cloze.load(roberta.name)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "roberta", "tie_word_embeddings": False}, "tie_word_embeddings=False"),
        ({"model_type": "modernbert", "mlp_bias": True}, "mlp_bias=True"),
        ({"model_type": "modernbert", "rope_parameters": {"full_attention": {"rope_type": "yarn"}}}, "yarn"),
        ({"model_type": "t5"}, "is a t5 model"),
    ],
)
def test_a_model_that_would_be_computed_wrongly_is_refused(tmp_path, config, message):
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(cloze.ClozeError, match=message):
        cloze.load(tmp_path)
