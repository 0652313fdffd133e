"""Reads unlabelled corpora: RACE, WikiExtractor's output, JSON Lines and plain text."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cloze import storage
from cloze.data import files
from cloze.errors import ClozeError

_MOST_CHARACTERS = 1 << 24  # a longer plain file is read as several documents, which bounds memory
_NOTICE_CHARACTERS = 30_000  # how far from a book's ends its notices are looked for
_JSON_START = re.compile(r'\s*\{\s*"')
_JSON_REMEDY = 'Each JSON object needs an "article" or a "text".'
_GUTENBERG_START = re.compile(r"(?:\*END\*? ?THE SMALL PRINT|\*\*\* ?START OF TH(?:E|IS) PROJECT).*")
_GUTENBERG_END = re.compile(r"^\W*End of (?:th(?:e|is) )?Project Gutenberg", re.MULTILINE | re.IGNORECASE)


def read_documents(path: Path) -> Iterator[str]:
    """Yields the documents under `path`. The first line of each file tells its kind."""
    return distinct(document for file in files.walk(path) for document in _documents_of(file))


def distinct(documents: Iterable[str]) -> Iterator[str]:
    """Drops empty documents, and repeats: some copies of RACE hold an article once for each of its questions."""
    seen = set()
    for document in documents:
        if document and not document.isspace() and hash(document) not in seen:
            seen.add(hash(document))
            yield document


def _documents_of(file: files.File) -> Iterator[str]:
    other_lines = file.lines()
    first_line = next(filter(str.strip, other_lines), "")
    lines = itertools.chain([first_line], other_lines)
    if first_line.startswith("<doc "):
        return _wiki_articles(lines)
    if file.name.suffix == ".json" or first_line.strip() == "{" or _JSON_START.match(first_line):
        one_record_a_line = first_line.rstrip().endswith("}")
        records = filter(str.strip, lines) if one_record_a_line else ["".join(lines)]
        return _json_texts(records, str(file))
    return map(_without_gutenberg_notices, _bounded_texts(lines))


def _wiki_articles(lines: Iterable[str]) -> Iterator[str]:
    article: list[str] = []
    for line in lines:
        if line.startswith(("<doc ", "</doc>")):
            yield "".join(article)
            article = []
        else:
            article.append(line)
    yield "".join(article)


def _json_texts(records: Iterable[str], file_name: str) -> Iterator[str]:
    for record in records:
        with storage.reading(file_name, _JSON_REMEDY):
            fields = json.loads(record)
        text = fields.get("article", fields.get("text")) if isinstance(fields, dict) else None
        if not isinstance(text, str):
            raise ClozeError(f"Cannot read {file_name}. {_JSON_REMEDY}")
        yield text.strip()


def _bounded_texts(lines: Iterable[str]) -> Iterator[str]:
    text, size = [], 0
    for line in lines:
        text.append(line)
        size += len(line)
        if size > _MOST_CHARACTERS:
            yield "".join(text)
            text, size = [], 0
    yield "".join(text)


def _without_gutenberg_notices(text: str) -> str:
    """Cuts Project Gutenberg's header and footer, and the underscores that mark italics."""
    headers = _GUTENBERG_START.finditer(text, 0, _NOTICE_CHARACTERS)
    start = max((header.end() for header in headers), default=0)
    footer = _GUTENBERG_END.search(text, max(start, len(text) - _NOTICE_CHARACTERS))
    end = footer.start() if footer else len(text)
    return text[start:end].replace("_", "")
