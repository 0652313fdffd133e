"""The speed of tokenising, and of building and reading the n-gram index."""

import itertools
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cloze import storage
from cloze.benchmarks.measure import Figure, Setup, private_memory, rates
from cloze.data.catalog import Catalog
from cloze.data.store import describe_corpus, tokenise
from cloze.errors import ClozeError
from cloze.ngrams.build import build_index
from cloze.ngrams.index import CONTEXTS, NgramIndex
from cloze.text.corpus import BOUNDARY, Corpus
from cloze.text.tokenizer import Tokenizer, nltk_tokens

_COMPARED_EVERY = 20


def measure_tokenising(setup: Setup) -> list[Figure]:
    return tokenising(setup.catalog, setup.corpora, setup.tokens[0])


def measure_index(setup: Setup) -> list[Figure]:
    folders = [prepared(setup.catalog, setup.corpora, size) for size in setup.tokens]
    return [figure for folder in folders for figure in index(folder, setup.seconds)]


def _documents(catalog: Catalog, corpora: Sequence[str]) -> Iterator[str]:
    return itertools.chain.from_iterable(catalog.corpus(name)[1]() for name in corpora)


def tokenising(catalog: Catalog, corpora: Sequence[str], size: int) -> list[Figure]:
    """Ours starts with nothing remembered. NLTK, whose speed does not depend on size, does every 20th document."""
    tokenizer, seconds, tokens, sample = Tokenizer(), 0.0, 0, []
    for number, document in enumerate(_documents(catalog, corpora)):
        start = time.perf_counter()
        ids = tokenizer.encode(document)
        seconds, tokens = seconds + time.perf_counter() - start, tokens + len(ids)
        if number % _COMPARED_EVERY == 0:
            sample.append((document, ids))
        if tokens >= size:
            break
    start = time.perf_counter()
    expected = [nltk_tokens(document) for document, _ in sample]
    yardstick = sum(map(len, expected)) / (time.perf_counter() - start)
    words = tokenizer.words
    if expected != [[words[word] for word in ids] for _, ids in sample]:
        raise ClozeError("The tokenizer's tokens differ from NLTK's")
    return [Figure(f"Tokenising {tokens / 1e6:.0f}M tokens", tokens / seconds, "tokens/s", yardstick)]


def prepared(catalog: Catalog, corpora: Sequence[str], size: int) -> Path:
    """The corpora, one after another, tokenised up to `size` tokens."""
    stamps = [catalog.corpus(name)[0] for name in corpora]
    return storage.Cache(catalog.cache_dir).entry(
        "corpus", [stamps, size], lambda to: tokenise("+".join(corpora), _documents(catalog, corpora), size, to)
    )


def index(folder: Path, seconds: float) -> list[Figure]:
    """Builds an index from tokens on disk, then looks up the n-grams around random places of the corpus."""
    tokens = int(describe_corpus(folder)["tokens"])
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, private_memory() as memory:
        start = time.perf_counter()
        corpus = Corpus.load(folder)
        build_index(corpus, Path(scratch))
        elapsed, disk = time.perf_counter() - start, sum(file.stat().st_size for file in Path(scratch).iterdir())
        built, rng = NgramIndex(Path(scratch)), np.random.default_rng(0)
        built.preload()

        def look_up() -> float:
            windows = corpus.tokens[rng.integers(len(corpus.tokens) - 9, size=(1024, 1)) + np.arange(9)].astype(
                np.int32
            )
            options = np.ascontiguousarray(windows[:, 4, None, None, None])
            built.around(windows, np.full((len(windows), 1), 4, np.int32), options, corpus.hashes)
            return (options != BOUNDARY).sum() * len(CONTEXTS)

        speed = rates({"look-ups": look_up}, seconds / 4)["look-ups"]
    name = f"Index of {tokens / 1e6:.0f}M tokens"
    return [
        Figure(f"{name}: building", tokens / elapsed, "tokens/s"),
        Figure(f"{name}: time", elapsed, "s"),
        Figure(f"{name}: private memory", max(memory), "GB"),
        Figure(f"{name}: disk", disk / 1e9, "GB"),
        Figure(f"{name}: look-ups", speed, "n-grams/s"),
    ]
