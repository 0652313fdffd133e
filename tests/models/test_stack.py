import numpy as np
import pytest

from cloze import Blank, Passage
from cloze.models.gru_predictor.network import GruPredictor
from cloze.models.gru_predictor.settings import GruSettings
from cloze.models.stack.repetition import likeness, repetition
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import SPECIAL_WORDS, Vocabulary
from cloze.training.settings import KernelSettings


@pytest.mark.parametrize("kernels", ["stock", "tuned"])
def test_the_gru_sees_every_word_but_its_target(kernels):
    vectors = Vectors([*SPECIAL_WORDS, *"abcd"], np.float32(np.random.default_rng(0).normal(size=(7, 5))))
    model = GruPredictor(GruSettings(hidden_units=4), KernelSettings(kernels, "float32").choose(), vectors)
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


def test_likeness_ignores_padding_and_other_passages():
    two, three = Blank(1, ("cat", "dog")), Blank(2, ("cat", "kitten", "dog"))
    vectors = np.float32([[0, 0, 0]] * 3 + [[1, 0, 0], [1, 0.6, 0], [0, 0, 1]])

    def figures(*passages):
        questions = Questions.encode(passages)
        rows = Vocabulary([*SPECIAL_WORDS, "cat", "kitten", "dog"]).rows(questions.corpus.words)
        return likeness(questions, rows, vectors)

    alone = Passage("", ("kitten", ""), (two,))
    first, _, last = figures(alone, Passage("", ("", "dog", ""), (two, three)))
    np.testing.assert_allclose(first[:2], figures(alone)[0], atol=1e-6)
    np.testing.assert_allclose(np.exp(last[:, -1]), [2, 1, 2])
    cat, dog = first[:2, :10].sum(axis=1)
    assert cat > dog and last[0, 10] > 0.5 > last[2, 10]
