"""The text that a model reads: cut at its blanks, with hard wraps joined."""

import itertools
import re
from collections.abc import Sequence

from cloze.exams.blanks import Mark
from cloze.exams.characters import one_line

_SENTENCE_END = re.compile(r"""[.?!:]["”’')]*\s*$""")
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,;:?!)”]|\.(?!\w)|['’](?:s|m|d|t|re|ve|ll)\b)")
_OPENS_ONTO_BLANK = re.compile(r"""(?:[(“‘]|(?<!\S)["']|\w-)$""")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()[-9:]))


def cut(text: str, marks: Sequence[Mark]) -> tuple[str, ...]:
    starts = [0, *(mark.end for mark in marks)]
    ends = [*(mark.start for mark in marks), len(text)]
    return segments([text[start:end] for start, end in zip(starts, ends, strict=True)])


def segments(pieces: Sequence[str]) -> tuple[str, ...]:
    """The texts around the blanks, with one space between a blank and a word."""
    tidied = []
    for index, piece in enumerate(pieces):
        text = unwrapped(piece)
        is_last = index == len(pieces) - 1
        clings_to_blank = piece.startswith('"') or re.match(r"-\w", piece)
        if index and not clings_to_blank:
            text = f" {text}"
        if not is_last and text.strip() and not _OPENS_ONTO_BLANK.search(piece[-2:]):
            text += " "
        text = _SPACE_BEFORE_PUNCTUATION.sub("", text)
        tidied.append(text.rstrip() if is_last else text)
    return tuple(tidied)


def unwrapped(text: str) -> str:
    """A line break is kept only where a sentence ends and another begins."""
    lines = [one_line(line) for line in text.split("\n") if line.strip()]
    parts = lines[:1]
    for previous, line in itertools.pairwise(lines):
        if ends_sentence(previous) and not line[0].islower():
            parts.append("\n")
        elif not re.search(r"[a-z]-$", previous[-2:]):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)
