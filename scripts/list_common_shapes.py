"""Writes cloze/text/shapes.json: NLTK's tokens for the shapes of chunk that occur in the most documents.

python scripts/list_common_shapes.py data/RACE.tar.gz data/wikipedia-simple
"""

import collections
import functools
import itertools
import json
import sys
from pathlib import Path

from cloze.data.documents import read_documents
from cloze.text.corpus import BLANK_MARK
from cloze.text.tokenizer import SHAPES_FILE, shape_of, split_with_nltk

SHAPES = 3000
DOCUMENTS = 30_000  # of each corpus


@functools.cache
def shape(chunk: str) -> str:
    return shape_of(chunk)[0]


def main(corpora: list[str]) -> None:
    documents_with: collections.Counter[str] = collections.Counter()
    for corpus in corpora:
        for document in itertools.islice(read_documents(Path(corpus)), DOCUMENTS):
            documents_with.update(sorted({shape(chunk) for chunk in document.split()}))
    shapes = {BLANK_MARK, *(common for common, _ in documents_with.most_common(SHAPES))}
    tokens = {common: " ".join(split_with_nltk(common)) for common in sorted(shapes)}
    SHAPES_FILE.write_text(json.dumps(tokens, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
