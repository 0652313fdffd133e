"""MPNet against NumPy, and the tuned kernels against the stock layers."""

import dataclasses
import json
import os
import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf

from cloze import processor
from cloze.layers.kernels.encoders import TunedContextEncoder
from cloze.layers.kernels.stock import Kernels
from cloze.layers.kernels.tuned import TunedKernels
from cloze.models.mpnet import network
from cloze.models.mpnet.settings import Network
from cloze.training.step import cross_entropy
from cloze.training.weights import learned_weights

SMALL = Network(hidden_units=6, filters=5, tuned_words=7, dropout=0)
STOCK, TUNED = Kernels(), TunedKernels("float32")
VECTORS = np.random.default_rng(0).normal(size=(30, 8)).astype(np.float32)


def build(kernels, settings=SMALL):
    """The same random weights, biases and moving averages under every kernels."""
    model, rng = network.build(settings, VECTORS, kernels), np.random.default_rng(1)
    for _, weight in sorted(learned_weights(model).items()):
        values = rng.normal(0, 0.3, weight.shape)
        weight.assign(1 + np.abs(values) if weight.name in ("gamma", "moving_variance") else values)
    return model


@pytest.fixture(scope="module")
def inputs():
    rng = np.random.default_rng(2)
    lengths = np.array([[[1, 3, 2], [1, 1, 0]], [[2, 1, 0], [1, 1, 1]], [[1, 1, 1], [3, 3, 1]]])
    return {
        "words": (rng.integers(1, 30, (3, 12)) * (np.arange(12) < [[12], [7], [2]])).astype(np.int32),
        "positions": np.array([[0, 11], [3, 6], [1, 0]], np.int32),
        "options": (rng.integers(1, 30, (3, 2, 3, 3)) * (np.arange(3) < lengths[..., None])).astype(np.int32),
        "counts": rng.integers(0, 9, (3, 2, 3, 15)).astype(np.float32),
    }


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gru(vectors, kernel, recurrent, bias):
    states = [np.zeros(len(recurrent))]
    for vector in vectors:
        x, h = np.split(vector @ kernel + bias[0], 3), np.split(states[-1] @ recurrent + bias[1], 3)
        z, r = sigmoid(x[0] + h[0]), sigmoid(x[1] + h[1])
        states.append(z * states[-1] + (1 - z) * np.tanh(x[2] + r * h[2]))
    return np.array(states[1:])


def paper(model, words, position, options, counts):
    """Section 2.1 for one question, with no padding anywhere."""
    weights = {layer.name: layer.get_weights() for layer in model.layers}
    table = np.concatenate([weights["embedding"][0], VECTORS[10:]])
    e = table[words]
    h = np.hstack([gru(e, *weights["context"][:3]), gru(e[::-1], *weights["context"][3:])[::-1]])  # Eq 1
    features, layer = h, model.get_layer("dilated_convolution")
    for rate, convolution, norm in zip((1, 3, 1, 3), layer.convolutions, layer.norms, strict=True):
        padded, (gamma, beta, mean, variance) = np.pad(features, ((rate, rate), (0, 0))), norm.get_weights()
        features = sum(padded[tap * rate :][: len(h)] @ convolution.get_weights()[0][tap] for tap in range(3))
        features = np.maximum(0, gamma * (features - mean) / np.sqrt(variance + norm.epsilon) + beta)
    context = np.concatenate([h[position], features.max(axis=0)])
    (w_ar, b_ar), (w_1, b, w_2, w_o, b_o) = weights["attentive_reader"], weights["pointer"]
    logits = []
    for option, ngrams in zip(options, counts, strict=False):
        u = gru(table[option], *weights["candidates"])[-1]
        alpha = np.exp(u @ w_ar @ h.T + b_ar @ h.T)  # Eq 2
        candidate = np.concatenate([u, alpha / alpha.sum() @ h, np.log(1 + ngrams)])
        gated = candidate * sigmoid(context @ w_1 + candidate @ w_2 + b)  # Eq 3
        logits.append(gated @ w_o.T @ context + b_o @ gated)  # Eq 4
    return np.array(logits)


@pytest.mark.parametrize("kernels", [STOCK, TUNED], ids=["stock", "tuned"])
def test_a_padded_batch_gives_the_papers_equations(inputs, kernels):
    model = build(kernels)
    logits = model(inputs).numpy()
    for row, blank in np.ndindex(3, 2):
        options = [np.trim_zeros(option) for option in inputs["options"][row, blank] if option.any()]
        words, counts = np.trim_zeros(inputs["words"][row]), inputs["counts"][row, blank]
        expected = paper(model, words, inputs["positions"][row, blank], options, counts)
        np.testing.assert_allclose(logits[row, blank, : len(options)], expected, rtol=1e-4, atol=1e-4)
        assert (logits[row, blank, len(options) :] < -1e8).all()


def training_step(model, inputs):
    """The logits, each weight's gradient, and the moving averages afterwards."""
    weights = learned_weights(model)
    trained = {name: weight.value for name, weight in weights.items() if weight.trainable}
    with tf.GradientTape() as tape:
        logits = model(inputs, training=True)
        loss = cross_entropy(logits, np.array([[2, 0], [1, -1], [0, 1]])).mean
    gradients = {name: tf.convert_to_tensor(value).numpy() for name, value in tape.gradient(loss, trained).items()}
    return {name: weight.numpy() for name, weight in weights.items()} | gradients | {"logits": logits.numpy()[..., :2]}


@pytest.fixture(scope="module")
def stock_step(inputs):
    return training_step(build(STOCK), inputs)


def test_every_weight_gets_a_gradient(stock_step):
    assert all(np.abs(value).max() > 1e-6 for value in stock_step.values())


@pytest.mark.parametrize("kernels", [STOCK, TUNED], ids=["stock", "tuned"])
def test_neither_kernels_nor_padding_change_a_training_step(inputs, stock_step, kernels):
    padded = inputs | {"words": np.pad(inputs["words"], ((0, 0), (0, 5)))}
    for name, value in training_step(build(kernels), padded).items():
        np.testing.assert_allclose(value, stock_step[name], rtol=2e-3, atol=2e-4, err_msg=name)


@pytest.mark.skipif(not processor.has_bfloat16(), reason="needs a CPU with AVX-512 BF16")
def test_bfloat16_points_the_same_way(inputs, stock_step):
    for name, value in training_step(build(TunedKernels("bfloat16")), inputs).items():
        cosine = (value * stock_step[name]).sum() / np.linalg.norm(value) / np.linalg.norm(stock_step[name])
        assert cosine > 0.95, name


def test_tuned_dropout_drops_and_rescales_values_and_gradients():
    layer, vectors = TunedContextEncoder(16, 0.5), tf.constant(VECTORS)
    index, mask = np.random.default_rng(0).integers(30, size=(20, 30), dtype=np.int32), np.ones((20, 30), bool)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(vectors)
        dropped = layer(vectors, mask, index, training=True)
        layer.rate = 0
        results = [dropped, layer(vectors, mask, index, training=True) * 2 * (dropped.numpy() != 0)]
    assert (dropped.numpy() == 0).mean() == pytest.approx(0.5, abs=0.02)
    np.testing.assert_allclose(*results, atol=1e-6)
    np.testing.assert_allclose(*(tape.gradient(result, vectors) for result in results), atol=1e-3)


@pytest.mark.parametrize("kept", [(), ("ngram_statistics",), ("attentive_reader", "selective_copying")])
def test_counts_matter_only_with_their_perspective(inputs, kept):
    model = build(STOCK, dataclasses.replace(SMALL, perspectives=kept))
    unchanged = np.allclose(model(inputs), model(inputs | {"counts": inputs["counts"][..., ::-1]}))
    assert unchanged == ("ngram_statistics" not in kept)


def test_layer_configs_round_trip():
    for layer in build(TUNED).layers:
        config = json.loads(json.dumps(layer.get_config()))
        assert json.loads(json.dumps(type(layer).from_config(config).get_config())) == config


@pytest.mark.parametrize("kernels", [STOCK, TUNED], ids=["stock", "tuned"])
def test_the_network_saves_to_a_keras_file(inputs, kernels, tmp_path):
    model = build(kernels)
    model.save(tmp_path / "mpnet.keras")
    np.testing.assert_allclose(keras.saving.load_model(tmp_path / "mpnet.keras")(inputs), model(inputs), atol=1e-6)


def test_the_grus_meet_cudnns_conditions():
    from keras.src.backend.tensorflow.rnn import _do_gru_arguments_support_cudnn as supported

    model = build(STOCK)
    context = model.get_layer("context").bigru
    for layer in (context.forward_layer, context.backward_layer, model.get_layer("candidates").gru):
        assert supported(layer.activation, layer.recurrent_activation, layer.unroll, layer.use_bias, layer.reset_after)
        assert layer.recurrent_dropout == 0


ON_JAX = """
import sys
sys.modules["tensorflow"] = None
import keras
import numpy as np
from cloze.models.mpnet import network
from cloze.training.weights import learned_weights
from cloze.layers.kernels.stock import Kernels
from cloze.models.mpnet.settings import Network
stored = dict(np.load(sys.argv[1]))
settings = Network(hidden_units=6, filters=5, tuned_words=7)
model = network.build(settings, stored["table"], Kernels())
for name, weight in learned_weights(model).items():
    weight.assign(stored[name])
np.save(sys.argv[2], model({name: stored[name] for name in model.input}))
"""


def test_the_stock_path_runs_on_jax_without_tensorflow(inputs, tmp_path):
    pytest.importorskip("jax")
    model = build(STOCK)
    weights = {name: weight.numpy() for name, weight in learned_weights(model).items()}
    np.savez(tmp_path / "in.npz", table=VECTORS, **inputs, **weights)
    line = [sys.executable, "-c", ON_JAX, tmp_path / "in.npz", tmp_path / "out.npy"]
    subprocess.run(line, env=os.environ | {"KERAS_BACKEND": "jax"}, check=True)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), model(inputs), rtol=1e-4, atol=1e-4)


def test_initial_scale_shrinks_only_the_output_and_the_last_batch_norm():
    def first_weights(scale):
        keras.utils.set_random_seed(0)
        model = network.build(dataclasses.replace(SMALL, initial_scale=scale), VECTORS, STOCK)
        scaled = model.get_layer("pointer").query.kernel, model.get_layer("dilated_convolution").norms[-1].gamma
        return [weight.numpy() / (scale if any(weight is other for other in scaled) else 1) for weight in model.weights]

    for usual, small in zip(first_weights(1), first_weights(0.05), strict=True):
        np.testing.assert_allclose(small, usual, atol=1e-6)
