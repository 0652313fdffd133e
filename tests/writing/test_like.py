import numpy as np
import pytest

from cloze import writing
from cloze.benchmarks.writing.options import scores
from cloze.errors import ClozeError
from cloze.exams.canonical import as_text
from cloze.exams.exam import Exam
from cloze.passage import Blank, Passage
from cloze.writing import Request, keyed, like, past_papers
from cloze.writing.ranker import Ranker


def paper(story, answer=0):
    """A teacher who always blanks the same two words, with the same options."""
    before, rest = story.split("waves")
    between, after = rest.split("box")
    options = [("waves", "pens", "cups", "dogs"), ("box", "pen", "desk", "road")]
    return Passage("paper", (before, between, after), tuple(Blank(n, o, answer) for n, o in enumerate(options, 1)))


def wrong_for_waves(reciter, style):
    draft = writing.write(reciter.story.replace("waves", "[waves]"), reciter.model, Request(), style)
    return set(draft.items[0].options) - {"waves"}


def test_a_folder_of_past_papers_is_learnt_once(reciter, tmp_path, monkeypatch, capsys):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "readme.txt").write_text("Our papers.")
    for year in range(5):
        (tmp_path / "papers" / f"{year}.txt").write_text(as_text(Exam((paper(reciter.story),))), encoding="utf-8")
    assert like.of_dataset(tmp_path / "papers", reciter.model, tmp_path).ranker is None
    assert "readme.txt" in capsys.readouterr().err
    monkeypatch.delattr(like, "learn")
    style = like.of_dataset(tmp_path / "papers", reciter.model, tmp_path)
    assert wrong_for_waves(reciter, style) == {"pens", "cups", "dogs"} != wrong_for_waves(reciter, None)

    reciter.first.also_fit["waves"] = "cups"
    assert "cups" not in wrong_for_waves(reciter, style)


def test_the_ranker_learns_the_teachers_options_and_is_saved_whole(reciter, tmp_path, monkeypatch):
    monkeypatch.setattr(like, "FEWEST_RANKER_QUESTIONS", 10)
    style = like.learn([paper(reciter.story)] * 40, reciter.model)
    style.save(tmp_path / "style.npz")
    loaded = like.LearntStyle.load(tmp_path / "style.npz", style.papers.lexicon)
    features = np.random.default_rng(0).normal(size=(5, len(style.ranker.hidden_weights)))
    np.testing.assert_array_equal(loaded.ranker(features), style.ranker(features))
    assert wrong_for_waves(reciter, loaded) == {"pens", "cups", "dogs"}
    assert loaded.worth("waves", loaded.papers.lexicon) > writing.style.DefaultStyle().worth(
        "waves", loaded.papers.lexicon
    )


def test_papers_without_keys_are_refused(reciter):
    with pytest.raises(ClozeError, match="key"):
        like.learn([paper(reciter.story, None)], reciter.model)


def test_eq6_counts_the_keys_as_text():
    passage = Passage("p", ("a cat and a cat and a ", " ."), (Blank(1, ("dog", "cat"), 0),))
    # Each is an option once. In the text, cat stands twice and dog once, so the scale is gamma * 3 / 2.
    assert past_papers.blank_probabilities([passage], 0.5) == pytest.approx({"dog": 0.75, "cat": 0.375})


def test_keys_are_put_back_with_ordinary_spacing():
    blanks = tuple(Blank(1, (key, "x"), 0) for key in ("Come", "in", "he"))
    text, keys = keyed.whole_text(Passage("p", ('Tom said, "  ', "  ", '  ,"and  ', "  came.Then"), blanks))
    assert text == 'Tom said, "Come in,"and he came. Then'
    assert [text[key.start : key.end] for key in keys] == ["Come", "in", "he"]


def test_the_measures_of_a_ranking():
    assert scores(["a", "x", "b", "c"], {"a", "b", "c"}) == pytest.approx((1, 2 / 3, 1))
    assert scores(["x", "y", "z", "c"], {"a", "b", "c"}) == (0, 0, 0.25)
    assert scores([*"xxxxxxxxxx", "a"], {"a"}) == scores([], {"a"}) == (0, 0, 0)


def test_the_ranker_compares_the_words_of_one_shortlist_whatever_their_scale():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(400, 10, 3))
    offered = np.eye(10, dtype=bool)[np.abs(features[..., 0]).argmax(axis=1)]
    features = features * [1000, 1, 0] + 50
    ranker = Ranker.fit(features[:300], offered[:300])
    assert np.mean(ranker(features[300:]).argmax(axis=1) == offered[300:].argmax(axis=1)) > 0.8
    np.testing.assert_allclose(Ranker.fit(features[:300], offered[:300])(features), ranker(features), atol=1e-4)
