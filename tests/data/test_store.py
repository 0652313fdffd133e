"""Names, joined corpora and plans."""

import os
import shutil
import types
from pathlib import Path

import psutil
import pytest

import cloze
from cloze import ClozeError
from cloze.data.catalog import Catalog
from cloze.data.store import Store, describe_corpus

PACKAGE = Path(cloze.__file__).parent


@pytest.fixture
def catalog(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TFDS_DATA_DIR", raising=False)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "a.jsonl").write_text('{"text": "One red hen."}\n{"text": "Two red hens."}\n')
    (tmp_path / "data" / "b.jsonl").write_text('{"text": "One blue cow."}\n{"text": "Six cows."}\n')
    return Catalog(tmp_path / "data", tmp_path / "cache")


@pytest.fixture
def store(catalog):
    return Store(catalog, "sample/questions")


@pytest.mark.parametrize("name", ["./exam.txt", "exam.txt", "data/../exam.txt"])
def test_a_path_means_that_path(catalog, name):
    Path("exam.txt").write_text("named")
    Path("data/exam.txt").write_text("shadow")
    assert catalog.require(name).read_text() == "named"


def test_a_missing_path_is_not_looked_for_elsewhere(catalog):
    Path("data/exam.txt").write_text("shadow")
    with pytest.raises(ClozeError, match=r"no file or folder called '\./exam\.txt'$"):
        catalog.require("./exam.txt")
    assert catalog.require("exam.txt") == catalog.require("EXAM") == catalog.data_dir / "exam.txt"


def test_a_bare_name_is_in_the_data_folder_first(catalog):
    Path("a").mkdir()
    assert catalog.find("a") == catalog.data_dir / "a.jsonl"
    assert catalog.find("./a") == Path("a")


@pytest.mark.parametrize("name", ["text", "models", "cloze", "errors.py", "sample/../text", ""])
@pytest.mark.parametrize("folder", [None, PACKAGE, PACKAGE.parent])
def test_a_name_is_never_the_packages_source(catalog, monkeypatch, name, folder):
    if folder:
        monkeypatch.chdir(folder)
    assert catalog.find(name) is None
    assert catalog.find("sample/text.txt").samefile(PACKAGE / "sample" / "text.txt")


def test_joined_corpora_are_the_same_as_one_folder(store, catalog):
    assert describe_corpus(store.corpus("a+b", 0, "strict")) == describe_corpus(store.corpus("./data", 0, "strict"))
    assert describe_corpus(store.corpus("a+b", 8, "strict"))["documents"] == 2  # the first of each
    assert catalog.is_present("a+b") and not catalog.is_present("a+wikipedia")
    with pytest.raises(ClozeError, match="called 'c'"):
        store.corpus("a+c", 0, "strict")


def test_a_file_may_have_a_plus_in_its_name(store):
    Path("data/a+b.txt").write_text("Its own text")
    assert describe_corpus(store.corpus("a+b", 0, "strict"))["tokens"] == 3


def test_two_gap_items_stay_whole_until_they_are_trained_on(catalog):
    Path("gaps").mkdir()
    for split, text in (("train", "She is ___ honest woman and ___ friend."), ("test", "I saw ___ owl in ___ tree.")):
        Path(f"gaps/{split}.csv").write_text(f"question,A,B,answer\n{text},an; a,a; an,A\n")
    store = Store(catalog, "gaps")
    assert [len(store.splits[split][0].blanks) for split in ("train", "test")] == [1, 1]
    assert len(store.labelled("strict")[0].blanks) == 2


def test_a_plan_does_nothing_and_counts_only_what_is_left(store, catalog):
    def plan(leak_filter="strict"):
        return store.plan([("a+b", 0, True, leak_filter), ("a", 0, False)], ["random"])

    sizes = [plan().disk_bytes]
    assert not catalog.cache_dir.exists()
    store.corpus("a", 0, "strict")
    sizes.append(plan().disk_bytes)
    corpus = store.corpus("a+b", 0, "strict")
    sizes.append(plan().disk_bytes)
    store.index(corpus)
    assert sizes[0] > sizes[1] > sizes[2] > plan().disk_bytes == plan().minutes == 0
    assert plan("paper").minutes > 0


def test_a_plan_lists_downloads_and_stops_at_a_small_disk(store, monkeypatch):
    plan = store.plan([("wikipedia", 0, True)], ["glove.840B.300d"])
    assert plan.downloads == ["wikipedia (21.5 GB)", "glove.840B.300d.zip (2.2 GB)"]
    assert store.plan([("wikipedia", 200_000_000, True)], []).downloads == ["wikipedia (1.0 GB)"]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: types.SimpleNamespace(free=plan.disk_bytes))
    plan.require_room()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: types.SimpleNamespace(free=10**10))
    with pytest.raises(ClozeError, match=r"has 10\.0 GB free"):
        plan.require_room()


@pytest.mark.parametrize(("corpora", "vectors"), [([("a+novels", 0, False)], []), ([], ["novels"])])
def test_a_plan_names_what_cannot_be_had(store, corpora, vectors):
    with pytest.raises(ClozeError, match="'novels'"):
        store.plan(corpora, vectors)


@pytest.mark.skipif(not psutil.LINUX, reason="simulates Windows by reading Linux's list of mapped files")
def test_nothing_is_moved_while_it_is_open_or_mapped(store, monkeypatch):
    moved = []
    replace = Path.replace

    def replace_as_windows_does(source, target):
        in_use = Path("/proc/self/maps").read_text() + str(psutil.Process().open_files())
        assert str(source) not in in_use and f"{target}\n" not in in_use
        moved.append(target.name.split("-")[0])
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_as_windows_does)
    monkeypatch.delattr(os, "fork")
    store.index(store.corpus("a+b", 0, "strict")).preload()
    assert {"corpus", "overlap", "filtered", "index"} <= set(moved)
