"""The prepared data of one dataset. All training text passes the leak filter here, and everything slow is cached."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cloze import progress, storage
from cloze.data import datasets, files, glove, leaks
from cloze.data.catalog import STRICT_SUFFIX, Catalog
from cloze.data.plan import Plan
from cloze.data.tokenising import tokenise
from cloze.errors import ClozeError
from cloze.ngrams.index import NgramIndex
from cloze.ngrams.keys import LAYOUT
from cloze.passage import LEVELS, Passage, answers
from cloze.text.corpus import Corpus, join, write_corpus
from cloze.text.tokenizer import Tokenizer
from cloze.text.vectors import Vectors

TRAINING_PASSAGES, RANDOM_VECTORS = "train", "random"
_HELD_OUT = ("valid", "test")


class CorpusNeed(NamedTuple):
    """A corpus that an experiment will ask for."""

    name: str
    words: int
    indexed: bool
    leak_filter: str = "strict"


@dataclasses.dataclass(frozen=True)
class _Search:
    """Passages whose copies are looked for, and one of the rules of `leaks.find_copies`."""

    passages: Sequence[Passage]
    rule: str

    @functools.cached_property
    def key(self) -> list[Any]:
        return [storage.digest(list(map(content, self.passages))), self.rule, leaks.VERSION]

    @functools.cached_property
    def text(self) -> Corpus:
        tokenizer = Tokenizer()
        tokens = join(tokenizer.encode(passage.filled()) for passage in self.passages)
        return Corpus(tokenizer.words, tokens)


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
        self.also = {name: self._further_test(name, split) for name in also}
        contents = [(name, *content(passage)) for name, passages in self.splits.items() for passage in passages]
        self.digest = storage.digest(contents)

        held_out = self._passages_of(_HELD_OUT)
        everything = self._passages_of(datasets.SPLITS)
        self._dataset_searches = {
            "strict": _Search(held_out, "near_copy"),
            "disjoint": _Search(everything, "near_copy"),
            "paper": _Search(everything, "similar"),
        }
        # A further test that is part of the held-out splits, such as one level of them, follows the dataset's filter.
        known = {storage.digest(content(passage)) for passage in held_out} if also else set()
        further = [passage for test in self.also.values() for passage in test]
        self._also_search = _Search([one for one in further if storage.digest(content(one)) not in known], "near_copy")

    def require(self, corpora: Iterable[str], vectors: Iterable[str]) -> None:
        """Finds or fetches these without tokenising any, so that one that cannot be had is reported at once."""
        parts = {part for name in corpora for part in self.catalog.parts(name)}
        for part in sorted(parts - {TRAINING_PASSAGES}):
            if not self.catalog.is_present(part):
                next(self.catalog.documents(part), None)
        for name in set(vectors) - {RANDOM_VECTORS}:
            self.catalog.require(name)

    def _further_test(self, name: str, split: str) -> list[Passage]:
        """A dataset's split or a file. `NAME:LEVEL` keeps the passages of one level."""
        dataset, _, level = name.rpartition(":")
        if level not in LEVELS:
            dataset, level = name, ""
        passages = datasets.read_questions(self.catalog.require(dataset), split)
        kept = [passage for passage in passages if level in ("", passage.level)]
        if not answers(kept):
            raise ClozeError(f"{name} has no questions to mark")
        return kept

    def labelled(self, leak_filter: str) -> list[Passage]:
        """The training passages, with a blank for each gap, less those that copy a passage which is scored."""
        if not self.splits["train"]:
            raise ClozeError("This kind of model needs labelled questions, and the dataset has no training split")
        searches = self._searches(TRAINING_PASSAGES, ["paper" if leak_filter == "paper" else "strict"])
        dropped = set(self._leaking(self._tokenised(TRAINING_PASSAGES, 0), searches) if searches else ())
        kept = [passage for number, passage in enumerate(self.splits["train"]) if number not in dropped]
        if not kept:
            raise ClozeError("Every training passage is a near-copy of a validation or test passage")
        return [passage.single_gaps() for passage in kept]

    def corpus(self, name: str, words: int, leak_filter: str) -> Path:
        """The folder of a tokenised corpus: about its first `words` words (0 for all), less what leaks.

        `a+b+c` is several corpora as one. Each of them gets an equal share of the words. A name that ends
        in `:strict` passes the strict filter too.
        """
        filters = _filters(name, leak_filter)
        folders = {part: self._tokenised(part, share) for part, share in self._parts(name, words)}
        dropped = {part: self._leaking(folders[part], self._searches(part, filters)) for part in folders}
        if len(folders) == 1 and not any(dropped.values()):
            return next(iter(folders.values()))

        def make(folder: Path) -> None:
            for part, numbers in dropped.items():
                _report_drops(part, filters[-1], len(numbers), int(describe_corpus(folders[part])["documents"]))
            write_corpus(folder, ((Corpus.load(folders[part]), dropped[part]) for part in folders))

        return self.cache.entry("filtered", _filtered_key(folders.values(), dropped.values()), make)

    def index(self, corpus: Path) -> NgramIndex:
        def make(folder: Path) -> None:
            from cloze.ngrams.build import build_index  # Numba is slow to import

            build_index(Corpus.load(corpus), folder)

        return NgramIndex(self.cache.entry("index", _index_key(corpus), make, resumable=True))

    def vectors(self, name: str, most: int) -> Path:
        path = self.catalog.require(name)

        def make(folder: Path) -> None:
            glove.read_vectors(path, most).save(folder)

        return self.cache.entry("vectors", [files.stamp(path), most], make)

    def copied(self, split: str, corpora: Sequence[str]) -> set[int] | None:
        """Which passages of a split have a near-copy in one of these corpora, unfiltered. None without corpora."""
        parts = [part for name in corpora for part, _ in self._parts(name, 0)]
        parts = [part for part in parts if part != TRAINING_PASSAGES or self.splits["train"]]
        if not parts:
            return None
        search = _Search(self.splits[split], "near_copy")
        return {passage for part in parts for _, passage in self._copies(self._tokenised(part, 0), search)}

    def plan(self, corpora: Iterable[tuple[Any, ...]], vectors: Iterable[str]) -> Plan:
        """What is left to do for these corpora, each a `CorpusNeed` or a tuple like one, and these vectors.

        Nothing is prepared or downloaded. A name that is not here and cannot be downloaded raises ClozeError.
        """
        plan = Plan(self.catalog.cache_dir, self.catalog.downloads)
        needs = [CorpusNeed(*corpus) for corpus in corpora]
        parts = dict.fromkeys(part for need in needs for part in self._parts(need.name, need.words))
        tokens = {part: self._plan_tokens(*part, plan) for part in parts}
        for name, words, leak_filter in dict.fromkeys((need.name, need.words, need.leak_filter) for need in needs):
            size = sum(tokens[part] for part in self._parts(name, words))
            cached = self._cached_corpus(name, words, leak_filter)
            if not cached:
                plan.add_filtering(size)
            has_index = cached and self.cache.folder("index", _index_key(cached)).exists()
            if CorpusNeed(name, words, True, leak_filter) in needs and not has_index:
                plan.add_index(size)
        for name in sorted(set(vectors) - {RANDOM_VECTORS}):
            if not self.catalog.find(name):
                self.catalog.plan_file(name, plan)
                plan.add_vectors()
        return plan

    def _plan_tokens(self, name: str, words: int, plan: Plan) -> int:
        folder = self.cache.folder("corpus", self._corpus_key(name, words))
        if folder.exists():
            return int(describe_corpus(folder)["tokens"])
        if name == TRAINING_PASSAGES:
            return 0
        tokens = self.catalog.plan_corpus(name, words, plan)
        plan.add_tokenising(tokens)
        return tokens

    def _cached_corpus(self, name: str, words: int, leak_filter: str) -> Path | None:
        """What `corpus` would return, if that takes no work."""
        folders, dropped = [], []
        for part, share in self._parts(name, words):
            folder = self.cache.folder("corpus", self._corpus_key(part, share))
            searches = self._searches(part, _filters(name, leak_filter))
            searched = (self.cache.folder("overlap", [folder.name, search.key]) for search in searches)
            if not folder.exists() or not all(map(Path.exists, searched)):
                return None
            folders.append(folder)
            dropped.append(self._leaking(folder, searches))
        if len(folders) == 1 and not any(dropped):
            return folders[0]
        filtered = self.cache.folder("filtered", _filtered_key(folders, dropped))
        return filtered if filtered.exists() else None

    def _passages_of(self, splits: Sequence[str]) -> list[Passage]:
        return [passage for split in splits for passage in self.splits[split]]

    def _parts(self, name: str, words: int) -> list[tuple[str, int]]:
        """Each corpus that a name joins, with its share of the words."""
        names = self.catalog.parts(name)
        share = -(-words // len(names))
        return [(part, share) for part in names]

    def _searches(self, corpus: str, filters: Sequence[str]) -> list[_Search]:
        """What the filters look for. The paper's drops a training passage only if it copies a further test."""
        searches = [self._also_search]
        for leak_filter in filters:
            if corpus != TRAINING_PASSAGES or leak_filter != "paper":
                searches.append(self._dataset_searches[leak_filter])
        return [search for search in searches if search.passages]

    def _leaking(self, corpus: Path, searches: Sequence[_Search]) -> list[int]:
        return sorted({document for search in searches for document, _ in self._copies(corpus, search)})

    def _copies(self, corpus: Path, search: _Search) -> list[list[int]]:
        def make(folder: Path) -> None:
            pairs = leaks.find_copies(Corpus.load(corpus), search.text, search.rule)
            storage.write_record(folder / "pairs.json", {"pairs": pairs})

        folder = self.cache.entry("overlap", [corpus.name, search.key], make)
        return storage.read_record(folder / "pairs.json")["pairs"]

    def _corpus_key(self, name: str, words: int) -> list[Any]:
        return [self.digest if name == TRAINING_PASSAGES else self.catalog.stamp(name), words]

    def _tokenised(self, name: str, words: int) -> Path:
        def make(folder: Path) -> None:
            if name == TRAINING_PASSAGES:
                tokenise(name, map(Passage.filled, self.splits["train"]), words, folder)
            else:
                tokenise(name, self.catalog.documents(name), words, folder)

        return self.cache.entry("corpus", self._corpus_key(name, words), make)


def _filters(corpus: str, leak_filter: str) -> list[str]:
    """The other filters drop all that the strict one does."""
    return ["paper", "strict"] if leak_filter == "paper" and corpus.endswith(STRICT_SUFFIX) else [leak_filter]


def _filtered_key(folders: Iterable[Path], dropped: Iterable[list[int]]) -> list[Any]:
    """Filters and datasets that drop the same documents share an entry."""
    return [[folder.name for folder in folders], list(dropped)]


def _index_key(corpus: Path) -> list[Any]:
    return [describe_corpus(corpus), LAYOUT]


def _report_drops(name: str, leak_filter: str, dropped: int, documents: int) -> None:
    if dropped == documents:
        raise ClozeError(f"Every document of the corpus {name!r} copies a passage of the dataset or of a further test")
    if dropped:
        progress.say(f"The {leak_filter} leak filter drops {dropped:,} of {name}'s {documents:,} texts")


def content(passage: Passage) -> tuple[Any, ...]:
    """What a model's results depend on."""
    return passage.segments, [(blank.options, blank.answer) for blank in passage.single_gaps().blanks]


def describe_corpus(folder: Path) -> dict[str, int | str]:
    """Its documents, tokens and distinct words, and a digest of its content."""
    return storage.read_record(folder / "corpus.json")


@functools.cache  # it reads the whole matrix, and a cache entry never changes
def describe_vectors(folder: Path) -> dict[str, int | str]:
    vectors = Vectors.load(folder)
    fingerprint = hashlib.sha256(json.dumps(vectors.words).encode() + vectors.matrix.tobytes())
    return {"distinct": len(vectors.words), "digest": fingerprint.hexdigest()[:12]}
