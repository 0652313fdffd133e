import runpy
from pathlib import Path

import numpy as np
import pytest

from cloze import Blank, Passage
from cloze.models.pretrained.decoders.decoder import Decoder
from cloze.models.pretrained.masked.options import credit
from cloze.models.rereading import scorer
from cloze.models.scorer import softmax

ROOT = Path(__file__).parents[2]


@pytest.fixture
def llama(tiny_model):
    return tiny_model("llama").name


def test_only_the_contenders_move_and_the_other_blanks_hold_their_leaders(llama):
    decoder, blank = Decoder(llama), Blank(1, ("c", "d e", "/", "f"))
    passages = [Passage("", ("a",), ()), Passage("", ("a", "b", "g h", "a b"), (blank,) * 3)]
    given = np.array([[0.02, 0.94, 0.02, 0.02], [0.3, 0.4, 0.28, 0.02], [0.02, 0.02, 0.94, 0.02]])
    revised = scorer.reread(decoder, passages, given)

    before, after, logits = [5, 8, 9, 6], [11, 12, 5, 6], []
    for option, share in zip([[7], [8, 9], []], given[1], strict=False):
        values, size = decoder.log_probabilities([(before, option + after)])[0], len(option)
        features = [values[:size].sum(), values[size : size + 3].sum(), values[size + 3 :].sum(), credit(option)]
        logits.append(np.log(share) + np.dot(scorer.WEIGHTS, features))
    np.testing.assert_allclose(revised, [given[0], [*0.98 * softmax(logits), 0.02], given[2]], atol=0.01)
    assert np.abs(revised[1] - given[1]).max() > 0.05


def test_every_blank_of_a_long_passage_is_reread(llama):
    passage = Passage("", ("a b c " * 3,) * 41, (Blank(1, ("d", "e", "f " * 90)),) * 40)
    revised = np.array(scorer.reread(Decoder(llama), [passage], np.full((40, 3), 1 / 3)))
    np.testing.assert_allclose(revised.sum(axis=1), 1)
    assert (np.ptp(revised, axis=1) > 1e-3).all()


def test_it_is_a_row_that_reloads(cloze, llama):
    rows = ["--row=Random: model=random", f"--row=Reread: model=rereading parts=Random pretrained={llama}"]
    cloze("train", "--dataset=sample/questions", "--output_dir=reread", *rows)
    results = cloze.rows(cloze.folder / "reread" / "results.json")
    model = f"reread/{results['Reread']['model']}"
    scored = cloze("evaluate", f"--model={model}", "--dataset=sample/questions", "--format=json")
    assert results["Reread"]["predictions"] in scored.out


def test_the_script_finds_the_weights_that_drew_the_keys(llama):
    decoder, rng = Decoder(llama), np.random.default_rng(0)
    options, even = ("c", "d", "e f", "g"), np.full((400, 4), 0.25)
    texts = [(" ".join(rng.choice(list("abgh"), 3)), " ".join(rng.choice(list("abgh"), 6))) for _ in even]
    shares = scorer.reread(decoder, [Passage("", text, (Blank(1, options),)) for text in texts], even)
    keys = [int(rng.choice(4, p=row)) for row in shares]
    passages = [Passage("", text, (Blank(1, options, key),)) for text, key in zip(texts, keys, strict=True)]
    weights, losses = runpy.run_path(str(ROOT / "scripts" / "fit_rereading.py"))["fit"](decoder, passages, even)
    np.testing.assert_allclose(weights[:3], scorer.WEIGHTS[:3], atol=0.15)
    assert losses["fitted"] <= losses["present"] < losses["none"]
