import numpy as np
import pytest

from cloze import Blank, ClozeError, Passage
from cloze.models.pretrained.decoders.decoder import Decoder
from cloze.models.pretrained.masked.options import credit
from cloze.models.rereading import scorer
from cloze.models.scorer import softmax


def test_only_the_contenders_move_and_the_other_blanks_hold_their_leaders(llama):
    decoder, blank = Decoder(llama.name), Blank(1, ("c", "d e", "/", "f"))
    passages = [Passage("", ("a",), ()), Passage("", ("a", "b", "g h", "a b"), (blank,) * 3)]
    given = np.array([[0.02, 0.94, 0.02, 0.02], [0.3, 0.4, 0.28, 0.02], [0.02, 0.02, 0.94, 0.02]])
    found = scorer.reread(decoder, passages, given)
    before, after, logits = [5, 8, 9, 6], [11, 12, 5, 6], []
    for option, share in zip([[7], [8, 9], []], given[1], strict=False):
        (each,), size = decoder.continuations(before, [(len(before), option + after)]), len(option)
        sums = [each[:size].sum(), each[size : size + 3].sum(), each[size + 3 :].sum(), credit(option)]
        logits.append(np.log(share) + np.dot(scorer.WEIGHTS, sums))
    np.testing.assert_allclose(found, [given[0], [*0.98 * softmax(logits), 0.02], given[2]], atol=0.01)
    assert np.abs(found[1] - given[1]).max() > 0.05


def test_every_blank_of_a_long_passage_is_reread(llama):
    passage = Passage("", ("a b c " * 3,) * 41, (Blank(1, ("d", "e", "f " * 90)),) * 40)
    found = np.array(scorer.reread(Decoder(llama.name), [passage], np.full((40, 3), 1 / 3)))
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert (np.ptp(found, axis=1) > 1e-3).all()


def test_it_is_a_row_that_reloads(cloze, llama):
    rows = ["--row=Random: model=random", f"--row=Reread: model=rereading parts=Random pretrained={llama.name}"]
    cloze("train", "--dataset=sample/questions", "--output_dir=reread", *rows)
    row = cloze.rows(cloze.folder / "reread" / "results.json")["Reread"]
    scored = cloze("evaluate", f"--model=reread/{row['model']}", "--dataset=sample/questions", "--format=json")
    assert row["predictions"] in scored.out


def test_another_architecture_is_refused(roberta):
    with pytest.raises(ClozeError, match="only model_type=llama"):
        Decoder(roberta.name)
