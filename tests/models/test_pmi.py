import numpy as np
import pytest

import cloze as api
from cloze import Blank, Passage
from cloze.models.pmi import scorer as pmi
from cloze.models.pmi.training import count_pairs, pmi_table
from cloze.text.questions import Questions
from cloze.text.vocabulary import SPECIAL_WORDS


@pytest.mark.parametrize(("reach", "least"), [(4, 0), (2, 3)])
def test_the_table_is_the_smoothed_pmi_of_pairs_within_a_document(reach, least):
    rng = np.random.default_rng(0)
    documents = [rng.integers(1, 6, size) for size in (1, 40, 3, 200)]
    found, expected = np.zeros((6, 6), np.uint32), np.zeros((6, 6))
    count_pairs(np.concatenate([[0, *words] for words in documents]), np.arange(6), reach, least, found)
    for kept in (words[words >= least] for words in documents):
        for distance in range(1, reach + 1):
            np.add.at(expected, (kept[distance:], kept[:-distance]), 1)
    np.testing.assert_array_equal(found, expected)
    chance = np.outer(expected.sum(1), expected.sum(0)) / expected.sum()
    np.testing.assert_allclose(pmi_table(found, 2) * pmi.STEP, np.log((expected + 2) / (chance + 2)), atol=pmi.STEP / 2)


def test_a_window_stops_at_the_ends_of_its_passage():
    blanks = (Blank(1, ("x", "y")),)
    questions = Questions.encode([Passage("", ("a b c", "d"), blanks), Passage("", ("", "e f g"), blanks)])
    found = [[questions.corpus.words[word] for word in row] for row in questions.around(slice(2), 2)]
    edge, blank, _ = SPECIAL_WORDS
    assert found == [["b", "c", blank, "d", edge], [edge, edge, blank, "e", "f"]]


def test_it_knows_word_order_topics_and_inflections(cloze):
    filler = " ".join(f"w{number}" for number in range(pmi.COMMON))
    texts = ["dogs bark", "cats purr", f"dogs {filler} bones", f"cats {filler} milk"] * 30 + ["dog cat bone"]
    (cloze.folder / "pets").mkdir()
    for number, text in enumerate([*texts, *[filler] * 30]):
        (cloze.folder / "pets" / f"{number}.txt").write_text(text)
    cloze("train", "--dataset=sample/questions", "--output_dir=pmi", "--row=PMI: model=pmi background=pets")
    model = api.load(cloze.folder / "pmi" / cloze.rows(cloze.folder / "pmi" / "results.json")["PMI"]["model"])
    blanks = (Blank(1, ("cat", "the dog", "unheard")),)
    texts = [("", "bark"), ("bark", ""), ("milk w1 w2 w3 w4", ""), ("", "w1 w2 w3 w4 bone")]
    follows, precedes, milk, bone = model.score([Passage("", text, blanks) for text in texts])
    assert follows.argmax() == 1 and follows[1] > precedes[1]
    assert milk.argmax() == 0 and bone.argmax() == 1
