"""Sentences with the last words that people gave for them (Peelle et al. 2020), as multiple-choice questions."""

import csv
import io
import random
import re
from collections.abc import Mapping

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.formats.files import decode
from cloze.passage import Blank, Passage

HEADER = "Question\tNumber_of_Unique_Responses\t"
_OPTIONS = 4


def has_header(content: bytes) -> bool:
    return content[:100].decode("utf-8-sig", errors="replace").startswith(HEADER)


def parse(content: bytes, name: str) -> list[Passage]:
    """A sentence's options are its four commonest completions, shuffled, and its key is the commonest.

    A sentence is left out if it has fewer than four, or if two share the lead. So are completions that were censored.
    """
    text = decode(content, name)
    with storage.reading(name):
        rows = list(csv.DictReader(io.StringIO(text, newline=""), delimiter="\t", restkey="", restval=""))
    passages = []
    for number, row in enumerate(rows, 1):
        shares = _shares(row, f"{name}, sentence {number}")
        words = sorted(shares, key=lambda word: -shares[word])[:_OPTIONS]
        if len(words) < _OPTIONS or shares[words[0]] == shares[words[1]]:
            continue
        options = tuple(random.Random(number).sample(words, _OPTIONS))
        blank = Blank(number, options, options.index(words[0]), shares=tuple(shares[option] for option in options))
        segments = tuple(re.split("_+", row["Question"]))
        passages.append(Passage(f"{name}#{number}", segments, (blank,)))
    return passages


def _shares(row: Mapping[str, str], place: str) -> dict[str, float]:
    """The share of people who gave each word."""
    shares: dict[str, float] = {}
    for column, word in row.items():
        if not column.startswith("Answer_") or word in ("", "No Response") or "*" in word:
            continue
        share = row.get(column.replace("Answer", "Percent_of_Responses"), "")
        try:
            shares.setdefault(word, float(share))
        except ValueError:
            raise ClozeError(f"{place}: the share of {word!r} must be a number, not {share!r}") from None
    return shares
