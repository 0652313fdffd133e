"""CLOTH's JSON records."""

import json
import re
from typing import Any

from cloze.errors import ClozeError
from cloze.passage import LETTERS, LEVELS, Blank, Passage

_BLANK = re.compile(r"_{2,}|(?<![^\W_])_(?![^\W_])")


def parse_record(record: Any, name: str) -> Passage:
    """Reads {"article": "... _ ...", "options": [[...], ...], "answers": ["A", ...]}; the answers may be absent."""
    match record:
        case {"article": str(article), "options": list(options)}:
            key = record.get("answers") or [None] * len(options)
        case _:
            raise ClozeError(f'{name}: expected an object with a text "article" and a list of "options"')
    try:
        if not isinstance(key, list | str) or len(key) != len(options):
            raise ClozeError(f'"answers" must hold one letter for each of the {len(options)} blanks')
        blanks = tuple(_blank(number, *pair) for number, pair in enumerate(zip(options, key, strict=True), 1))
        level = next((level for level in LEVELS if str(record.get("source")).startswith(level)), None)
        return Passage(name, tuple(_BLANK.split(article)), blanks, level)
    except ClozeError as error:
        raise ClozeError(f"{name}: {error}") from None


def _blank(number: int, options: Any, letter: Any) -> Blank:
    if not isinstance(options, list) or not all(isinstance(option, str) for option in options):
        raise ClozeError(f"the options of blank {number} must be a list of texts")
    if letter is not None and str(letter).strip().upper() not in set(LETTERS):
        raise ClozeError(f"the answer to blank {number} must be a letter, not {letter!r}")
    answer = None if letter is None else LETTERS.index(letter.strip().upper())
    return Blank(number, tuple(option.strip() for option in options), answer)


def parse_json(text: str, name: str) -> list[Passage]:
    """Reads one record, a list of records, or JSON Lines."""
    decoder, space = json.JSONDecoder(), re.compile(r"\s*")
    records, position = [], 0
    while (gap := space.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise ClozeError(f"{name} is not valid JSON: {error}") from None
        records += value if isinstance(value, list) else [value]
    return [parse_record(record, f"{name}#{n}" if len(records) > 1 else name) for n, record in enumerate(records, 1)]
