import dataclasses
import json
import shutil

import numpy as np
import pytest

from cloze.errors import ClozeError
from cloze.models import saved
from cloze.passage import Blank, Passage, blanks_of
from cloze.reports.metrics import predictions


@pytest.fixture(scope="module")
def folder(demo):
    return demo.folder / demo.rows["SemiMPNet"]["model"]


@pytest.fixture(scope="module")
def model(folder):
    return saved.load(folder)


def test_a_reloaded_model_gives_the_scores_of_its_run(model, folder, demo, sample):
    scores = model.score(sample["test"])
    np.testing.assert_allclose(np.concatenate(scores), np.load(folder.parent / "test.npy"), atol=1e-6)
    assert predictions(scores) == demo.rows["SemiMPNet"]["predictions"]


def test_a_score_is_the_same_alone_and_among_longer_questions(model, sample):
    alone = Passage("", ("She was", "."), (Blank(1, ("happy", "an unheard-of word")),))
    eight = Passage(
        "", ("", ""), (Blank(1, (*("one", "two", "three", "four", "five", "six", "seven"), "a b c d e f g h")),)
    )
    together = model.score([*sample["train"], eight, alone])
    np.testing.assert_allclose(together[-1], model.score([alone])[0], atol=1e-5)
    assert [len(options) for options in together[-2:]] == [8, 2]
    assert [options.sum() for options in together] == pytest.approx([1] * len(together), abs=1e-5)


def test_the_key_is_not_read(model, sample):
    unmarked = [
        dataclasses.replace(passage, blanks=tuple(Blank(blank.number, blank.options) for blank in blanks_of([passage])))
        for passage in sample["test"]
    ]
    np.testing.assert_array_equal(model.score(unmarked), model.score(sample["test"]))


def test_no_questions_give_no_scores(model):
    assert model.score([]) == model.score([Passage("", ("No blank here.",), ())]) == []


def test_a_damaged_or_newer_model_is_refused_by_name(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "copy")
    (tmp_path / "copy" / "weights.npz").write_bytes((folder / "weights.npz").read_bytes()[:1000])
    with pytest.raises(ClozeError, match=r"Cannot read .*copy"):
        saved.load(tmp_path / "copy")
    (tmp_path / "copy" / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ClozeError, match="format 99"):
        saved.load(tmp_path / "copy")
