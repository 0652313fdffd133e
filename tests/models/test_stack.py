import numpy as np
import pytest

from cloze import Blank, Passage
from cloze.data.vectors import Vectors
from cloze.models.gru_predictor import GruPredictor
from cloze.pipeline.questions import Questions
from cloze.pipeline.repetition import repetition
from cloze.pipeline.vocabulary import SPECIAL_WORDS, Vocabulary
from cloze.settings import Arithmetic, Network


@pytest.mark.parametrize("kernels", ["stock", "tuned"])
def test_the_gru_sees_every_word_but_its_target(kernels):
    vectors = Vectors([*SPECIAL_WORDS, *"abcd"], np.float32(np.random.default_rng(0).normal(size=(7, 5))))
    model = GruPredictor(Network(hidden_units=4), Arithmetic(kernels, "float32"), vectors)
    words = np.int32(np.vstack([np.full(4, 3), 3 + np.eye(4)]))  # each later row changes one word
    first, *changed = model.predicted(words, np.int32(np.tile(np.arange(4), (5, 1))), False).numpy()
    np.testing.assert_array_equal((np.abs(changed - first) > 1e-6).any(axis=-1), ~np.eye(4, dtype=bool))


def test_repetition_counts_within_the_passage_alone():
    blank = Blank(1, ("cat", "the kitten", "dog"))
    questions = Questions.encode([Passage("", ("dog", ""), (blank,)), Passage("", ("cat cat", "cat"), (blank,))])
    rows = Vocabulary([*SPECIAL_WORDS, "the", "cat", "kitten", "dog"]).rows(questions.corpus.words)
    vectors = np.float32([[0, 0, 0]] * 3 + [[0, 0, 1], [1, 0, 0], [1, 0.1, 0], [0, 1, 0]])
    cat, kitten, dog = repetition(questions, rows, vectors)[1]
    np.testing.assert_allclose(np.expm1([cat[:2], dog[:2]]), [[2, 1], [0, 0]], rtol=1e-5)
    assert kitten[4] > max(cat[4], dog[4])
