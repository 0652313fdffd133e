"""Which documents of a corpus give a passage away, be it stored whole or a sentence or a paragraph a record.

A *fragment* of a passage is a document that mostly lies within it. Fragments that fit together, in whatever order the
corpus has them, are judged as the one document that they make, by the rule that judges a whole one.
"""

import collections
import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from cloze.data import overlap
from cloze.data.overlap import GRAM, Pair
from cloze.text.corpus import SENTENCE_ENDS, Corpus, word_hashes

VERSION = 2
"""Of the rules. It is part of the cache's keys."""

FRAGMENT_SHARE = 0.3
"""A fragment has at least this share of its own 5-grams in the passage."""

_BREAKS = frozenset(word_hashes([*SENTENCE_ENDS, '"', "'", ":", "..."]).tolist())


@dataclasses.dataclass(frozen=True)
class _Fragment:
    document: int
    words: tuple[int, ...]
    """Hashes."""
    places: frozenset[int]
    """The positions in the passage that it repeats."""
    is_verbatim: bool


def find_copies(corpus: Corpus, passages: Corpus, rule: str) -> list[Pair]:
    """Each (document, passage) where the document is, or is part of, a copy of the passage.

    Args:
        corpus: the text to search.
        passages: the passages, with their answers filled in.
        rule: "similar" for the paper's Jaccard rule, or "near_copy" for 5-gram containment.
    """
    if not len(passages):
        return []
    passage_words = [passages.hashes[ids] for ids in passages.documents()]
    near_copies, fragments = _near_copies_and_fragments(corpus, passage_words)
    pairs = set(overlap.similar_pairs(corpus, passages) if rule == "similar" else near_copies)
    short_fragments = _short_fragments(corpus, passage_words)
    for passage in fragments.keys() | short_fragments.keys():
        words = passage_words[passage]
        candidates = [*_long_fragments(corpus, fragments[passage], words), *short_fragments[passage]]
        pairs.update((document, passage) for document in _scattered_copies(candidates, words, rule))
    return sorted(pairs)


def _near_copies_and_fragments(
    corpus: Corpus, passage_words: Sequence[np.ndarray]
) -> tuple[list[Pair], dict[int, list[int]]]:
    """In one pass: the documents that are near-copies by themselves, and each passage's fragments."""
    passage_grams = [np.unique(overlap.gram_hashes(words)) for words in passage_words]
    limits = overlap.near_copy_limit(np.array([len(grams) for grams in passage_grams]))
    document_grams = np.diff(corpus.boundaries) - GRAM

    def is_near_copy(passage: np.ndarray | int, shared: np.ndarray | int) -> np.ndarray:
        return shared > limits[passage]

    def is_fragment(document: np.ndarray | int, shared: np.ndarray | int) -> np.ndarray:
        return shared >= FRAGMENT_SHARE * document_grams[document]

    def is_either(document: np.ndarray, passage: np.ndarray, shared: np.ndarray) -> np.ndarray:
        return is_near_copy(passage, shared) | is_fragment(document, shared)

    near_copies = []
    fragments = collections.defaultdict(list)
    for document, passage, shared in overlap.sharing_grams(corpus, passage_grams, is_either):
        if is_near_copy(passage, shared):
            near_copies.append((document, passage))
        if is_fragment(document, shared):
            fragments[passage].append(document)
    return near_copies, fragments


def _long_fragments(corpus: Corpus, documents: Sequence[int], passage_words: np.ndarray) -> Iterator[_Fragment]:
    places_of_gram: dict[int, list[int]] = collections.defaultdict(list)
    for start, gram in enumerate(overlap.gram_hashes(passage_words).tolist()):
        places_of_gram[gram] += range(start, start + GRAM)
    for document in documents:
        words = corpus.hashes[corpus[document]]
        grams = overlap.gram_hashes(words).tolist()
        shared = [gram for gram in grams if gram in places_of_gram]
        places = frozenset(place for gram in shared for place in places_of_gram[gram])
        yield _Fragment(document, tuple(words.tolist()), places, is_verbatim=len(shared) == len(grams))


def _short_fragments(corpus: Corpus, passage_words: Sequence[np.ndarray]) -> dict[int, list[_Fragment]]:
    """A document that is too short to have a 5-gram is a fragment if it is a whole sentence of the passage."""
    lengths = np.diff(corpus.boundaries) - 1
    documents_with = collections.defaultdict(list)
    for document in np.flatnonzero((lengths > 1) & (lengths < GRAM)).tolist():
        documents_with[tuple(corpus.hashes[corpus[document]].tolist())].append(document)

    fragments = collections.defaultdict(list)
    for passage, words in enumerate(passage_words if documents_with else ()):
        for sentence, places in _short_sentences(words.tolist()).items():
            for document in documents_with.get(sentence, ()):
                fragments[passage].append(_Fragment(document, sentence, frozenset(places), is_verbatim=True))
    return fragments


def _short_sentences(words: list[int]) -> dict[tuple[int, ...], list[int]]:
    """The runs of under five words that lie between two breaks, such as full stops and quotes, and their places."""
    edges = {0, len(words), *(place + 1 for place, word in enumerate(words) if word in _BREAKS)}
    sentences: dict[tuple[int, ...], list[int]] = collections.defaultdict(list)
    for start in edges:
        for stop in edges.intersection(range(start + 2, start + GRAM)):
            sentences[tuple(words[start:stop])] += range(start, stop)
    return sentences


def _scattered_copies(fragments: Sequence[_Fragment], passage_words: np.ndarray, rule: str) -> set[int]:
    """The documents that together make a copy. A corpus may hold several versions, so it fits one after another."""
    verbatim = {fragment.document for fragment in fragments if fragment.is_verbatim}
    unused = sorted(fragments, key=lambda fragment: (not fragment.is_verbatim, -len(fragment.places), fragment.words))
    documents: set[int] = set()
    while unused:
        fitted, places, unused = _fit_together(unused)
        if len(places) <= overlap.CONTAINMENT * len(passage_words):
            break
        if _is_copy(fitted, places, passage_words, rule):
            documents |= verbatim | {fragment.document for fragment in fitted}
    return documents


def _fit_together(fragments: Sequence[_Fragment]) -> tuple[list[_Fragment], set[int], list[_Fragment]]:
    """Takes each fragment that adds to those before it. Returns those, their places, and the others."""
    fitted, others = [], []
    places: set[int] = set()
    for fragment in fragments:
        new_places = len(fragment.places - places)
        if new_places > (0 if fragment.is_verbatim else len(fragment.places) / 2):
            fitted.append(fragment)
            places |= fragment.places
        else:
            others.append(fragment)
    return fitted, places, others


def _is_copy(fragments: Sequence[_Fragment], places: set[int], passage_words: np.ndarray, rule: str) -> bool:
    if len(fragments) == 1 and len(passage_words) >= GRAM:
        return False  # one document has been judged already
    if rule == "similar":
        words = {word for fragment in fragments for word in fragment.words}
        return overlap.are_similar(words, set(passage_words.tolist()))
    grams = overlap.gram_hashes(passage_words).tolist()
    held = {gram for start, gram in enumerate(grams) if places.issuperset(range(start, start + GRAM))}
    return len(places) == len(passage_words) or bool(len(held) > overlap.near_copy_limit(len(set(grams))))
