"""Tokenised text: one array of word ids, in memory or memory-mapped."""

import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from cloze import storage

BLANK_MARK = "\ue000"
RESERVED_WORDS = ("", BLANK_MARK)
BOUNDARY, BLANK = 0, 1
"""The reserved ids. BOUNDARY stands between documents, and pads windows and options."""

SENTENCE_ENDS = (".", "?", "!")

_BLOCK_TOKENS = 1 << 22  # read at a time, which bounds memory
_BOUNDARY_TOKEN = np.zeros(1, np.uint32)


def word_hashes(words: Iterable[str]) -> np.ndarray:
    """A uint64 for each word that is the same in every corpus and process."""
    digests = (hashlib.blake2b(word.encode(errors="replace"), digest_size=8).digest() for word in words)
    return np.fromiter(digests, "S8").view("<u8")


def join(documents: Iterable[np.ndarray]) -> np.ndarray:
    """Documents as one array, with a BOUNDARY before and after each."""
    parts = [_BOUNDARY_TOKEN]
    for ids in documents:
        parts += [ids, _BOUNDARY_TOKEN]
    return np.concatenate(parts)


@dataclasses.dataclass(frozen=True)
class Corpus:
    """`tokens` indexes `words`, and has a BOUNDARY before and after each document."""

    words: Sequence[str]
    tokens: np.ndarray

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = storage.read_record(folder / "corpus.json")
        words = read_words(folder, about["distinct"])
        length = about["tokens"] + about["documents"] + 1
        with storage.reading(folder):
            tokens = np.memmap(folder / "tokens.bin", np.uint32, "r", shape=(length,))
        return cls(words, np.asarray(tokens))

    @functools.cached_property
    def hashes(self) -> np.ndarray:
        return word_hashes(self.words)

    @functools.cached_property
    def boundaries(self) -> np.ndarray:
        """Where the BOUNDARY tokens are."""
        return np.concatenate([start + np.flatnonzero(block == BOUNDARY) for start, block in self._blocks()])

    @functools.cached_property
    def counts(self) -> np.ndarray:
        """How often each word occurs."""
        counts = np.zeros(len(self.words), np.int64)
        for _, block in self._blocks():
            counts += np.bincount(block, minlength=len(counts))
        return counts

    def _blocks(self) -> Iterator[tuple[int, np.ndarray]]:
        for start in range(0, len(self.tokens), _BLOCK_TOKENS):
            yield start, self.tokens[start : start + _BLOCK_TOKENS]

    def sentences(self) -> Corpus:
        """The same text, with each sentence as a document."""
        is_end = np.array([word in SENTENCE_ENDS for word in self.words])
        ends_inside_documents = is_end[self.tokens[:-1]] & (self.tokens[1:] != BOUNDARY)
        starts = 1 + np.flatnonzero(ends_inside_documents)
        return Corpus(self.words, np.insert(self.tokens, starts, BOUNDARY))

    def __len__(self) -> int:
        return len(self.boundaries) - 1

    def __getitem__(self, document: int) -> np.ndarray:
        return self.tokens[self.boundaries[document] + 1 : self.boundaries[document + 1]]

    def documents(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self)))

    def document_ranges(self, tokens: int) -> list[tuple[int, int]]:
        """Cuts the documents into ranges, (start, stop), of about so many tokens."""
        end = self.boundaries[-1]
        starts = np.unique(np.searchsorted(self.boundaries, [*range(0, end, tokens), end]))
        return list(itertools.pairwise(starts.tolist()))

    def span(self, start: int, stop: int) -> np.ndarray:
        """The tokens of a range of documents, each followed by its BOUNDARY."""
        return self.tokens[self.boundaries[start] + 1 : self.boundaries[stop] + 1]

    def renumbering(self, ids: dict[str, int]) -> np.ndarray:
        """Each word's id in `ids`, to which new words are added."""
        return np.array([ids.setdefault(word, len(ids)) for word in self.words], np.uint32)

    def renumbered(self, ids: dict[str, int]) -> np.ndarray:
        """The tokens under other ids. New words are added to `ids`."""
        return self.renumbering(ids)[self.tokens]


def read_words(folder: Path, expected: int) -> list[str]:
    """The lines of a folder's words.txt."""
    with storage.reading(folder):
        words = (folder / "words.txt").read_text(encoding="utf-8").split("\n")
        if len(words) != expected:
            raise ValueError("words.txt is cut short")
    return words


def write_corpus(folder: Path, parts: Iterable[tuple[Corpus, Sequence[int]]]) -> None:
    """Writes corpora, one after another, to a folder that `Corpus.load` opens. corpus.json gets sizes and a digest.

    Each corpus comes with the sorted numbers of its documents that are to be left out.
    """
    word_ids = {word: number for number, word in enumerate(RESERVED_WORDS)}
    content = hashlib.sha256()
    documents = length = 0
    with (folder / "tokens.bin").open("wb") as file:
        file.write(_BOUNDARY_TOKEN.tobytes())
        for corpus, left_out in parts:
            new_ids = corpus.renumbering(word_ids)
            for block in _kept_blocks(corpus, left_out):
                tokens = new_ids.take(block)
                file.write(tokens.data)
                content.update(tokens.data)
                length += len(tokens)
            documents += len(corpus) - len(left_out)
    listing = "\n".join(word_ids).encode(errors="replace")
    content.update(listing)
    (folder / "words.txt").write_bytes(listing)
    sizes = {"documents": documents, "tokens": length - documents, "distinct": len(word_ids)}
    storage.write_record(folder / "corpus.json", sizes | {"digest": content.hexdigest()[:12]})


def _kept_blocks(corpus: Corpus, left_out: Sequence[int]) -> Iterator[np.ndarray]:
    for before, after in itertools.pairwise([-1, *left_out, len(corpus)]):
        kept = corpus.span(before + 1, after)
        for start in range(0, len(kept), _BLOCK_TOKENS):
            yield kept[start : start + _BLOCK_TOKENS]
