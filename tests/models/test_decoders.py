import json

import numpy as np
import pytest
import safetensors.numpy

import cloze
from cloze.models.pretrained.decoders.decoder import Decoder, Session
from cloze.models.pretrained.decoders.scorer import DecoderScorer
from cloze.models.pretrained.decoders.tree import PrefixTree
from cloze.models.scorer import softmax
from cloze.passage import Blank, Passage

ROUNDING = 0.2  # what 8 bits may do to a tiny model's log-probability


def assert_predicts_as_its_makers(model):
    """Every word, after every prefix of the stored text."""
    text, (places, words) = model.ids[1:], model.log_probabilities.shape
    requests = [(text[:place], [word]) for place in range(places) for word in range(words)]
    predicted = np.reshape(Decoder(model.name).log_probabilities(requests), (places, words))
    errors = np.abs(predicted - model.log_probabilities)
    assert errors.mean() < 0.06 and errors.max() < 0.5
    assert model.log_probabilities.std() > 1


@pytest.mark.parametrize("name", ["gpt2", "gpt2_untied", "llama", "llama_untied", "llama3", "mistral", "qwen2"])
def test_each_architecture_predicts_as_its_makers_code_does(tiny_model, name):
    assert_predicts_as_its_makers(tiny_model(name))


def test_gpt2s_weights_may_lack_their_prefix(tiny_model):
    model = tiny_model("gpt2")
    weights = {name.removeprefix("transformer."): value for name, value in model.weights.items()}
    safetensors.numpy.save_file(weights, model.folder / "model.safetensors")
    assert_predicts_as_its_makers(model)


def test_a_config_from_before_transformers_5(tiny_model):
    model = tiny_model("llama3")
    scaling = model.config.pop("rope_parameters")
    model.config |= {"rope_theta": scaling.pop("rope_theta"), "rope_scaling": scaling}
    (model.folder / "config.json").write_text(json.dumps(model.config))
    assert_predicts_as_its_makers(model)


def test_shards_and_a_tokenizer_that_truncates_and_pads(tiny_model):
    model = tiny_model("llama_untied")
    (model.folder / "model.safetensors").unlink()
    shard_of = {name: f"model-{number % 2}.safetensors" for number, name in enumerate(model.weights)}
    for shard in set(shard_of.values()):
        weights = {name: value for name, value in model.weights.items() if shard_of[name] == shard}
        safetensors.numpy.save_file(weights, model.folder / shard)
    (model.folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shard_of}))
    tokenizer = json.loads((model.folder / "tokenizer.json").read_bytes())
    tokenizer["truncation"] = {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0}
    tokenizer["padding"] = {"strategy": {"Fixed": 9}, "direction": "Right", "pad_to_multiple_of": None}
    tokenizer["padding"] |= {"pad_id": 1, "pad_type_id": 0, "pad_token": "<pad>"}
    (model.folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert_predicts_as_its_makers(model)
    assert Decoder(model.name).encode("a b c d") == [5, 6, 7, 8]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "roberta"}, "a decoder is needed"),
        ({"hidden_act": "relu"}, "hidden_act=relu"),
        ({"rope_parameters": {"rope_type": "yarn", "rope_theta": 10.0}}, "yarn"),
    ],
)
def test_a_model_that_would_be_computed_wrongly_is_refused(tiny_model, change, message):
    model = tiny_model("llama")
    (model.folder / "config.json").write_text(json.dumps(model.config | change))
    with pytest.raises(cloze.ClozeError, match=message):
        Decoder(model.name)


def test_a_common_beginning_stands_once_and_branches_do_not_see_each_other():
    tree = PrefixTree(0)
    assert [tree.add(text) for text in ([5, 6, 7], [5, 8], [5, 6])] == [[0, 1, 2, 3], [0, 1, 4], [0, 1, 2]]
    assert (tree.ids, tree.positions) == ([0, 5, 6, 7, 8], [0, 1, 2, 3, 2])
    assert [np.flatnonzero(row == 0).tolist() for row in tree.attention_bias()[3:]] == [[0, 1, 2, 3], [0, 1, 4]]


@pytest.mark.parametrize("name", ["gpt2", "llama"])
def test_a_request_gets_the_same_alone_as_among_more_than_fit_in_a_pass(tiny_model, name):
    decoder, rng = Decoder(tiny_model(name).name), np.random.default_rng(0)
    requests = [(rng.integers(5, 8, 3 * size).tolist(), rng.integers(5, 8, size % 5).tolist()) for size in range(40)]
    for request, together in zip(requests, decoder.log_probabilities(requests), strict=True):
        assert len(together) == len(request[1])
        np.testing.assert_allclose(together, decoder.log_probabilities([request])[0], atol=ROUNDING)


@pytest.mark.parametrize("name", ["gpt2", "llama"])
def test_a_session_goes_on_from_what_it_has_computed(tiny_model, name, monkeypatch):
    model = tiny_model(name)
    decoder, text = Decoder(model.name), model.ids[1:]
    run, computed = decoder.run, []
    monkeypatch.setattr(decoder, "run", lambda inputs: computed.append(len(inputs["ids"])) or run(inputs))
    session, expected = Session(decoder), model.log_probabilities[np.arange(len(text)), text]
    for start, end in [(4, 6), (4, 11), (5, 9), (2, 5)]:
        (values,) = session.log_probabilities([(text[:start], text[start:end])])
        np.testing.assert_allclose(values, expected[start:end], atol=ROUNDING)
    assert computed == [6, 5, 9]


def test_a_long_context_loses_its_start_and_a_long_option_is_refused(tiny_model):
    decoder = Decoder(tiny_model("gpt2").name)
    long, cut = decoder.log_probabilities([([6] * 50 + [5] * 100, [7]), ([5] * (decoder.longest - 1), [7])])
    assert long == cut
    with pytest.raises(cloze.ClozeError, match="make 90 tokens"):
        decoder.log_probabilities([([], [5] * 90)])


def test_options_share_the_probabilities_of_their_whole_texts(tiny_model):
    decoder = Decoder(tiny_model("gpt2").name)
    blanks = (Blank(1, ("c", "c d e", "/")), Blank(2, ("g", "a")))
    passages = [Passage("", ("h a b ", " f ", ""), blanks), Passage("", ("", ""), (Blank(1, ("a", "a")),))]
    scores = DecoderScorer(decoder, words_before=2, words_after=5).score(passages)
    questions = [["a b c f _", "a b c d e f _", "a b f _"], ["_ f g", "_ f a"], ["a", "a"]]
    for score, texts in zip(scores, questions, strict=True):
        whole = [decoder.log_probabilities([([], decoder.encode(text))])[0].sum() for text in texts]
        np.testing.assert_allclose(np.log(score), np.log(softmax(whole)), atol=ROUNDING)


def test_only_the_contenders_are_read_to_the_end():
    class Scripted:
        """The option "c" is hopeless from the start. Only the last word shows that "b" beats "a"."""

        start, longest, seen, ids = 0, 99, set(), ()

        def encode(self, text):
            return [ord(word) - ord("a") + 1 for word in text.split()]

        def run(self, inputs):
            self.ids = [*self.ids[: inputs["past"].shape[1]], *inputs["ids"]]
            rows = np.zeros((1, len(inputs["places"]), 9))
            for row, place in zip(rows[0], inputs["places"], strict=True):
                text = np.array(self.ids)[inputs["attention_bias"][0, 0, place] == 0].tolist()
                self.seen.add(tuple(text))
                row[1:4] = np.log([0.6, 0.399, 0.001])
                row[8] = np.log(0.01 if 1 in text else 1)
            return rows, np.zeros((1, len(self.ids), 1))

    decoder, passage = Scripted(), Passage("", ("d ", " e e e e f h"), (Blank(1, ("a", "b", "c")),))
    (probabilities,) = DecoderScorer(decoder, 30, 10).score([passage])
    np.testing.assert_allclose(probabilities, [0.999 * 0.006 / 0.405, 0.999 * 0.399 / 0.405, 0.001], rtol=1e-4)
    assert [max(len(text) for text in decoder.seen if option in text) for option in (1, 2, 3)] == [8, 8, 5]


def test_a_real_model_knows_english(hub):
    blanks = (Blank(1, ("drank", "drove", "drinking")), Blank(2, ("gave up", "put on", "looked at of")))
    passage = Passage("", ("She ", " a cup of tea, ", " her coat and left."), blanks)
    scores = cloze.load("distilbert/distilgpt2").score([passage])
    assert scores[0][0] > 0.7 and scores[1][1] > 0.7
