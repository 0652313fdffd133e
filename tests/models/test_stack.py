import numpy as np
import pytest

from cloze import Blank, Passage
from cloze.models.gru_predictor.network import GruPredictor
from cloze.models.gru_predictor.settings import GruSettings
from cloze.models.stack.echo import echo
from cloze.models.stack.features import totals
from cloze.models.stack.record import Offers, Record, held_out_figures
from cloze.models.stack.repetition import likeness, repetition
from cloze.models.stack.stems import stem_hashes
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


def encoded(*passages):
    questions = Questions.encode(passages)
    return questions, questions.phrases[questions.options][..., 0], stem_hashes(questions)


def test_echo_finds_other_forms_beside_the_same_neighbours():
    blank = Blank(1, ("walk", "run", "swim"))
    passage = Passage("", ("We walked home and ran . Then they", "home . They swim , they swam"), (blank,))
    other = Passage("", ("they run home", ""), (blank,))
    walk, run, swim = echo(*encoded(passage, other))[0]
    np.testing.assert_allclose(np.expm1(walk[:8]), [0, 0, 1, 0, 0, 1, 0, 7], rtol=1e-5)
    np.testing.assert_allclose(np.expm1(swim[:8]), [1, 0, 0, 0, 0, 0, 1, 4], rtol=1e-5)
    assert not run[:7].any()
    assert walk[8] == pytest.approx(8 / 16)


def question(options, answer, before="a"):
    return Passage("", (before, "."), (Blank(1, options, answer),))


def test_the_record_holds_for_passages_with_other_word_ids():
    training = encoded(*[question(("cat", "dog"), 0)] * 5, question(("dog", "big cat", "hen"), 0, "the"))
    record = Record.count(Offers.of(*training), training[0].answers)
    dogs, cat, owl = record.figures(Offers.of(*encoded(question(("dogs", "cat", "owl"), None, "the"))))[0]
    np.testing.assert_allclose(np.exp(cat[:4]), [10 / 15, 10 / 15, 5 / 15, 10 / 15])
    np.testing.assert_allclose(np.exp(dogs[:4]), [5 / 15, 6 / 20, 6 / 15, 6 / 20])
    np.testing.assert_allclose(np.expm1(dogs[4:6]), [0, 6])
    np.testing.assert_allclose(np.exp([cat[6], dogs[6], owl[6]]), [8 / 3, 3 / 8, 1])


@pytest.mark.parametrize("count", [1, 25])
def test_a_training_questions_own_key_is_not_in_its_record(count):
    def figures(first_answer):
        passages = [question(("cat", "dog"), first_answer), *[question(("cat", "dog"), 0)] * (count - 1)]
        training = encoded(*passages)
        return held_out_figures(Offers.of(*training), training[0])

    np.testing.assert_array_equal(figures(0)[0], figures(1)[0])
    assert count == 1 or not np.array_equal(figures(0)[1], figures(1)[1])


def test_totals_share_each_count_among_the_real_options():
    questions = Questions.encode([question(("cat", "big dog"), 0), question(("cat", "dog", "hen"), 0)])
    counts = np.float32([[[3], [1], [0]], [[0], [0], [0]]])
    two, three = totals(questions, [counts, counts])
    np.testing.assert_allclose(two[:2], [[np.log(7), 6.1 / 8.2, 0], [np.log(3), 2.1 / 8.2, np.log(2)]], rtol=1e-5)
    np.testing.assert_allclose(three[:, 1], 1 / 3, rtol=1e-5)
