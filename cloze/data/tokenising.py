"""Turns a corpus into tokens on every core. The tokens and the words' ids are those that one `Tokenizer` would give.

This process reads the documents and writes the result. Worker processes tokenise a block of documents each.
"""

import collections
import contextlib
import functools
import itertools
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path

import loky
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc

from cloze import progress
from cloze.errors import ClozeError
from cloze.text.corpus import BLANK_MARK, BOUNDARY, RESERVED_WORDS, Corpus, write_corpus
from cloze.text.tokenizer import chunk_tokens

BLOCK_CHARACTERS = 1 << 23
_CHARACTERS_PER_TOKEN = 4  # fewer than in real text
_REMEMBERED_CHUNKS = 1_300_000
_WORKER_BYTES = 700_000_000


def tokenise(name: str, documents: Iterable[str], words: int, folder: Path) -> None:
    """Writes a corpus, up to the document that completes the budget of `words` tokens (0 for no limit)."""
    blocks = _within_budget(name, _encoded_blocks(documents, words), words)
    try:
        write_corpus(folder, ((block, ()) for block in blocks))
    finally:
        _spaced_tokens.cache_clear()


def _within_budget(name: str, blocks: Iterator[Corpus], words: int) -> Iterator[Corpus]:
    tokens = 0
    with progress.bar(f"Tokenising {name}", unit=" tokens", unit_scale=True) as bar:
        for block in blocks:
            if words:
                block = _first_documents(block, words - tokens)
            yield block
            tokens += _token_count(block)
            bar.update(_token_count(block))
            if 0 < words <= tokens:
                break
    if not tokens:
        raise ClozeError(f"The corpus {name!r} holds no text")


def _token_count(corpus: Corpus) -> int:
    return len(corpus.tokens) - len(corpus.boundaries)


def _first_documents(block: Corpus, tokens: int) -> Corpus:
    """The fewest documents that hold so many tokens, and only their words."""
    tokens_before = block.boundaries - np.arange(len(block.boundaries))
    documents = min(int(np.searchsorted(tokens_before, tokens)), len(block))
    kept = block.tokens[: block.boundaries[documents] + 1]
    return Corpus(block.words[: int(kept.max()) + 1], kept)


def _encoded_blocks(documents: Iterable[str], words: int) -> Iterator[Corpus]:
    """The blocks in order. Reading may be downloading, so it does not run far ahead of a budget of `words`."""
    characters = min(BLOCK_CHARACTERS, words * _CHARACTERS_PER_TOKEN or BLOCK_CHARACTERS)
    blocks = _blocks(documents, characters)
    workers = _worker_count()
    if words:
        workers = min(workers, words * _CHARACTERS_PER_TOKEN // BLOCK_CHARACTERS)
    if workers > 1:
        first_blocks = list(itertools.islice(blocks, 3))
        blocks = itertools.chain(first_blocks, blocks)
        if len(first_blocks) == 3:  # less text is done before the workers have started
            return _in_workers(blocks, workers)
    return map(encode_block, blocks)


def _worker_count() -> int:
    return min(loky.cpu_count(), psutil.virtual_memory().available // _WORKER_BYTES)


def _blocks(documents: Iterable[str], characters: int) -> Iterator[list[str]]:
    block, size = [], 0
    for document in documents:
        block.append(document)
        size += len(document)
        if size >= characters:
            yield block
            block, size = [], 0
    if block:
        yield block


def _in_workers(blocks: Iterator[list[str]], workers: int) -> Iterator[Corpus]:
    # loky starts each worker afresh and does not import the user's script there, which so needs no __main__ guard.
    context = loky.backend.get_context("loky")
    pool = ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(os.getpid(),))
    pending: collections.deque[Future[Corpus]] = collections.deque()
    try:
        for block in blocks:
            pending.append(pool.submit(encode_block, block))
            if len(pending) > workers + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise ClozeError("A process that was tokenising was ended, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends the worker if the parent is killed."""

    def end_with_parent() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def encode_block(documents: Sequence[str]) -> Corpus:
    """Documents as a corpus of their own. Arrow does the work for each chunk, and Python for each distinct one."""
    chunks_of_documents = _split([document.encode(errors="surrogatepass") for document in documents])
    chunks = _dictionary_encoded(chunks_of_documents)

    tokens_of_distinct = _split(list(map(_spaced_tokens, chunks.dictionary.to_pylist())))
    distinct_tokens = _dictionary_encoded(tokens_of_distinct)
    words = [word.decode(errors="surrogatepass") for word in distinct_tokens.dictionary.to_pylist()]
    ids_of_distinct = pa.ListArray.from_arrays(tokens_of_distinct.offsets, distinct_tokens.indices)

    ids_of_chunks = ids_of_distinct.take(chunks.indices)
    ids = ids_of_chunks.flatten().to_numpy().astype(np.uint32) + np.uint32(len(RESERVED_WORDS))
    document_edges = ids_of_chunks.offsets.to_numpy()[chunks_of_documents.offsets.to_numpy()]
    return Corpus([*RESERVED_WORDS, *words], np.insert(ids, document_edges, BOUNDARY))


def _split(texts: Sequence[bytes | None]) -> pa.ListArray:
    """Splits at ASCII whitespace. The texts stay bytes, as JSON can hold halves of characters that Arrow refuses."""
    return pc.ascii_split_whitespace(pa.array(texts, pa.binary()).view(pa.string()))


def _dictionary_encoded(lists: pa.ListArray) -> pa.DictionaryArray:
    """All the lists' items, numbered in order of appearance."""
    return lists.flatten().view(pa.binary()).dictionary_encode()


@functools.lru_cache(maxsize=_REMEMBERED_CHUNKS)
def _spaced_tokens(chunk: bytes) -> bytes | None:
    """A chunk's tokens with spaces between them, or None if it has none. It may hold whitespace that is not ASCII."""
    tokens = []
    for part in chunk.decode("utf-8", "surrogatepass").replace(BLANK_MARK, " ").split():
        tokens += chunk_tokens(part)
    return " ".join(tokens).encode("utf-8", "surrogatepass") or None
