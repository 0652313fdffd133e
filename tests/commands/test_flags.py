"""Which value a row gets, and which flags are refused."""

from pathlib import Path

import pytest

from cloze import ClozeError
from cloze.commands.common.rows import from_arguments

ROOT = Path(__file__).parents[2]
WITH_ROWS = [path for path in sorted(ROOT.glob("experiments/*.flags")) if "--row" in path.read_text(encoding="utf-8")]


def values(name, *arguments):
    return [row.settings.all_values().get(name) for row in from_arguments(*arguments).rows]


@pytest.mark.parametrize("path", WITH_ROWS, ids=lambda path: path.stem)
def test_each_flagfile_parses(path):
    assert from_arguments(f"--flagfile={path}").name == path.stem


def test_the_papers_tables_follow_its_method_unless_a_rows_name_says_otherwise():
    for name in ("table4", "table5", "figure2"):
        rows = from_arguments(f"--flagfile=experiments/{name}.flags").rows
        faithful = [row.settings.all_values() for row in rows if "fast recipe" not in row.name]
        assert {settings.get("window") for settings in faithful} - {None} == {80}
        assert {settings.get("blanks_per_window") for settings in faithful} - {None} == {1}
    assert set(values("ngram_words", "--flagfile=experiments/table4.flags")) - {None} == {0}


def test_the_search_is_seeded_and_its_trials_differ():
    first, again, other = (from_arguments("--flagfile=experiments/search.flags", f"--seed={n}").rows for n in (0, 0, 1))
    assert first == again
    assert [row.name for row in first] != [row.name for row in other]
    assert len({row.settings for row in first}) == 5


@pytest.mark.parametrize("typed", [["--window=30"], ["--window", "30"]])
def test_a_typed_flag_wins_wherever_it_stands(typed):
    assert values("window", *typed, "--row=A: window=20") == values("window", "--row=A: window=20", *typed) == [30]
    assert set(values("window", *typed, "--flagfile=experiments/rates.flags")) == {30}


def test_in_a_flagfile_a_row_beats_what_is_above_it_and_loses_to_what_is_below(tmp_path):
    (tmp_path / "a.flags").write_text("--window=10\n--filters=1\n--row=A: window=20 filters=2\n--row=B:\n--filters=3")
    assert values("window", f"--flagfile={tmp_path / 'a.flags'}") == [20, 10]
    assert values("filters", f"--flagfile={tmp_path / 'a.flags'}") == [3, 3]


@pytest.mark.parametrize(("flag", "setting"), [("--seed=5", "seed"), ("--seeds=5,6", "seed"), ("--window=9", "window")])
def test_a_flag_cannot_make_two_rows_one(flag, setting):
    rows = [f"--row=One: {setting}=11", f"--row=Two: {setting}=12"]
    with pytest.raises(ClozeError, match="'One' and 'Two' the same run"):
        from_arguments(*rows, flag)
    assert [row.name for row in from_arguments(*rows, flag, "--rows=Two").rows] == ["Two"]


def test_a_typed_seed_takes_the_place_of_a_flagfiles_seeds():
    rows = from_arguments("--flagfile=experiments/speed.flags", "--seed=7").rows
    assert {(row.seeds, row.settings.schedule.seed) for row in rows} == {((), 7)}
    assert values("precision", "--flagfile=experiments/speed.flags") == ["float32", "bfloat16", "bfloat16"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--stems=5"], "reads --stems. It is a setting of model=pmi"),
        (["--gamma=2"], "reads --gamma. The other settings leave it without any effect"),
        (["--row=A: model=kneser_ney", "--seeds=0,1"], "reads --seeds"),
        (["--row=A: model=kneser_ney", "--flagfile=flags/fast.flags"], "any setting of fast.flags"),
        (["--row=A: model=random window=20", "--row=B:"], "'A' does not read window"),
        (["--seed=1", "--seeds=1,2"], "not both"),
        (["--seeds=1,1"], "a seed twice"),
        (["--row=A:", "--row=B: model=stack parts=A"], "'A' cannot be a part of 'B'"),
        (["--row=A: model=absent.Kind"], "Cannot import the model 'absent.Kind'"),
        (["--row=A: model=json.JSONDecoder"], "must be a subclass of cloze.models.kinds.Kind"),
        (["--perspectives=json.Absent"], "has no class Absent"),
        (["--init_from=nowhere"], "--init_from=nowhere is not a finished run"),
    ],
)
def test_what_would_do_nothing_or_mislead_is_refused(arguments, message):
    with pytest.raises(ClozeError, match=message):
        from_arguments(*arguments)


def test_an_experiments_own_flagfile_cannot_hold_a_flag_that_is_not_read(tmp_path):
    (tmp_path / "a.flags").write_text("--flagfile=flags/paper.flags\n--order=3\n--row=A:")
    with pytest.raises(ClozeError, match="reads --order"):
        from_arguments(f"--flagfile={tmp_path / 'a.flags'}")


def test_a_stack_and_all_under_it_are_kept_from_the_training_passages():
    rows = [
        "A: model=pmi",
        "B: model=lsa",
        "C: model=interpolation parts=A,B",
        "D: model=stack parts=C",
        "E: model=pmi",
    ]
    filters = values("leak_filter", "--leak_filter=paper", *(f"--row={row}" for row in rows))
    assert filters == ["disjoint", "disjoint", None, "disjoint", "paper"]


def test_a_row_may_hold_a_windows_path():
    assert values("ngram_corpus", r"--row=A: ngram_corpus=C:\texts\new") == [r"C:\texts\new"]


def test_help_is_grouped_by_kind_and_the_version_is_shown(call):
    sections = call("train", "--help").out.split("\nmodel=")
    (pmi,) = (section for section in sections if section.startswith("pmi:"))
    assert "--seeds" in sections[0] and "--stems" in pmi and "--gamma" not in pmi + sections[0]
    assert call("--version").out == call("train", "--version").out
    assert call("--version").out.startswith("cloze 0.")


def test_an_optional_row_is_left_out_only_for_a_corpus_that_must_be_brought(call):
    rows = [
        "--row=Here: model=pmi background=sample/text.txt optional=true",
        "--row=Absent: model=pmi background=sample/text.txt+my-novels optional=true",
        "--row=Both: model=interpolation parts=Here,Absent",
    ]
    run = call("train", "--dataset=sample/questions", *rows)
    assert list(call.rows()) == ["Here"]
    assert "'Absent' is left out, as it needs my-novels" in run.err
    assert "'Both' is left out, as it needs Absent" in run.err
    assert "my-novels" in call("train", "--dataset=sample/questions", *rows, "--rows=Absent", fails=True).err
