import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import cloze
from cloze.data import leaks, overlap
from cloze.data.catalog import Catalog
from cloze.data.store import Store, describe_corpus
from cloze.errors import ClozeError
from cloze.text.corpus import Corpus


def test_both_measures_match_their_definitions(corpus_of, monkeypatch):
    monkeypatch.setattr(overlap, "_BLOCK_TOKENS", 500)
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
    assert set(leaks.find_copies(*corpora, "near_copy")) == contained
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


def test_one_corpus_can_be_filtered_strictly_beside_the_papers_filter(store):
    assert store.corpus("text:strict", 0, "paper") == store.corpus("text", 0, "strict")
    assert store.catalog.is_present("text:strict")
    assert store.plan([("text:strict", 0, False, "paper")], []).minutes == 0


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
    assert leaks.find_copies(novels, corpus_of(sentence), "near_copy") == [(1, 0)]


INNOCENT = ["A dog sat by the fire.", "Thank you.", "Nobody knew what the weather would do next week."]


def sentences_of(text):
    return re.split(r"(?<=[.?!]) +", text)


def write_corpus(folder, name, texts):
    (folder / f"{name}.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))


def texts_of(folder):
    corpus = Corpus.load(folder)
    return sorted(" ".join(corpus.words[word] for word in document) for document in corpus.documents())


@pytest.mark.parametrize("leak_filter", ["strict", "paper", "disjoint"])
@pytest.mark.parametrize("sentences_in_record", [1, 2, 4, 1000])
def test_a_passage_is_dropped_however_it_is_stored(store, tmp_path, leak_filter, sentences_in_record):
    sentences = sentences_of(store.splits["test"][2].filled())
    starts = range(0, len(sentences), sentences_in_record)
    records = [" ".join(sentences[start : start + sentences_in_record]) for start in starts] + INNOCENT
    random.Random(0).shuffle(records)
    write_corpus(tmp_path, "scattered", records)
    write_corpus(tmp_path, "innocent", INNOCENT)
    assert texts_of(store.corpus("scattered", 0, leak_filter)) == texts_of(store.corpus("innocent", 0, leak_filter))
    assert store.copied("test", ["scattered"]) == {2}


STORY = [
    "Ravi kept a small goat behind the old mill.",
    "Every morning he fed it three figs from a tin.",
    "His sister painted the shed purple last spring.",
    "Why purple?",
    "The neighbours called the animal Captain for fun.",
    "In winter it slept beside the stove all night.",
    "Nobody in the village ever chased it again.",
]
WHOLE = " ".join(STORY)
RETOLD = " ".join(STORY[:5]) + " Then came floods, storms, wolves and several tax collectors."


@pytest.mark.parametrize(
    ("records", "similar", "near_copy"),
    [
        ([STORY[0], *INNOCENT], [], []),
        ([" ".join(STORY[:5])], [], [0]),
        (STORY[:5], [], range(5)),
        ([WHOLE, RETOLD], [0], [0, 1]),
        ([RETOLD, WHOLE, *STORY], range(1, 9), range(9)),
        ([" ".join(STORY[:6]), STORY[6]], [0, 1], [0, 1]),
        ([*STORY, *map(str.upper, STORY)], range(14), range(14)),
        ([sentence.replace("Ravi", "Tom") for sentence in STORY], range(7), range(7)),
        (sorted(set(WHOLE.split())), [], []),
    ],
    ids=["one", "most", "most apart", "retold", "all ways", "uneven", "twice", "edited", "word list"],
)
def test_fragments_are_judged_as_the_document_that_they_make(corpus_of, records, similar, near_copy):
    for rule, expected in (("similar", similar), ("near_copy", near_copy)):
        pairs = leaks.find_copies(corpus_of(*records), corpus_of(WHOLE), rule)
        assert [document for document, _ in pairs] == list(expected), rule


@pytest.mark.parametrize("rule", ["similar", "near_copy"])
def test_a_dialogue_of_short_lines(corpus_of, rule):
    lines = ["Hi, Tom.", "Who is it?", "Only me.", "Come in!", "Sit down."]
    pairs = leaks.find_copies(corpus_of("Tom", "Go away.", *reversed(lines)), corpus_of(" ".join(lines)), rule)
    assert [document for document, _ in pairs] == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("leak_filter", ["strict", "paper"])
def test_further_tests_are_kept_out_of_all_training_text(store, tmp_path, leak_filter):
    passage = store.splits["train"][0]
    (tmp_path / "extra.jsonl").write_text((tmp_path / "exams" / "train.jsonl").read_text().splitlines()[0])
    write_corpus(tmp_path, "scattered", sentences_of(passage.filled()) + INNOCENT)
    with_extra = Store(store.catalog, "exams", also=["extra.jsonl"])
    assert with_extra.digest == store.digest
    assert passage in store.labelled(leak_filter)
    assert with_extra.labelled(leak_filter) == store.labelled(leak_filter)[1:]
    assert len(texts_of(with_extra.corpus("train", 0, leak_filter))) == len(with_extra.labelled(leak_filter))
    assert len(texts_of(with_extra.corpus("scattered", 0, leak_filter))) == len(INNOCENT)


def test_the_datasets_own_test_as_a_further_one_leaves_the_papers_filter_as_it_is(store):
    twice = Store(store.catalog, "exams", also=["exams"])
    assert twice.corpus("text", 0, "paper") == store.corpus("text", 0, "paper")
    assert twice.labelled("paper") == store.labelled("paper")
