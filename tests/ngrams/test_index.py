import collections

import numpy as np
import pytest

from cloze.ngrams.build import build_index
from cloze.ngrams.index import CONTEXTS, NgramIndex
from cloze.text.corpus import BLANK, BOUNDARY


@pytest.fixture(scope="module")
def corpus(corpus_of):
    rng = np.random.default_rng(0)
    return corpus_of(*(" ".join(map(str, rng.zipf(1.7, rng.integers(0, 80)) % 30)) for _ in range(100)))


@pytest.fixture(scope="module")
def truth(corpus):
    documents = [ids.tolist() for ids in corpus.documents()]
    return collections.Counter(
        tuple(d[at : at + n]) for d in documents for n in range(1, 6) for at in range(len(d) - n + 1)
    )


@pytest.mark.parametrize("shard_keys", [10**9, 2000])
def test_counts_are_exact(corpus, truth, tmp_path, shard_keys):
    build_index(corpus, tmp_path, shard_keys)
    grams = np.int32([[*gram, *[BOUNDARY] * (5 - len(gram))] for gram in [*truth, [BLANK]]])
    nothing = np.zeros((1, 1), np.int32)
    counts = NgramIndex(tmp_path).around(nothing, nothing, grams[None, None], corpus.hashes)
    assert counts[0, 0, :, 0].tolist() == [*truth.values(), 0]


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


@pytest.mark.parametrize("share", [0.0, 0.3, 0.77])
def test_an_interrupted_build_resumes_to_the_same_bytes(corpus, tmp_path, share):
    build_index(corpus, tmp_path, 1000)
    whole = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (tmp_path / "index.json").unlink()
    for name, kept in (("ends.bin", share), ("entries.bin", share + 0.15)):
        (tmp_path / name).write_bytes(whole[tmp_path / name][: int(kept * len(whole[tmp_path / name]))])
    build_index(corpus, tmp_path, 1000)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == whole
