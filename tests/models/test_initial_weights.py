import keras
import numpy as np
import pytest

from cloze.layers.kernels.stock import Kernels
from cloze.layers.kernels.tuned import TunedKernels
from cloze.models.mpnet import network
from cloze.models.mpnet.settings import Network

VECTORS = np.random.default_rng(0).normal(0, 0.4, (60, 100)).astype(np.float32)


def new_network(kernels, **settings):
    keras.utils.set_random_seed(0)
    settings = {"perspectives": ("selective_copying", "attentive_reader"), "hidden_units": 64} | settings
    return network.build(Network(**settings), VECTORS, kernels)


def encode(model, words, options):
    """h and u of one window."""
    inputs = {
        "words": np.array([words], np.int32),
        "positions": np.zeros((1, 1), np.int32),
        "options": np.array(options, np.int32).reshape(1, 1, -1, 1),
        "counts": np.zeros((1, 1, len(options), 15), np.float32),
    }
    return keras.Model(model.input, [model.get_layer(name).output for name in ("context", "candidates")])(inputs)


def sigmoid(value):
    return 1 / (1 + np.exp(-value))


@pytest.mark.parametrize("candidate_units", [0, 128, 150])
def test_a_lone_word_is_encoded_alike_as_text_and_as_an_option(candidate_units):
    model = new_network(Kernels(), initial_weights="matched", candidate_units=candidate_units)
    states, candidates = encode(model, [7], [7])
    bigru = model.get_layer("context").bigru
    grus = [bigru.forward_layer, bigru.backward_layer]
    update, _, proposed = np.hstack([(VECTORS[7] @ gru.cell.kernel.numpy()).reshape(3, -1) for gru in grus])
    np.testing.assert_allclose(states[0, 0], (1 - sigmoid(update + 1)) * np.tanh(proposed), atol=1e-5)

    width = candidate_units or 64
    update = VECTORS[7] @ model.get_layer("candidates").gru.cell.kernel.numpy()[:, :width]
    expected = (1 - sigmoid(update - 2)) * np.tanh(np.resize(proposed, width))
    np.testing.assert_allclose(candidates[0, 0, 0], expected, atol=1e-5)


@pytest.mark.parametrize(("initial_weights", "least", "most"), [("matched", 0.9, 1), ("keras", 0, 0.3)])
def test_only_matched_options_attend_to_their_own_words_before_training(initial_weights, least, most):
    model = new_network(TunedKernels("float32"), initial_weights=initial_weights, candidate_units=128)
    words = list(range(10, 50))
    states, candidates = encode(model, words, words)
    attention = model.get_layer("attentive_reader").attention(states, np.ones((1, len(words)), bool), candidates)
    share_on_own_word = np.mean(np.argmax(attention[0], axis=1) == np.arange(len(words)))
    assert least <= share_on_own_word <= most


def test_the_grus_are_matched_without_an_attentive_reader_too():
    model = new_network(Kernels(), initial_weights="matched", perspectives=("selective_copying",))
    states, candidates = encode(model, [7], [7])
    np.testing.assert_array_equal(np.sign(states[0, 0, :64]), np.sign(candidates[0, 0, 0]))
