import collections
import dataclasses

import numpy as np
import pytest

from cloze.models.mpnet.matching import Negatives
from cloze.models.mpnet.sampler import Sampler
from cloze.models.mpnet.settings import Sampling
from cloze.notebook import Workbench
from cloze.passage import Blank, Passage
from cloze.text.batches import Batcher
from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import ABSENT, Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary, initial_vectors
from cloze.training.stream import stream


@pytest.fixture(scope="module")
def questions(sample):
    return Questions.encode(sample["train"])


@pytest.fixture(scope="module")
def background(sample, corpus_of):
    return corpus_of(*(passage.filled() for passage in sample["train"] + sample["valid"]))


def words_of(ids, words):
    return tuple(words[word] for word in ids if word != BOUNDARY)


def assert_frequencies(drawn, expected):
    """Each count is within 4.5 standard deviations."""
    counts = np.bincount(drawn, minlength=len(expected))
    assert (np.abs(counts - len(drawn) * expected) <= 4.5 * np.sqrt(len(drawn) * expected) + (expected > 0)).all()


def test_blanks_are_drawn_by_equation_6(questions, background):
    sampler = Sampler(questions, [background], Sampling(gamma=0.5), 20)
    phrases = [words_of(phrase, sampler.words) for phrase in questions.phrases]
    texts = [words_of(ids, background.words) for ids in background.documents()]
    found = collections.Counter(
        text[at : at + n] for text in texts for n in range(1, 6) for at in range(len(text) - n + 1)
    )
    in_text, as_option = np.array([found[phrase] for phrase in phrases]), np.bincount(questions.options.ravel())
    p = np.minimum(1, as_option / np.maximum(in_text, 1e-9) * 0.5 * in_text.sum() / as_option.sum())
    assert sampler.probabilities == pytest.approx(p)
    assert found["looked", "for"] and p.min() < 0.1

    examples = sampler.constructed(100_000, np.random.default_rng(0))
    positives = np.take_along_axis(examples.options[:, 0], examples.answers, 1)[:, 0]
    assert_frequencies(positives, p * in_text / (p * in_text).sum())
    assert_frequencies(examples.answers[:, 0], np.full(4, 0.25))
    assert (np.diff(np.sort(examples.options), axis=-1) > 0).all()


def test_negatives_are_drawn_by_equation_7():
    pairs = [("a", "b")] * 6 + [("c d", "a")] * 3 + [("a", "e"), ("f", "g"), ("a", "a")]
    questions = Questions.encode([Passage("", ("", ""), (Blank(1, pair),)) for pair in pairs])
    options, answers = Negatives(questions, 0.1).draw(np.zeros(100_000, np.int32), np.random.default_rng(0))
    expected = 0.1 / 6 + 0.9 * np.array([0, 6, 3, 1, 0, 0]) / 10
    expected[0] = 0  # a negative that equals the answer is drawn again
    assert_frequencies(options[np.arange(len(options)), 1 - answers], expected / expected.sum())


@pytest.mark.parametrize("blanks", [1, 5])
def test_answers_put_back_give_the_background_text(questions, background, blanks):
    sampler = Sampler(questions, [background], Sampling(blanks_per_window=blanks), 30)
    texts = [" ".join(words_of(ids, background.words)) for ids in background.documents()]
    examples = sampler.constructed(500, np.random.default_rng(0))
    for window, positions, options, answers in zip(*examples, strict=True):
        pieces = [[word] for word in window]
        assert (window == BLANK).sum() == (answers != ABSENT).sum()
        for at, phrases, answer in zip(positions, options, answers, strict=True):
            if answer != ABSENT:
                assert pieces[at] == [BLANK]
                pieces[at] = questions.phrases[phrases[answer]]
        assert any(" ".join(words_of(np.concatenate(pieces), sampler.words)) in text for text in texts)
    assert (examples.answers != ABSENT).sum(axis=1).max() == blanks


def test_labelled_windows_are_centred_and_keep_other_blanks():
    blanks = (Blank(1, ("a", "b"), 0), Blank(2, ("c", "d", "e"), 2))
    sampler = Sampler(Questions.encode([Passage("", ("1 2 3 4 5 6", "7", "8"), blanks)]), [], Sampling(), 9)
    batcher = Batcher(sampler.words, sampler.questions.phrases, Vocabulary([]))
    examples = sampler.draw(20, np.random.default_rng(0))
    assert {batcher.show(examples, row) for row in range(20)} == {
        "3 4 5 6 [a* | b] 7 ___ 8",
        "5 6 ___ 7 [c | d | e*] 8",
    }


def test_the_labelled_share(questions, corpus_of):
    sampler = Sampler(questions, [corpus_of("zebra happy zebra")], Sampling(labelled_share=0.3), 20)
    constructed = sampler.draw(20_000, np.random.default_rng(0)).windows[:, 0] == sampler.words.index("zebra")
    assert_frequencies(constructed.astype(int), np.array([0.3, 0.7]))


def test_the_stream_is_fresh_and_depends_on_seed_and_number_alone(questions, background):
    sampler = Sampler(questions, [background], dataclasses.replace(Sampling(), blanks_per_window=2), 20)
    batcher = Batcher(sampler.words, questions.phrases, Vocabulary(sampler.words))

    def draw(batch_size, rng):
        return {"words": batcher.inputs(sampler.draw(batch_size, rng))["words"]}

    def batches(seed, numbers):
        return [batch["words"].numpy().tobytes() for batch in stream(draw, seed, 8, numbers)]

    whole = batches(0, range(8))
    assert len(set(whole + batches(1, range(8)))) == 16
    assert batches(0, range(3, 8, 2)) == whole[3::2]


def test_the_most_frequent_words_come_first_with_their_vectors():
    given = Vectors(["rare", "common", "other"], np.arange(3, dtype=np.float32)[:, None])
    vectors = initial_vectors(
        ["", "\ue000", "rare", "new", "common", "typo"], np.array([9, 9, 1, 5, 7, 1]), given, 2, 0
    )
    assert vectors.words[3:] == ["common", "new", "rare", "other"]
    assert vectors.matrix[[3, 5, 6], 0].tolist() == [1, 0, 2]
    assert Vocabulary(vectors.words).rows(["", "\ue000", "typo"]).tolist() == [BOUNDARY, BLANK, UNKNOWN]


def test_labelled_questions_can_come_last(tmp_path):
    sample = {"vectors": "random", "background": ("train",), "perspectives": ("selective_copying",)}
    workbench = Workbench("sample/questions", cache_dir=tmp_path, labelled_share=0, labelled_after=2, **sample)
    has_other_blanks = []
    for inputs, _ in workbench.stream().take(4).as_numpy_iterator():
        blank = inputs["words"][0, inputs["positions"][0, 0]]
        has_other_blanks.append(bool(((inputs["words"] == blank).sum(axis=1) > 1).any()))
    assert has_other_blanks == [False, False, True, True]
