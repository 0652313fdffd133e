"""MVR's parts against NumPy, and Theorem 1 on a system whose state is known."""

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
import tensorflow as tf

from cloze import Blank, Passage
from cloze.models.mvr.adagrad import RowAdagrad
from cloze.models.mvr.cca import Moments, canonical
from cloze.models.mvr.dictionary import Learner
from cloze.models.mvr.layers import Smooths
from cloze.models.mvr.network import MVR
from cloze.models.mvr.scorer import WEIGHTS, scoring
from cloze.models.mvr.settings import MVRSettings
from cloze.models.word_prediction.scorer import WordScorer
from cloze.models.word_prediction.settings import Prediction
from cloze.models.word_prediction.windows import WindowSampler
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import SPECIAL_WORDS, Vocabulary, commonest

K, WIDTH = 3, 10


def covariance_of(rows):
    moments = Moments()
    for block in np.array_split(rows, 7):
        moments.add(len(block), block.sum(axis=0), block.T @ block)
    return moments.covariance


@pytest.fixture(scope="module")
def system():
    """The views before and after each step of a linear dynamical system, and what it emits there."""
    rng, steps = np.random.default_rng(0), 200_000
    state = np.stack([scipy.signal.lfilter([1], [1, -decay], rng.normal(size=steps)) for decay in (0.9, 0.7, -0.8)], 1)
    seen = state @ rng.normal(size=(K, WIDTH)) + rng.normal(size=(steps, WIDTH)) @ rng.normal(size=(WIDTH, WIDTH))
    return seen[:-2], seen[2:], state[1:-1] @ rng.normal(size=K) + rng.normal(size=steps - 2)


def test_cca_is_the_textbooks(system):
    covariance = covariance_of(np.hstack(system[:2]))
    np.testing.assert_allclose(covariance, np.cov(np.hstack(system[:2]).T, bias=True), atol=1e-8)
    first, cross, second = covariance[:WIDTH, :WIDTH], covariance[:WIDTH, WIDTH:], covariance[WIDTH:, WIDTH:]
    squares = scipy.linalg.eigvalsh(cross @ np.linalg.solve(second, cross.T), first)
    left, right, correlations = canonical(covariance, WIDTH, 0)
    np.testing.assert_allclose(correlations**2, squares[::-1], atol=1e-8)
    np.testing.assert_allclose(left.T @ cross @ right, np.diag(correlations), atol=1e-8)


def test_theorem_1(system):
    past, future, emitted = system
    left, right, correlations = canonical(covariance_of(np.hstack([past, future])), WIDTH, 0)
    assert correlations[K - 1] > 0.2 and correlations[K] < 0.02

    def error(*views):
        return np.linalg.lstsq(np.hstack(views), emitted)[1][0]

    assert error(past @ left[:, :K]) == pytest.approx(error(past), rel=1e-3)
    assert error(past @ left[:, :K], future @ right[:, :K]) == pytest.approx(error(past, future), rel=1e-3)
    assert error(past @ left[:, : K - 1]) > 1.01 * error(past) > 1.1 * error(past, future)


def test_the_smooths_follow_their_recurrence():
    rng, rates = np.random.default_rng(0), (1, 0.3)
    layer, dictionary, words = Smooths(9, 4, rates), rng.normal(size=(9, 4)), rng.integers(9, size=12)
    layer.vectors.assign(dictionary)

    def smooth(before, rate):
        state = np.zeros(4)
        for word in before:
            state = (1 - rate) * state + rate * dictionary[word]
        return state / np.sqrt(rate / (2 - rate))

    for at, found in zip((0, 5, 11), layer(words[None], np.array([[0, 5, 11]]))[0], strict=True):
        expected = [smooth(side, rate) for side in (words[:at], words[:at:-1]) for rate in rates]
        np.testing.assert_allclose(found, np.concatenate(expected), atol=1e-5)


def test_rounds_of_cca_find_the_hidden_classes_of_words(corpus_of):
    rng = np.random.default_rng(0)
    corpus = corpus_of(" ".join(f"{'abc'[step % 3]}{rng.choice(list('vwxyz'))}" for step in range(6000)))
    vocabulary = commonest([corpus], 100)
    text, smooths = (
        WindowSampler([corpus], vocabulary, Prediction(window=16)),
        Smooths(len(vocabulary.words), 2, (1, 0.5)),
    )
    learner, found = Learner(smooths, text.frequencies, 2), []
    learner.assign(rng.normal(size=smooths.vectors.shape))
    for _ in range(3):
        batches = [tf.nest.map_structure(tf.constant, text.draw(512, rng))]
        found.append(learner.relate_views(batches))
        learner.relate_words(batches, found[-1])
    assert found[-1].correlations.mean() > max(0.8, found[0].correlations.mean())
    ax, ay, bx = smooths.vectors.numpy()[vocabulary.rows(["ax", "ay", "bx"])]
    assert np.linalg.norm(ax - ay) < 0.2 * np.linalg.norm(ax - bx)


def test_rare_words_are_targets_more_often_and_windows_stop_with_their_document(corpus_of):
    corpus = corpus_of(*["the the the the the the the the the cat " * 20] * 9, "dog " * 200)
    vocabulary = commonest([corpus], 10)
    batch = WindowSampler([corpus], vocabulary, Prediction(window=20)).draw(500, np.random.default_rng(0))
    cat, dog = vocabulary.rows(["cat", "dog"])
    assert (batch["targets"] == cat).mean() > 2 * (batch["words"] == cat).mean()
    assert not ((batch["words"] == cat).any(axis=1) & (batch["words"] == dog).any(axis=1)).any()


@pytest.mark.parametrize("sides", ["left", "both"])
def test_an_options_logit_sums_its_own_and_its_neighbours(sides):
    rng, words = np.random.default_rng(0), [*SPECIAL_WORDS, *"abcd"]
    dictionary = np.pad(np.float32(rng.normal(size=(5, 4))), ((2, 0), (0, 0)))
    settings = MVRSettings(directions=3, sides=sides).replace(window=9)
    model = MVR(settings, Vectors(words, dictionary))
    scorer = WordScorer(model.trace(scoring(settings)), Vocabulary(words), scoring(settings))
    for weight in (model.state.directions, model.state.centre, model.regression.embeddings):
        weight.assign(rng.normal(size=weight.shape))
    passage = Passage("", ("a", "d"), (Blank(1, ("b c", "/")),))
    for text, option, found in zip(
        ([3, 4, 5, 6], [3, 6]), ([1, 2], []), scorer.evidence([passage]).of_options, strict=True
    ):
        states = model.predicted(np.array([text]), np.arange(len(text))[None], False)[0].numpy()
        logits = (states * model.regression.embeddings.numpy()[text]).sum(axis=1)
        around = logits[[0, -1]] @ np.sqrt([3 / 1000, 6 / 1000])
        sums = [logits[option].sum(), logits[[0, -1]].sum(), 0, around]
        np.testing.assert_allclose(found, [np.dot(sums, WEIGHTS), *sums], atol=1e-4)


def test_row_adagrad_touches_only_the_rows_with_a_gradient():
    table = tf.keras.Variable(np.zeros((3, 2), np.float32))
    gradient = tf.IndexedSlices(tf.constant([[1.0, 3], [2, 1]]), tf.constant([2, 2]), tf.constant([3, 2]))
    optimizer = RowAdagrad(0.5)
    for _ in range(2):
        optimizer.apply_gradients([(gradient, table)])
    moved = -0.5 * np.array([3, 4]) * (12.5**-0.5 + 25**-0.5)
    np.testing.assert_allclose(table.numpy(), [[0, 0], [0, 0], moved], rtol=1e-5)
