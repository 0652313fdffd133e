"""Writes a back-off model as ARPA, the text format that other toolkits read."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cloze.ngrams.kneser_ney import BackoffModel

_LINES = 1 << 20  # formatted at a time


def write_arpa(model: BackoffModel, path: Path) -> None:
    words = pa.array(model.words, pa.large_string())
    with path.open("wb") as file:
        sizes = "".join(f"ngram {n}={size}\n" for n, size in enumerate(model.sizes, 1))
        file.write(f"\\data\\\n{sizes}".encode())
        for n, grams in enumerate(model.orders, 1):
            file.write(f"\n\\{n}-grams:\n".encode())
            if n == 1:
                file.write(f"{model.unknown:.7g}\t<unk>\t0\n".encode())
            for start in range(0, len(grams.places), _LINES):
                part = slice(start, start + _LINES)
                spelt = [words.take(model.tokens[grams.places[part] + offset]) for offset in range(n)]
                probability, *backoff = (pa.array(column).cast(pa.large_string()) for column in grams.weights[part].T)
                lines = _join([probability, _join(spelt, " "), *backoff], "\t")
                text = "\n".join(lines.to_pylist()) + "\n"
                file.write(text.encode())
        file.write(b"\n\\end\\\n")


def _join(columns: Sequence[pa.Array], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*columns, pa.scalar(separator, pa.large_string()))
