"""Exported graphs against the Keras networks that they come from."""

import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

import cloze
from cloze import storage
from cloze.layers.kernels.stock import Kernels
from cloze.models.gru_predictor.network import GruPredictor
from cloze.models.gru_predictor.scorer import SCORING
from cloze.models.gru_predictor.settings import GruSettings
from cloze.models.inference.export import export
from cloze.models.inference.exported import GRAPH
from cloze.models.interface import DESCRIPTION
from cloze.models.mpnet import scorer as mpnet_scorer
from cloze.models.mpnet import traced as mpnet
from cloze.models.mpnet.settings import MPNetSettings
from cloze.models.mvr.network import MVR
from cloze.models.mvr.scorer import scoring
from cloze.models.mvr.settings import MVRSettings
from cloze.models.stack import network as stack
from cloze.models.stack.settings import StackSettings
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import SPECIAL_WORDS
from cloze.training.weights import WEIGHTS, learned_weights, save_weights

WORDS = [*SPECIAL_WORDS, "the", "a", "to", "and", "was", "she", "he", "in", "of", ".", ","]
VECTORS = Vectors(WORDS, np.float32(np.random.default_rng(0).normal(size=(len(WORDS), 5))))
EXAM = "She was __1__ the house, and he __2__ to a shop.\n1. A. in B. in and of C. of\n2. A. was B. the\n"
PERSPECTIVES = ("selective_copying", "dilated_convolution", "attentive_reader")
SETTINGS = {
    "mpnet": MPNetSettings().replace(
        hidden_units=4, filters=3, window=12, tuned_words=3, perspectives=PERSPECTIVES, precision="float32"
    ),
    "mvr": MVRSettings(directions=3).replace(window=9),
    "gru_predictor": GruSettings(hidden_units=4).replace(tuned_words=3, precision="float32"),
}
TRACE = {
    "mpnet": lambda settings: mpnet.trace(settings.network, VECTORS, Kernels()),
    "mvr": lambda settings: MVR(settings, VECTORS).trace(scoring(settings)),
    "gru_predictor": lambda settings: GruPredictor(settings, Kernels(), VECTORS).trace(SCORING),
}


def save(traced, folder):
    rng = np.random.default_rng(1)
    for weight in learned_weights(traced.network).values():
        values = rng.normal(0, 0.5, weight.shape)
        weight.assign(np.abs(values) + 0.5 if weight.name == "moving_variance" else values)
    save_weights(traced.network, VECTORS, folder)
    export(traced, folder)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in SETTINGS}
    for kind, folder in folders.items():
        save(TRACE[kind](SETTINGS[kind]), folder)
        storage.write_record(folder / DESCRIPTION, {"kind": kind, "settings": SETTINGS[kind].values()})
    return folders


def scores(folder, passages):
    return np.concatenate(cloze.load(folder).score(passages))


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_model_scores_the_same_with_and_without_its_graph(folders, sample, tmp_path, kind):
    passages = [*cloze.parse(EXAM), *sample["train"]]
    storage.share(folders[kind], tmp_path / "model")
    (tmp_path / "model" / GRAPH).unlink()
    exported = scores(folders[kind], passages)
    np.testing.assert_allclose(exported, scores(tmp_path / "model", passages), atol=1e-4)
    assert np.ptp(exported[:3]) > 0.01


def test_answering_needs_no_tensorflow(folders):
    program = f"""
import json, sys, cloze
scores = [cloze.load(folder).score(cloze.parse({EXAM!r}))[0].tolist() for folder in sys.argv[1:]]
print(json.dumps([scores, "tensorflow" in sys.modules]))"""
    output = subprocess.check_output([sys.executable, "-c", program, *folders.values()])
    probabilities, imported_tensorflow = json.loads(output)
    assert np.shape(probabilities) == (3, 3) and not imported_tensorflow


def test_a_large_call_goes_to_the_tuned_kernels(folders, monkeypatch):
    monkeypatch.setattr(mpnet_scorer, "_MOST_EXPORTED_QUESTIONS", 2)
    inference = cloze.load(folders["mpnet"]).scorer._inference
    inference.predictor(2)
    assert "_traced" not in vars(inference)
    inference.predictor(3)
    assert type(vars(inference)["_traced"].network.get_layer("context")).__name__ == "TunedContextEncoder"


def test_weights_that_do_not_fit_the_graph_are_named(folders, tmp_path):
    storage.share(folders["mvr"], tmp_path / "model")
    weights = storage.read_arrays(tmp_path / "model" / WEIGHTS)
    storage.write_arrays(tmp_path / "model" / WEIGHTS, weights | {"regression.0": np.zeros((2, 2), np.float32)})
    with pytest.raises(cloze.ClozeError, match=r"its regression.0 has the shape \(2, 2\)"):
        cloze.load(tmp_path / "model")


def test_a_graph_that_cannot_run_is_not_kept(tmp_path, capsys):
    traced = stack.trace(StackSettings(hidden_units=4), {"figures": 9, "states": 2}, VECTORS)
    save(traced, tmp_path)
    (tmp_path / GRAPH).unlink()
    traced.function = lambda inputs: [tf.math.lgamma(inputs["figures"] + 1)]
    export(traced, tmp_path)
    assert "could not be exported" in capsys.readouterr().err
    assert not list(tmp_path.glob("*onnx*"))
