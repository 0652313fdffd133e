"""Reads unlabelled corpora: RACE, WikiExtractor's output, and plain text."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cloze import storage
from cloze.data import files

_PIECE = 1 << 24  # characters; a longer plain file is read as several documents, which bounds memory
_JSON_START = re.compile(r'\s*\{\s*"')
_GUTENBERG_START = re.compile(r"^.*(?:\*END\*? ?THE SMALL PRINT|\*\*\* ?START OF TH(?:E|IS) PROJECT).*$", re.MULTILINE)
_GUTENBERG_END = re.compile(r"^\W*End of (?:th(?:e|is) )?Project Gutenberg", re.MULTILINE | re.IGNORECASE)


def read_documents(path: Path) -> Iterator[str]:
    """Yields the documents under `path`. The first line of each file tells its kind."""
    return distinct(_all_documents(path))


def distinct(documents: Iterable[str]) -> Iterator[str]:
    """Drops empty documents, and repeats: some copies of RACE hold an article once for each of its questions."""
    seen = set()
    for document in documents:
        if document.strip() and hash(document) not in seen:
            seen.add(hash(document))
            yield document


def _all_documents(path: Path) -> Iterator[str]:
    for name, lines in files.text_files(path):
        first = next((line for line in lines if line.strip()), "")
        whole = itertools.chain([first], lines)
        if first.startswith("<doc "):
            yield from _wiki_articles(whole)
        elif name.suffix == ".json" or first.strip() == "{" or _JSON_START.match(first):
            with storage.reading(f"{name} in {path}", 'Each JSON object needs an "article" or a "text".'):
                one_a_line = first.rstrip().endswith("}")
                for record in map(json.loads, filter(str.strip, whole) if one_a_line else ["".join(whole)]):
                    yield str.strip(record["article"] if "article" in record else record["text"])  # refuses a number
        else:
            yield from map(_without_gutenberg_notices, _pieces(whole))


def _wiki_articles(lines: Iterable[str]) -> Iterator[str]:
    for is_tag, group in itertools.groupby(lines, lambda line: line.startswith(("<doc ", "</doc>"))):
        if not is_tag:
            yield "".join(group)


def _pieces(lines: Iterable[str]) -> Iterator[str]:
    piece, size = [], 0
    for line in lines:
        piece.append(line)
        size += len(line)
        if size > _PIECE:
            yield "".join(piece)
            piece, size = [], 0
    yield "".join(piece)


def _without_gutenberg_notices(text: str) -> str:
    """Cuts Project Gutenberg's header and footer, and the underscores that mark italics."""
    start = max((match.end() for match in _GUTENBERG_START.finditer(text, 0, 30_000)), default=0)
    end = _GUTENBERG_END.search(text, max(start, len(text) - 30_000))
    return text[start : end.start() if end else None].replace("_", "")
