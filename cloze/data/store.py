"""The prepared data of one dataset. All training text passes the leak filter here, and everything slow is cached."""

import functools
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import progress, storage
from cloze.data import datasets, files, overlap
from cloze.data.catalog import Catalog
from cloze.data.plan import Plan
from cloze.errors import ClozeError
from cloze.ngrams.build import build_index
from cloze.ngrams.index import NgramIndex
from cloze.passage import LEVELS, Passage, answers
from cloze.text.corpus import Corpus, join, write_corpus
from cloze.text.tokenizer import Tokenizer
from cloze.text.vectors import Vectors

TRAINING_PASSAGES, RANDOM_VECTORS = "train", "random"


class Store:
    """A dataset, the further tests that are scored beside it, and the text that may be trained on.

    Attributes:
        splits: the passages of "train", "valid" and "test", as they were read. A split that the dataset lacks is empty.
        also: the passages of each further test, by its name.
        digest: identifies the dataset's questions.
    """

    def __init__(self, catalog: Catalog, dataset: str, also: Sequence[str] = (), split: str = "test") -> None:
        self.catalog = catalog
        self.cache = storage.Cache(catalog.cache_dir)
        self.splits = datasets.read_splits(catalog.require(dataset))
        self.also = {name: self.other_test(name, split) for name in also}
        contents = [(name, *content(passage)) for name, passages in self.splits.items() for passage in passages]
        self.digest = storage.digest(contents)

    def plan(self, corpora: Sequence[tuple[str, int, bool]], vectors: Sequence[str]) -> Plan:
        """What is left to do for these corpora, each (name, words, whether it is indexed), and these vectors."""
        plan = Plan(self.catalog.cache_dir, self.catalog.downloads)
        indexed = {(name, words) for name, words, is_indexed in corpora if is_indexed}
        for name, words in sorted({(name, words) for name, words, _ in corpora if name != TRAINING_PASSAGES}):
            tokens = self.catalog.plan_corpus(name, words, plan)
            plan.add_tokenising(tokens)
            plan.add_filtering(tokens)
            if (name, words) in indexed:
                plan.add_index(tokens)
        for name in sorted(set(vectors) - {RANDOM_VECTORS}):
            if not self.catalog.is_present(name):
                self.catalog.plan_download(name, plan)
                plan.add_vectors()
        return plan

    def require(self, corpora: Iterable[str], vectors: Iterable[str]) -> None:
        """Finds or fetches these without preparing any, so that one that is missing is reported within seconds."""
        for name in sorted(set(corpora) - {TRAINING_PASSAGES}):
            self.catalog.corpus(name)
        for name in set(vectors) - {RANDOM_VECTORS}:
            self.catalog.require(name)

    def other_test(self, name: str, split: str) -> list[Passage]:
        """A dataset's split or a file. `NAME:LEVEL` keeps the passages of one level."""
        dataset, _, level = name.rpartition(":") if name.rpartition(":")[2] in LEVELS else (name, "", "")
        passages = datasets.read_questions(self.catalog.require(dataset), split)
        kept = [passage for passage in passages if level in ("", passage.level)]
        if not answers(kept):
            raise ClozeError(f"{name} has no questions to mark")
        return kept

    def labelled(self, leak_filter: str) -> list[Passage]:
        """The training passages. The paper's filter keeps all, and the others drop copies of held-out ones."""
        if not self.splits["train"]:
            raise ClozeError("This kind of model needs labelled questions, and the dataset has no training split")
        dropped = self._leaks(self._tokenised(TRAINING_PASSAGES, 0), "strict") if leak_filter != "paper" else set()
        kept = [passage for number, passage in enumerate(self.splits["train"]) if number not in dropped]
        if not kept:
            raise ClozeError("Every training passage is a near-copy of one in the validation or test split")
        return [passage.single_gaps() for passage in kept]

    def corpus(self, name: str, words: int, leak_filter: str) -> Path:
        """The folder of a tokenised corpus: about its first `words` words (0 for all), less what leaks."""
        whole = self._tokenised(name, words)
        if name == TRAINING_PASSAGES and leak_filter == "paper":
            return whole

        def make(folder: Path) -> None:
            corpus, dropped = Corpus.load(whole), self._leaks(whole, leak_filter)
            if len(dropped) == len(corpus):
                raise ClozeError(f"Every document of the corpus {name!r} copies a passage of the dataset")
            if dropped:
                progress.say(f"The {leak_filter} leak filter drops {len(dropped):,} of {name}'s {len(corpus):,} texts")
            kept = (corpus[number] for number in range(len(corpus)) if number not in dropped)
            write_corpus(folder, kept, lambda: corpus.words)

        return self.cache.entry("filtered", [whole.name, self.digest, leak_filter], make)

    def background(self, sources: Any) -> dict[str, Path]:
        return {name: self.corpus(name, sources.background_words, sources.leak_filter) for name in sources.background}

    def background_texts(self, sources: Any) -> list[Corpus]:
        return list(map(Corpus.load, self.background(sources).values()))

    def ngram_corpus(self, sources: Any) -> Path:
        return self.corpus(sources.ngram_corpus, sources.ngram_words, sources.leak_filter)

    def index(self, corpus: Path) -> NgramIndex:
        def make(folder: Path) -> None:
            build_index(Corpus.load(corpus), folder)

        return NgramIndex(self.cache.entry("index", describe_corpus(corpus), make, resumable=True))

    def vectors(self, name: str, most: int) -> Path:
        path = self.catalog.require(name)
        return self.cache.entry("vectors", [files.stamp(path), most], lambda to: Vectors.read(path, most).save(to))

    def copied(self, split: str, corpora: Sequence[str]) -> set[int] | None:
        """Which passages of a split have a near-copy in one of these corpora, unfiltered. None if there are none."""
        present = [name for name in corpora if name != TRAINING_PASSAGES or self.splits["train"]]
        pairs = (self._pairs(self._tokenised(name, 0), (split,), "strict") for name in present)
        return {passage for found in pairs for _, passage in found} if present else None

    def _leaks(self, corpus: Path, leak_filter: str) -> set[int]:
        splits = ("valid", "test") if leak_filter == "strict" else datasets.SPLITS
        return {document for document, _ in self._pairs(corpus, splits, leak_filter)}

    def _pairs(self, corpus: Path, splits: Sequence[str], leak_filter: str) -> list[list[int]]:
        def make(folder: Path) -> None:
            tokenizer = Tokenizer()
            tokens = join(tokenizer.encode(passage.filled()) for split in splits for passage in self.splits[split])
            find = overlap.similar_pairs if leak_filter == "paper" else overlap.near_copies
            pairs = list(find(Corpus.load(corpus), Corpus(tokenizer.words, tokens)))
            storage.write_record(folder / "pairs.json", {"pairs": pairs})

        folder = self.cache.entry("overlap", [corpus.name, self.digest, splits, leak_filter], make)
        return storage.read_record(folder / "pairs.json")["pairs"]

    def _tokenised(self, name: str, words: int) -> Path:
        filled = self.digest, lambda: map(Passage.filled, self.splits["train"])
        stamp, documents = filled if name == TRAINING_PASSAGES else self.catalog.corpus(name)
        return self.cache.entry("corpus", [stamp, words], lambda to: tokenise(name, documents(), words, to))


def content(passage: Passage) -> tuple[Any, ...]:
    """What a model's results depend on."""
    return passage.segments, [(blank.options, blank.answer) for blank in passage.single_gaps().blanks]


def tokenise(name: str, documents: Iterable[str], words: int, folder: Path) -> None:
    """Writes a corpus, up to the document that completes the budget of `words` tokens (0 for no limit)."""
    tokenizer = Tokenizer()

    def encoded() -> Iterator[np.ndarray]:
        count = 0
        with progress.bar(f"Tokenising {name}", unit=" tokens", unit_scale=True) as bar:
            for ids in map(tokenizer.encode, documents):
                yield ids
                count += len(ids)
                bar.update(len(ids))
                if 0 < words <= count:
                    break
        if not count:
            raise ClozeError(f"The corpus {name!r} holds no text")

    write_corpus(folder, encoded(), lambda: tokenizer.words)


def describe_corpus(folder: Path) -> dict[str, int | str]:
    """Its documents, tokens and distinct words, and a digest of its content."""
    return storage.read_record(folder / "corpus.json")


@functools.cache  # it reads the whole matrix, and a cache entry never changes
def describe_vectors(folder: Path) -> dict[str, int | str]:
    vectors = Vectors.load(folder)
    content = hashlib.sha256(json.dumps(vectors.words).encode() + vectors.matrix.tobytes())
    return {"distinct": len(vectors.words), "digest": content.hexdigest()[:12]}
