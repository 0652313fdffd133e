"""The speed of turning files into tokens, and of building and reading the n-gram index."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cloze import storage
from cloze.benchmarks.measure import Figure, Setup, private_memory, rates
from cloze.data.store import describe_corpus
from cloze.data.tokenising import tokenise
from cloze.errors import ClozeError
from cloze.ngrams.build import build_index
from cloze.ngrams.index import CONTEXTS, NgramIndex
from cloze.ngrams.keys import ORDER
from cloze.text.corpus import BOUNDARY, Corpus
from cloze.text.tokenizer import nltk_tokens

_NLTK_TOKENS = 1_000_000
_WINDOWS = 1024  # looked up at a time


def measure_tokenising(setup: Setup) -> list[Figure]:
    """From the files to tokens on disk, on every core. NLTK does a sample of the same documents, on one."""
    setup.catalog.cache_dir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=setup.catalog.cache_dir) as scratch:
        start = time.perf_counter()
        _tokenise(setup, setup.tokens[0], Path(scratch))
        seconds = time.perf_counter() - start
        tokens = int(describe_corpus(Path(scratch))["tokens"])
        yardstick = _nltk_rate(setup, Path(scratch), every=max(1, tokens // _NLTK_TOKENS))
    return [Figure(f"Tokenising {tokens / 1e6:.0f}M tokens", tokens / seconds, "tokens/s", yardstick)]


def _documents(setup: Setup) -> Iterator[str]:
    return itertools.chain.from_iterable(map(setup.catalog.documents, setup.corpora))


def _tokenise(setup: Setup, tokens: int, folder: Path) -> None:
    tokenise("+".join(setup.corpora), _documents(setup), tokens, folder)


def _nltk_rate(setup: Setup, folder: Path, every: int) -> float:
    """Also checks that NLTK gives the tokens that are in the folder."""
    corpus = Corpus.load(folder)
    sample = list(itertools.islice(_documents(setup), 0, len(corpus), every))
    nltk_tokens("This imports NLTK.")
    start = time.perf_counter()
    expected = [nltk_tokens(document) for document in sample]
    seconds = time.perf_counter() - start
    for number, tokens in zip(range(0, len(corpus), every), expected, strict=True):
        if [corpus.words[word] for word in corpus[number]] != tokens:
            raise ClozeError(f"The tokens of document {number} differ from NLTK's")
    return sum(map(len, expected)) / seconds


def measure_index(setup: Setup) -> list[Figure]:
    """For each size, builds an index from tokens on disk, then looks up the n-grams around random places."""
    figures = []
    for tokens in setup.tokens:
        corpus = _prepared(setup, tokens)
        with tempfile.TemporaryDirectory(dir=corpus.parent) as scratch:
            figures += _index_figures(corpus, Path(scratch), setup.seconds)
    return figures


def _prepared(setup: Setup, tokens: int) -> Path:
    cache = storage.Cache(setup.catalog.cache_dir)
    stamps = [setup.catalog.stamp(name) for name in setup.corpora]
    return cache.entry("corpus", [stamps, tokens], lambda folder: _tokenise(setup, tokens, folder))


def _index_figures(corpus_folder: Path, folder: Path, seconds: float) -> list[Figure]:
    """The index is unmapped when this returns, so that Windows can remove its folder."""
    with private_memory() as memory:
        start = time.perf_counter()
        corpus = Corpus.load(corpus_folder)
        build_index(corpus, folder)
        build_seconds = time.perf_counter() - start
    tokens = int(describe_corpus(corpus_folder)["tokens"])
    disk_bytes = sum(file.stat().st_size for file in folder.iterdir())
    name = f"Index of {tokens / 1e6:.0f}M tokens"
    return [
        Figure(f"{name}: building", tokens / build_seconds, "tokens/s"),
        Figure(f"{name}: private memory", max(memory), "GB"),
        Figure(f"{name}: disk", disk_bytes / tokens, "bytes a token"),
        Figure(f"{name}: look-ups", _look_up_rate(NgramIndex(folder), corpus, seconds), "n-grams/s"),
    ]


def _look_up_rate(index: NgramIndex, corpus: Corpus, seconds: float) -> float:
    rng = np.random.default_rng(0)
    width, middle = 2 * ORDER - 1, ORDER - 1
    positions = np.full((_WINDOWS, 1), middle)

    def look_up() -> float:
        starts = rng.integers(len(corpus.tokens) - width, size=(_WINDOWS, 1))
        windows = corpus.tokens[starts + np.arange(width)]
        options = windows[:, middle, None, None, None]
        index.around(windows, positions, options, corpus.hashes)
        return (options != BOUNDARY).sum() * len(CONTEXTS)

    index.preload()
    return rates({"look-ups": look_up}, seconds / 4)["look-ups"]
