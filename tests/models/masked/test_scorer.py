"""From a masked language model's predictions to the options' probabilities."""

import math
import shutil

import numpy as np
import pytest

import cloze
from cloze import Blank, Passage
from cloze.models.pretrained.masked import reader, scorer
from cloze.models.pretrained.masked.encoder import Encoder
from cloze.models.pretrained.masked.options import OPINIONS, Option
from cloze.models.scorer import softmax


@pytest.mark.parametrize("options", [("c", "d e", "d f g", "h e"), ("c", "/")])
def test_options_are_scored_whole_by_the_chain_rule(roberta, monkeypatch, options):
    monkeypatch.setattr(reader, "_HOPELESS", math.inf)
    model, logits = Encoder(roberta.name), []
    for option in options:
        ids, after = (model.encode(f"{option.strip('/')} b"), [5]) if "/" in options else (model.encode(option), [6, 5])
        steps = (
            model.predict([5, *ids[:n], *[4] * (len(ids) - n), *after], [1 + n])[0][0, ids[n]] for n in range(len(ids))
        )
        logits.append(Option(tuple(ids), None, sum(steps)).logit)
    (found,) = cloze.load(roberta.name).score([Passage("", ("a", "b a"), (Blank(1, options),))])
    np.testing.assert_allclose(found, softmax(logits), rtol=1e-4)


@pytest.mark.parametrize("close", [0.001, math.inf])
def test_a_word_in_pieces_is_read_again_only_if_it_is_close(roberta, monkeypatch, close):
    model = Encoder(roberta.name)
    monkeypatch.setattr(reader, "_CLOSE", close)
    monkeypatch.setattr(
        model, "encode", lambda text: [5 + "abcdefgh".index(letter) for letter in text.replace(" ", "")]
    )
    at_mask = model.predict([5, 4, 6], [1])[0][0]
    chain = model.predict([5, 4, 4, 6], [1])[0][0, 8] + model.predict([5, 8, 4, 6], [2])[0][0, 9]
    word = Option((8, 9), at_mask[[8, 9]].mean(), chain, read=2 * (close > 1))
    (found,) = scorer.MaskedLanguageModel(model).score([Passage("", ("a", "b"), (Blank(1, ("c", "de")),))])
    np.testing.assert_allclose(found, softmax([Option((7,), at_mask[7]).logit, word.logit]), rtol=1e-4)


def test_a_long_passage_is_read_whole_and_alone(roberta, modernbert):
    rng, model = np.random.default_rng(0), cloze.load(f"{roberta.name}+{modernbert.name}")
    segments = tuple(" ".join(rng.choice(list("abcdefgh"), rng.integers(0, 40))) for _ in range(41))
    long = Passage("", segments, tuple(Blank(n, ("a", "b", "c d")) for n in range(40)))
    short = Passage("", ("a", ""), (Blank(1, ("a", "b")),))
    alone = model.score([long])
    assert len(alone) == 40 and len({tuple(options) for options in alone}) == 40
    np.testing.assert_array_equal(model.score([short, long, short])[1:-1], alone)


def test_the_second_model_reads_only_the_doubtful_blanks_among_the_firsts_answers(roberta, modernbert, monkeypatch):
    def logits(row):
        return np.array([Option((token,), row[token]).logit for token in (7, 8)])

    first = np.array([logits(row) for row in Encoder(roberta.name).predict([5, 4, 6, 4, 9], [1, 3])[0]])
    doubtful, sure = np.argsort(np.ptp(first, axis=1))
    for name in ("_DOUBTFUL", "_TORN"):
        monkeypatch.setattr(scorer, name, np.ptp(first, axis=1).mean())
    ids = [5, 4, 6, 4, 9]
    ids[1 + 2 * sure] = 7 + first[sure].argmax()
    second = logits(Encoder(modernbert.name).predict(ids, [1 + 2 * doubtful])[0][0])
    passage = Passage("", ("a", "b", "e"), (Blank(1, ("c", "d")),) * 2)
    found = cloze.load(f"{roberta.name}+{modernbert.name}").score([passage])
    np.testing.assert_allclose(found[sure], softmax(first[sure]), rtol=1e-4)
    np.testing.assert_allclose(found[doubtful], softmax(np.dot(OPINIONS, [first[doubtful], second])), rtol=1e-4)
    monkeypatch.setattr(scorer, "_TORN", 1e-6)
    found = cloze.load(f"{roberta.name}+{modernbert.name}").score([passage])
    np.testing.assert_allclose(found[doubtful], softmax(first[doubtful]), rtol=1e-4)


def test_a_plus_in_a_folders_name_is_not_a_pair(roberta, tmp_path):
    folder = shutil.copytree(roberta.name, tmp_path / "a+b" / "c++")
    assert cloze.load(folder).scorer.second is None
    assert cloze.load(f"{folder}+{folder}").scorer.second is not None
    with pytest.raises(cloze.ClozeError, match="at most two"):
        cloze.load("+".join([roberta.name] * 3))


def test_a_pair_is_a_row_and_a_part_of_the_stack(cloze, roberta, modernbert):
    rows = [f"--row=Pair: model=masked pretrained={roberta.name}+{modernbert.name}"]
    rows += ["--row=Stack: model=stack parts=Pair counted= max_steps=2"]
    cloze("train", "--dataset=sample/questions", "--vectors=random", "--output_dir=pair", *rows)
    for row in cloze.rows(cloze.folder / "pair" / "results.json").values():
        scored = cloze("evaluate", f"--model=pair/{row['model']}", "--dataset=sample/questions", "--format=json")
        assert row["predictions"] in scored.out
