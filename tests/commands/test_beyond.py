"""MVR, LSA, PMI, the two-sided GRU and the stack, trained on the sample and then used as any model is."""

import json

import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import cloze as api

FLAGS = """
--dataset=sample/questions
--vectors=random
--background=sample/text.txt
--leak_filter=disjoint
--max_steps=150
--window=24
--hidden_units=32
--dimensions=16
--batch_size=32
--round_steps=24
--rounds=2
--negatives=64
--extras=repetition,likeness,echo,record,totals,word,states
--dropout=0
--rate_boundaries=
--learning_rates=0.02
--also=sample/princess.json,sample/questions:middle
--row=LSA: model=lsa
--row=PMI: model=pmi
--row=MVR: model=mvr learning_rates=0.5
--row=GRU: model=gru_predictor hidden_share=0.05
--row=Stack: model=stack parts=GRU,MVR,PMI counted=sample/text.txt max_steps=30 learning_rates=3e-3 output_layer=linear
--row=Eq 8: model=interpolation parts=MVR,LSA
"""


@pytest.fixture(scope="module")
def rows(cloze):
    (cloze.folder / "beyond.flags").write_text(FLAGS)
    assert "sample/princess.json" in cloze("train", "--flagfile=beyond.flags", "--output_dir=beyond").out
    return cloze.rows(cloze.folder / "beyond" / "results.json")


@pytest.mark.parametrize("name", ["LSA", "PMI", "MVR", "GRU", "Stack", "Eq 8"])
def test_each_reloads_and_ignores_its_batch(cloze, rows, sample, name):
    row, model = rows[name], api.load(cloze.folder / "beyond" / rows[name]["model"])
    assert row["also"]["sample/questions:middle"]["accuracy"] == row["middle"]
    alone = api.Passage("", ("She was", "."), (api.Blank(1, ("happy", "put up with", "/")),))
    *test, last = model.score([*sample["test"], api.Passage("", ("No blank.",), ()), alone])
    kept = np.load((cloze.folder / "beyond" / row["model"]).with_name("test.npy"))
    np.testing.assert_allclose(np.concatenate(test), kept, atol=1e-4)
    np.testing.assert_allclose(last, model.score([alone])[0], atol=1e-4)
    assert model.score([]) == []


@pytest.mark.parametrize("name", ["LSA", "PMI", "GRU", "Stack"])
def test_each_beats_chance(cloze, rows, sample, name):
    passages = [passage for split in sample.values() for passage in split]
    answers = api.load(cloze.folder / "beyond" / rows[name]["model"]).solve(passages)
    assert np.mean([answer.choice == answer.blank.answer for answer in answers]) > 1 / 3


def test_mvr_is_watched_in_tensorboard_and_solves_an_exam(cloze, rows):
    """The sample is too small for MVR to beat chance reliably, so its loss shows that it learns."""
    run = (cloze.folder / "beyond" / rows["MVR"]["model"]).parent
    rounds, steps = (EventAccumulator(str(folder)).Reload() for folder in (run / "cca", run))
    assert len(rounds.Tensors("cca/mean_correlation")) == 3
    first, *_, last = (tf.make_ndarray(event.tensor_proto) for event in steps.Tensors("train/loss"))
    assert last < 0.9 * first
    solved = cloze("solve", f"--model={run}", "--format=jsonl", stdin="1. It is ____ dog.\nA. an B. a")
    assert sum(json.loads(solved.out)["probabilities"]) == pytest.approx(1)
