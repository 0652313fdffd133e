import numpy as np
import pytest
import scipy.special
import tensorflow as tf

from cloze.layers.softmax import log_probabilities, sampled_log_probabilities
from cloze.models.baselines.reader.scorer import Reader
from cloze.models.baselines.reader.settings import ReaderSettings
from cloze.models.baselines.reader.whole_passages import WholePassages
from cloze.text.questions import Questions
from cloze.text.vocabulary import initial_vectors
from cloze.training.settings import KernelSettings
from cloze.training.weights import learned_weights


def test_the_sampled_softmax_estimates_the_whole_one():
    rng = np.random.default_rng(0)
    predicted, table = rng.normal(0, 0.5, (6, 8)).astype(np.float32), rng.normal(size=(5000, 8)).astype(np.float32)
    words = np.array([0, 1, 7, 300, 2500, 4999], np.int32)
    expected = scipy.special.log_softmax(predicted @ table.T, -1)[np.arange(6), words]
    arguments = list(map(tf.constant, (predicted, table, words)))
    np.testing.assert_allclose(log_probabilities(*arguments), expected, atol=1e-4)
    sampled = [sampled_log_probabilities(*arguments, 1024, offset) for offset in np.linspace(0, 0.99, 50).tolist()]
    np.testing.assert_allclose(np.mean(sampled, axis=0), expected, atol=0.05)


def test_every_passage_is_drawn_equally_often(sample):
    whole, rng = WholePassages(Questions.encode(sample["train"])), np.random.default_rng(0)
    counts = np.bincount(np.concatenate([whole.draw(3, rng) for _ in range(5000)]))
    np.testing.assert_allclose(counts, 15000 / len(whole), rtol=0.15)


@pytest.mark.parametrize("summary", ["state", "attention"])
def test_a_reader_answers_alike_on_the_stock_kernels(sample, summary):
    rng, words = np.random.default_rng(0), Questions.encode(sample["test"]).corpus
    vectors = initial_vectors(words.words, words.counts, None, 20, 0)
    settings = ReaderSettings(summary=summary).replace(baseline_units=6)
    stock, tuned = (
        Reader(settings, KernelSettings(kernels, "float32").choose(), vectors) for kernels in ("stock", "tuned")
    )
    for name, weight in learned_weights(stock.network).items():
        weight.assign(rng.normal(0, 0.5, weight.shape))
        learned_weights(tuned.network)[name].assign(weight)
    expected = np.concatenate(tuned.score(sample["test"]))
    np.testing.assert_allclose(np.concatenate(stock.score(sample["test"])), expected, atol=1e-4)
    assert expected.std() > 0.1
