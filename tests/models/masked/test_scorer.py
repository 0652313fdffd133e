"""From a masked language model's predictions to the options' probabilities."""

import math
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import cloze
from cloze import Blank, Passage
from cloze.models.pretrained.masked import fits, reader, scorer
from cloze.models.pretrained.masked.encoder import Encoder
from cloze.models.pretrained.masked.options import CONSTANTS, rarity
from cloze.models.scorer import softmax
from cloze.reports import review

WEIGHTS = CONSTANTS["option"]
MASK = 4
THE = 3  # which a tiny model does not know


def credit(tokens):
    return WEIGHTS["rarity"] * rarity(tokens, THE) + WEIGHTS["token"] * len(tokens)


def logit(tokens, log_probability):
    return credit(tokens) + WEIGHTS["sharpness"] * log_probability


def row_at(model, ids, place):
    return model.predict(ids, [place]).log_probabilities[0]


@pytest.mark.parametrize("options", [("c", "d e", "d f g", "h e"), ("c", "/")])
def test_options_are_scored_whole_by_the_chain_rule(roberta, monkeypatch, options):
    monkeypatch.setattr(reader, "_HOPELESS", math.inf)
    model = Encoder(roberta.name)
    logits = []
    for option in options:
        ids, after = (model.encode(f"{option.strip('/')} b"), [5]) if "/" in options else (model.encode(option), [6, 5])
        texts = [[5, *ids[:shown], *[MASK] * (len(ids) - shown), *after] for shown in range(len(ids))]
        logits.append(logit(ids, sum(row_at(model, text, 1 + shown)[ids[shown]] for shown, text in enumerate(texts))))
    (probabilities,) = cloze.load(roberta.name).score([Passage("", ("a", "b a"), (Blank(1, options),))])
    np.testing.assert_allclose(probabilities, softmax(logits), rtol=1e-4)


@pytest.mark.parametrize("is_close", [False, True])
def test_a_word_in_pieces_is_read_again_only_if_it_is_close(roberta, monkeypatch, is_close):
    model = Encoder(roberta.name)
    monkeypatch.setattr(reader, "_CLOSE", math.inf if is_close else 0.001)
    monkeypatch.setattr(model, "encode", lambda text: [5 + "abcdefgh".index(letter) for letter in text.strip()])
    at_mask = row_at(model, [5, MASK, 6], 1)
    mean = at_mask[[8, 9]].mean()
    chain = row_at(model, [5, MASK, MASK, 6], 1)[8] + row_at(model, [5, 8, MASK, 6], 2)[9]
    guess = WEIGHTS["guess"] + WEIGHTS["guess_at_mask"] * mean
    pieces = WEIGHTS["pieces"] + WEIGHTS["pieces_at_mask"] * mean + WEIGHTS["pieces_chain"] * chain
    expected = softmax([logit([7], at_mask[7]), credit([8, 9]) + (pieces if is_close else guess)])
    (probabilities,) = scorer.MaskedLanguageModel(model).score([Passage("", ("a", "b"), (Blank(1, ("c", "de")),))])
    np.testing.assert_allclose(probabilities, expected, rtol=1e-4)


def test_a_long_passage_is_read_whole_and_no_answer_depends_on_its_batch(roberta, modernbert):
    generator = np.random.default_rng(0)
    model = cloze.load(f"{roberta.name}+{modernbert.name}")

    def passage(blank_count, most_words):
        texts = [
            " ".join(generator.choice(list("abcdefgh"), generator.integers(most_words))) for _ in range(blank_count + 1)
        ]
        return Passage("", tuple(texts), tuple(Blank(number, ("a", "b", "c d")) for number in range(blank_count)))

    passages = [passage(40, 40), passage(0, 5), *(passage(1, 4) for _ in range(20))]
    alone = [row for single in passages for row in model.score([single])]
    assert len({tuple(row) for row in alone[:40]}) == 40
    np.testing.assert_array_equal(model.score(passages), alone)


def test_the_second_model_reads_only_the_doubtful_blanks_among_the_firsts_answers(roberta, modernbert, monkeypatch):
    def logits(model, ids, place):
        row = row_at(Encoder(model.name), ids, place)
        return np.array([logit([token], row[token]) for token in (7, 8)])

    ids = [5, MASK, 6, MASK, 9]
    first = np.array([logits(roberta, ids, place) for place in (1, 3)])
    doubtful, sure = np.argsort(np.ptp(first, axis=1))
    for name in ("_DOUBTFUL", "_TORN"):
        monkeypatch.setattr(scorer, name, np.ptp(first, axis=1).mean())
    ids[1 + 2 * sure] = 7 + first[sure].argmax()
    second = logits(modernbert, ids, 1 + 2 * doubtful)
    both = CONSTANTS["opinions"]["first"] * first[doubtful] + CONSTANTS["opinions"]["second"] * second
    model = cloze.load(f"{roberta.name}+{modernbert.name}")
    passage = Passage("", ("a", "b", "e"), (Blank(1, ("c", "d")),) * 2)
    probabilities = model.score([passage])
    np.testing.assert_allclose(probabilities[sure], softmax(first[sure]), rtol=1e-4)
    np.testing.assert_allclose(probabilities[doubtful], softmax(both), rtol=1e-4)
    monkeypatch.setattr(scorer, "_TORN", 1e-6)
    np.testing.assert_allclose(model.score([passage])[doubtful], softmax(first[doubtful]), rtol=1e-4)


@pytest.mark.parametrize(("length", "expected"), [(10, "TTTF"), (85, "TTTF"), (500, "TFTF")])
def test_a_longer_text_has_a_higher_bar_for_fitting_and_minds_likeness(length, expected):
    constants = {"short_likeness": 0, "short_bar": -1, "long_likeness": 4, "long_bar": 2}
    signs = fits.Signs(np.array([2, 0.8, -1, -np.inf]), np.array([1, 0, 0.75, 0.9]), length)
    assert "".join("FT"[int(fit)] for fit in signs.fits(constants)) == expected


def test_the_default_model_on_capitals_and_on_two_right_options(hub):
    model = cloze.load()
    text = "Anna's dog saw a cat and _ after it. She looked for him _ two hours, and found him on _ morning."
    rows = ["SLEPT RAN WROTE PAID", "AT SINCE FOR ON", "JUNE EUROPE MONDAY TOM"]
    blanks = tuple(Blank(number, tuple(row.split())) for number, row in enumerate(rows))
    answers = model.solve([Passage("", tuple(text.split("_")), blanks)])
    assert [answer.text for answer in answers] == ["RAN", "FOR", "MONDAY"]

    items = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "two_right_options.py"))["items"]
    flawed, sound = (model.solve(passages[:20]) for passages in items(held_out=True))
    assert sum("may fit" in " ".join(review.concerns(answer)) for answer in flawed) >= 12
    assert sum(bool(review.concerns(answer)) for answer in sound) <= 3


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
