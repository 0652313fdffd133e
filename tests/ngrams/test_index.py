import collections
import mmap
import os
import tarfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from cloze import ClozeError, storage
from cloze.data.catalog import Catalog
from cloze.data.store import Store, describe_corpus
from cloze.ngrams import mapped
from cloze.ngrams.build import build_index
from cloze.ngrams.index import CONTEXTS, NgramIndex
from cloze.text.corpus import BLANK, BOUNDARY, Corpus, join


@pytest.fixture(scope="module")
def corpus(corpus_of):
    rng = np.random.default_rng(0)
    return corpus_of(*(" ".join(map(str, rng.zipf(1.7, rng.integers(0, 80)) % 30)) for _ in range(100)))


@pytest.fixture(scope="module")
def truth(corpus):
    return count_ngrams(corpus)


def count_ngrams(corpus):
    documents = [ids.tolist() for ids in corpus.documents()]
    return collections.Counter(
        tuple(d[at : at + n]) for d in documents for n in range(1, 6) for at in range(len(d) - n + 1)
    )


@pytest.mark.parametrize("shard_keys", [10**9, 2000])
def test_counts_are_exact(corpus, truth, tmp_path, shard_keys):
    build_index(corpus, tmp_path, shard_keys)
    assert counts_of(NgramIndex(tmp_path), [*truth, [BLANK]], corpus.hashes).tolist() == [*truth.values(), 0]


def test_counts_around_options(corpus, truth, tmp_path):
    build_index(corpus, tmp_path, 4000)
    rng = np.random.default_rng(1)
    common = np.argsort(-np.bincount(corpus.tokens)[2:])[:2] + 2
    windows = rng.choice([*common, BLANK], (40, 11), p=[0.7, 0.2, 0.1]).astype(np.int32)
    windows[::3, 8:] = BOUNDARY
    positions = rng.integers(8, size=(40, 2), dtype=np.int32)
    options = rng.choice(common, (40, 2, 3, 3)).astype(np.int32) * (np.arange(3) < rng.integers(4, size=(40, 2, 3, 1)))
    counts = NgramIndex(tmp_path).around(windows, positions, options, corpus.hashes)
    for row, blank, option in np.ndindex(40, 2, 3):
        at, phrase = positions[row, blank], [word for word in options[row, blank, option] if word]
        for context, (before, after) in enumerate(CONTEXTS):
            gram = (*windows[row, max(at - before, 0) : at], *phrase, *windows[row, at + 1 : at + 1 + after])
            whole = phrase and len(gram) == before + len(phrase) + after
            expected = min(truth[gram[start : start + 5]] for start in range(max(1, len(gram) - 4))) if whole else 0
            assert counts[row, blank, option, context] == expected
    assert counts[..., -5:].any()


def counts_of(index, grams, hashes):
    padded = np.int32([[*gram, *[BOUNDARY] * (5 - len(gram))] for gram in grams])
    nothing = np.zeros((1, 1), np.int32)
    return index.around(nothing, nothing, padded[None, None], hashes)[0, 0, :, 0]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough n-grams that fingerprints meet and slots run out, with counts on both sides of the tables' limit."""
    tokens = np.random.default_rng(0).zipf(1.2, 120_000) % 3000 + 2
    corpus = Corpus(["", "_", *map(str, range(3000))], join([tokens.astype(np.uint32)]))
    folder = tmp_path_factory.mktemp("large")
    build_index(corpus, folder, 200_000)
    return corpus, NgramIndex(folder)


@pytest.mark.parametrize("n", [2, 4])
def test_every_count_of_a_large_corpus_is_exact(large, n):
    corpus, index = large
    grams, counts = np.unique(np.lib.stride_tricks.sliding_window_view(corpus[0], n), axis=0, return_counts=True)
    assert np.array_equal(counts_of(index, grams.tolist(), corpus.hashes), counts)


def test_an_absent_ngram_is_seldom_counted(large):
    keys = np.random.default_rng(1).integers(2**64, size=300_000, dtype=np.uint64)
    counts = large[1]._counts(keys)
    assert np.count_nonzero(counts) < 25  # 5 are expected
    assert counts.max() <= 15


def test_an_ngram_takes_under_four_bytes(large):
    folder = large[1].folder
    size = sum(file.stat().st_size for file in folder.iterdir())
    assert size < 4 * storage.read_record(folder / "index.json")["ngrams"]


def test_a_corpus_with_no_common_ngram(corpus_of, tmp_path):
    corpus = corpus_of("one")
    build_index(corpus, tmp_path)
    index = NgramIndex(tmp_path)
    index.preload()
    assert counts_of(index, [[2], [2, 2]], corpus.hashes).tolist() == [1, 0]


@pytest.mark.parametrize("system", ["slow disk", "Windows"])
def test_the_same_counts_on_other_machines(corpus, truth, tmp_path, monkeypatch, system):
    monkeypatch.setattr(mapped, "_DISK_SECONDS", 0)
    if system == "Windows":
        for name in ("sysconf", "fork", "posix_fadvise"):
            monkeypatch.delattr(os, name, raising=False)
        for name in [name for name in dir(mmap) if name.startswith(("MADV_", "PROT_", "MAP_"))]:
            monkeypatch.delattr(mmap, name)
        monkeypatch.setattr(mapped, "_CAN_ADVISE", False)
    build_index(corpus, tmp_path)
    index = NgramIndex(tmp_path)
    index.preload()
    assert counts_of(index, truth, corpus.hashes).tolist() == list(truth.values())


def test_an_index_of_the_first_release_has_the_same_counts(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "format1" / "runs.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (model,) = tmp_path.glob("runs/mpnet-*/model")
    sources = storage.read_record(model / "model.json")
    store = Store(Catalog(tmp_path, tmp_path), "sample/questions")
    folder = store.corpus(sources["settings"]["ngram_corpus"], 0, "strict")
    assert describe_corpus(folder) == sources["corpora"]["ngrams"]
    corpus = Corpus.load(folder)
    truth = count_ngrams(corpus)
    assert counts_of(NgramIndex(model / "ngrams"), truth, corpus.hashes).tolist() == list(truth.values())


def test_a_later_layout_is_refused(tmp_path):
    storage.write_record(tmp_path / "index.json", {"layout": 3})
    with pytest.raises(ClozeError, match="Upgrade cloze"):
        NgramIndex(tmp_path)


def test_a_truncated_index_is_named(corpus, tmp_path):
    build_index(corpus, tmp_path)
    os.truncate(tmp_path / "rare.bin", 100)
    with pytest.raises(ClozeError, match=r"Cannot read .*rare\.bin"):
        NgramIndex(tmp_path)


@pytest.mark.parametrize("writes", [0, 1, 14, 15])
def test_an_interrupted_build_resumes_to_the_same_bytes(corpus, tmp_path_factory, monkeypatch, writes):
    whole, resumed = tmp_path_factory.mktemp("whole"), tmp_path_factory.mktemp("resumed")
    build_index(corpus, whole, 2500)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", mock.Mock(side_effect=[None] * writes + [KeyboardInterrupt]))
        build_index(corpus, resumed, 2500)
    build_index(corpus, resumed, 2500)
    assert all((resumed / file.name).read_bytes() == file.read_bytes() for file in whole.iterdir())
