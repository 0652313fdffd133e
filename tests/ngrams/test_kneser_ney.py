import re

import numpy as np
import pytest

from cloze.models.kneser_ney.scorer import NgramLanguageModel
from cloze.ngrams.arpa import write_arpa
from cloze.ngrams.kneser_ney import discounts, estimate
from cloze.ngrams.probing import write_probing
from cloze.passage import Blank, Passage

kenlm = pytest.importorskip("kenlm", reason="`cloze install_kenlm` has not been run")


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("documents", [1, 20])
def test_every_context_gives_a_distribution(sample, corpus_of, tmp_path, order, documents):
    corpus = corpus_of(*(passage.filled() for passage in sample["train"][:documents]))
    write_arpa(estimate(corpus, order), tmp_path / "model.arpa")
    model = kenlm.Model(str(tmp_path / "model.arpa"))
    for context in ("", "every saturday lena goes", "to the", "never seen before"):
        scores = [
            list(model.full_scores(f"{context} {word}", eos=False))[-1][0] for word in [*corpus.words[2:], "</s>", "?!"]
        ]
        assert np.power(10, scores).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("order", [2, 3, 4, 6])
def test_the_binary_file_scores_as_the_arpa_file_does(sample, corpus_of, tmp_path, order):
    model = estimate(corpus_of(*(passage.filled() for passage in sample["train"]), "naïve misunderstandings"), order)
    write_arpa(model, tmp_path / "text")
    write_probing(model, tmp_path / "binary")
    text, binary = (kenlm.Model(str(tmp_path / name)) for name in ("text", "binary"))
    for passage in [*sample["train"], *sample["test"]]:
        line = passage.filled().lower() + " naïve misunderstandings"
        np.testing.assert_allclose(list(binary.full_scores(line)), list(text.full_scores(line)), atol=1e-5)


def test_discounts_follow_chen_and_goodman():
    y = 50 / (50 + 2 * 20)
    expected = [0, 1 - 2 * y * 20 / 50, 2 - 3 * y * 10 / 20, 3 - 4 * y * 6 / 10]
    assert discounts(np.repeat([1, 2, 3, 4, 9], [50, 20, 10, 6, 3])) == pytest.approx(expected)


def test_the_scorer_reads_both_sides_and_phrases(corpus_of, tmp_path):
    corpus = corpus_of("I put on my coat .", "I had lunch today .", "I put up with it .")
    write_arpa(estimate(corpus, 3), tmp_path / "model.arpa")
    blanks = (Blank(1, ("put up with", "put on")), Blank(2, ("my", "/", "it")))
    first, second = NgramLanguageModel(tmp_path / "model.arpa").score(
        [Passage("", ("I", "my coat. I had", "lunch"), blanks)]
    )
    assert (first.argmax(), second.argmax()) == (1, 1)


def test_a_model_in_capitals_without_punctuation(corpus_of, tmp_path):
    write_arpa(estimate(corpus_of("we put on coats", "on we go", "coats on"), 2), tmp_path / "lower.arpa")
    lines = (tmp_path / "lower.arpa").read_text()
    (tmp_path / "upper.arpa").write_text(re.sub(r"\b(we|put|on|coats|go)\b", lambda word: word[0].upper(), lines))
    passage = Passage("", ("Stop! ", ", put on coats."), (Blank(1, ("Coats", "We")),))
    lower, upper = (NgramLanguageModel(tmp_path / f"{case}.arpa").score([passage])[0] for case in ("lower", "upper"))
    assert upper[1] > 0.8 and upper == pytest.approx(lower)
