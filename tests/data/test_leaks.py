import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import cloze
from cloze.data import overlap
from cloze.data.catalog import Catalog
from cloze.data.store import Store, describe_corpus
from cloze.errors import ClozeError
from cloze.text.corpus import Corpus


def test_both_measures_match_their_definitions(corpus_of, monkeypatch):
    monkeypatch.setattr(overlap, "_BLOCK", 500)
    rng = np.random.default_rng(0)
    passages = [rng.integers(300, size=rng.integers(1, 60)) for _ in range(30)]
    noisy = [
        np.where(rng.random(len(p)) < noise, rng.integers(300, size=len(p)), p)
        for p in passages
        for noise in (0.03, 0.08, 0.2)
    ]

    def pairs(measure):
        return {(i, j) for i, a in enumerate(noisy) for j, b in enumerate(passages) if measure(a.tolist(), b.tolist())}

    def grams(words):
        return {tuple(words[at : at + 5]) for at in range(len(words) - 4)}

    corpora = [corpus_of(*(" ".join(map(str, words)) for words in texts)) for texts in (noisy, passages)]
    similar = pairs(lambda a, b: len({*a} & {*b}) > 0.85 * len({*a, *b}))
    contained = pairs(lambda a, b: len(grams(a) & grams(b)) > max(0.3 * len(grams(b)), min(20, 0.8 * len(grams(b)))))
    assert set(overlap.similar_pairs(*corpora)) == similar
    assert set(overlap.near_copies(*corpora)) == contained
    assert similar != contained and all(20 < len(found) < len(noisy) for found in (similar, contained))


@pytest.fixture
def store(tmp_path, sample):
    shutil.copytree(Path(cloze.__file__).parent / "sample" / "questions", tmp_path / "exams")
    twin = (tmp_path / "exams" / "test.jsonl").read_text().splitlines()[1]
    with (tmp_path / "exams" / "train.jsonl").open("a") as file:
        file.write(twin)
    copy = sample["test"][0].filled()
    texts = [copy, "A long new opening that has quite different words in it entirely. " + copy, "Unrelated text."]
    (tmp_path / "text.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    return Store(Catalog(tmp_path, tmp_path / "cache"), "exams")


def test_the_strict_filter_drops_what_the_papers_leaves(store):
    kept = {rule: describe_corpus(store.corpus("text", 0, rule))["documents"] for rule in ("paper", "strict")}
    assert kept == {"paper": 2, "strict": 1}
    assert [len(store.labelled(rule)) for rule in ("paper", "strict")] == [21, 20]
    assert describe_corpus(store.corpus("train", 0, "strict"))["documents"] == 20
    assert store.copied("test", ["train", "text"]) == {0, 1}


def test_a_changed_file_is_prepared_again(store, tmp_path):
    before = store.corpus("text", 0, "strict")
    assert store.corpus("text", 0, "strict") == before
    (tmp_path / "text.jsonl").write_text('{"text": "Something else"}')
    assert "something" in Corpus.load(store.corpus("text", 0, "strict")).words


def test_a_truncated_cache_is_named(store):
    folder = store.corpus("text", 0, "strict")
    (folder / "tokens.bin").write_bytes(b"\0" * 4)
    with pytest.raises(ClozeError, match=f"{folder.name}.*made again"):
        Corpus.load(folder)


def test_a_sentence_leaks_only_if_nearly_all_of_it_is_there(corpus_of):
    sentence = "i do not think that it would be wise to open the window"
    novels = corpus_of("i do not think that it would be so . wise to open the window", f"he said {sentence} and left")
    assert list(overlap.near_copies(novels, corpus_of(sentence))) == [(1, 0)]
