"""Tokenised text: one array of word ids, in memory or memory-mapped."""

import dataclasses
import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from cloze import storage

BLANK_MARK = "\ue000"
RESERVED_WORDS = ("", BLANK_MARK)
BOUNDARY, BLANK = 0, 1
"""The reserved ids. BOUNDARY stands between documents, and pads windows and options."""

SENTENCE_ENDS = (".", "?", "!")

_BLOCK = 1 << 22  # tokens at a time
_BOUNDARY_TOKEN = np.zeros(1, np.uint32)


def word_hashes(words: Iterable[str]) -> np.ndarray:
    """A uint64 for each word that is the same in every corpus and process."""
    digests = (hashlib.blake2b(word.encode(errors="replace"), digest_size=8).digest() for word in words)
    return np.fromiter((int.from_bytes(digest, "little") for digest in digests), np.uint64)


def join(documents: Iterable[np.ndarray]) -> np.ndarray:
    """Documents as one array, with a BOUNDARY before and after each."""
    return np.concatenate([_BOUNDARY_TOKEN, *(part for ids in documents for part in (ids, _BOUNDARY_TOKEN))])


@dataclasses.dataclass(frozen=True)
class Corpus:
    """`tokens` indexes `words`, and has a BOUNDARY before and after each document."""

    words: Sequence[str]
    tokens: np.ndarray

    @classmethod
    def load(cls, folder: Path) -> Self:
        with storage.reading(folder):
            about = storage.read_record(folder / "corpus.json")
            words = (folder / "words.txt").read_text(encoding="utf-8").split("\n")
            if len(words) != about["distinct"]:
                raise ValueError("words.txt is cut short")
            shape = (about["tokens"] + about["documents"] + 1,)
            return cls(words, np.asarray(np.memmap(folder / "tokens.bin", np.uint32, "r", shape=shape)))

    @functools.cached_property
    def hashes(self) -> np.ndarray:
        return word_hashes(self.words)

    @functools.cached_property
    def boundaries(self) -> np.ndarray:
        starts = range(0, len(self.tokens), _BLOCK)
        return np.concatenate([at + np.flatnonzero(self.tokens[at : at + _BLOCK] == BOUNDARY) for at in starts])

    @functools.cached_property
    def counts(self) -> np.ndarray:
        """How often each word occurs."""
        blocks = (self.tokens[at : at + _BLOCK] for at in range(0, len(self.tokens), _BLOCK))
        return functools.reduce(np.add, (np.bincount(block, minlength=len(self.words)) for block in blocks))

    def sentences(self) -> "Corpus":
        """The same text, with each sentence as a document."""
        ends = np.array([word in SENTENCE_ENDS for word in self.words])[self.tokens[:-1]]
        starts = 1 + np.flatnonzero(ends & (self.tokens[1:] != BOUNDARY))
        return Corpus(self.words, np.insert(self.tokens, starts, BOUNDARY))

    def __len__(self) -> int:
        return len(self.boundaries) - 1

    def __getitem__(self, document: int) -> np.ndarray:
        return self.tokens[self.boundaries[document] + 1 : self.boundaries[document + 1]]

    def documents(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self)))

    def renumbered(self, ids: dict[str, int]) -> np.ndarray:
        """The tokens under other ids. New words are added to `ids`."""
        return np.array([ids.setdefault(word, len(ids)) for word in self.words], np.uint32)[self.tokens]


def write_corpus(folder: Path, documents: Iterable[np.ndarray], final_words: Callable[[], Sequence[str]]) -> None:
    """Streams documents to a folder that `Corpus.load` opens. corpus.json gets their sizes and a digest."""
    content, count, tokens = hashlib.sha256(), 0, 0
    with (folder / "tokens.bin").open("wb") as file:
        file.write(_BOUNDARY_TOKEN.tobytes())
        for ids in documents:
            packed = ids.tobytes() + _BOUNDARY_TOKEN.tobytes()
            file.write(packed)
            content.update(packed)
            count, tokens = count + 1, tokens + len(ids)
    words = final_words()
    listing = "\n".join(words).encode(errors="replace")
    content.update(listing)
    (folder / "words.txt").write_bytes(listing)
    about = {"documents": count, "tokens": tokens, "distinct": len(words), "digest": content.hexdigest()[:12]}
    storage.write_record(folder / "corpus.json", about)
