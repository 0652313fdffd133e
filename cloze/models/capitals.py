"""Capitals that a whole row of options shares may be only typography, as in `A. SLEPT  B. RAN`.

They may also belong there, as in `A. Monday  B. Friday`. So a model is offered the row in each spelling that it could
have in the text, and the spelling that it finds most probable is the one that counts. A full stop after each
option is typography too, unless the sentence ends there.
"""

import dataclasses
import re

from cloze.passage import LETTERS, Passage

Row = tuple[str, ...]

_SENTENCE_START = re.compile(r"""(?:^|(?<!\bMr)(?<!\bMrs)(?<!\.\.)(?<!\b\w\.\w)[.?!]\s*["“]?)\s*$""")
_FIRST_LETTER_OF_SENTENCE = re.compile(r"""(?<=[.?!])\s+["“]?[a-z]""")
_FIRST_LETTER_OF_WORD = re.compile(r"(?<![\w'’])\w")
_PRONOUN_I = re.compile(r"\bi\b")
_WORD_AND_STOP = re.compile(r"\w\.$")
_GOES_ON = re.compile(r"\s*[a-z,;.?!]")
_LONGEST_ACRONYM = 6


def with_all_spellings(passage: Passage) -> Passage:
    """Takes a passage of single gaps. Each blank's options become its row in one spelling after another."""
    segments = _in_sentence_case(passage.segments) if "".join(passage.segments).isupper() else passage.segments
    blanks = []
    for place, blank in enumerate(passage.blanks):
        bare = _without_shared_stop(blank.options, segments[place + 1])
        rows = spellings(bare, starts_sentence(segments[place], is_first=place == 0))
        options = tuple(option for row in rows for option in row)
        blanks.append(blank if options == blank.options else dataclasses.replace(blank, options=options, shares=None))
    if segments == passage.segments and tuple(blanks) == passage.blanks:
        return passage
    return dataclasses.replace(passage, segments=segments, blanks=tuple(blanks), word_bank=False)


def _without_shared_stop(options: Row, after: str) -> Row:
    has_stops = all(_WORD_AND_STOP.search(option) for option in options)
    return tuple(option[:-1] for option in options) if has_stops and _GOES_ON.match(after) else options


def starts_sentence(before: str, *, is_first: bool) -> bool:
    """Whether a blank starts a sentence, given the text between it and the blank before."""
    return bool(before.strip() or is_first) and bool(_SENTENCE_START.search(before.rstrip()[-12:]))


def spellings(options: Row, at_sentence_start: bool) -> list[Row]:
    """The ways to write this row in the text, the plainest first, and as many as a blank has room for."""
    words = [option for option in options if option.lower() != option.upper()]
    if not words or not all(word[0].isupper() or word.isupper() for word in words):
        return [options]
    if len({option.lower() for option in options}) < len(set(options)):
        return [options]  # case is what tells two options apart

    if all(word.isupper() for word in words):
        rows = [tuple(map(_lower, options)), tuple(_as_name(option.lower()) for option in options)]
        if any(len(word) <= _LONGEST_ACRONYM for word in words):
            rows.append(options)
    elif all(word == _as_name(word) for word in words):
        rows = [tuple(map(_lower, options)), options]
    else:
        rows = [tuple(map(_first_word_lower, options)), options]
    if at_sentence_start:
        rows = [tuple(map(capitalised, row)) for row in rows]
    return list(dict.fromkeys(rows))[: len(LETTERS) // len(options)]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _lower(text: str) -> str:
    return _PRONOUN_I.sub("I", text.lower())


def _first_word_lower(text: str) -> str:
    first, space, rest = text.partition(" ")
    return _lower(first) + space + rest


def _as_name(text: str) -> str:
    return _FIRST_LETTER_OF_WORD.sub(lambda letter: letter[0].upper(), text)


def _in_sentence_case(segments: tuple[str, ...]) -> tuple[str, ...]:
    first, *others = (_FIRST_LETTER_OF_SENTENCE.sub(lambda start: start[0].upper(), _lower(text)) for text in segments)
    return (capitalised(first), *others)
