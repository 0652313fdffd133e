"""Rewrites the less usual ways to number questions as plain numbers: "8.1." as "1.", and "(iv)" as "(4)"."""

import re
from collections.abc import Callable, Sequence

from cloze.exams.characters import FOREIGN
from cloze.exams.lines import Line

_TWO_LEVELS = r"(?P<part>\d\d?)\.(?P<number>\d\d?)"
_TWO_LEVEL_LEAD = re.compile(rf" *+{_TWO_LEVELS}(?:\.(?!\d)|(?= *$| ++[A-Z_(]))")
_TWO_LEVEL_NUMBER = re.compile(rf"(?<![\w.]){_TWO_LEVELS}(?:\.(?!\d)|(?![\w.]))")
_RULE_FOLLOWS = re.compile(r"\)? ?(?:_|\.{3}|-{3})")
_ROMANS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv")
_ROMAN_NUMBER = re.compile(rf"(?:(?<=\()|^ *+)(?P<roman>{'|'.join(_ROMANS)})(?=\))")
_SOURCE_BEFORE_NUMBER = re.compile(
    rf" *+[(\[](?:19|20)\d\d[^()\[\]]{{0,30}}[{FOREIGN}][^()\[\]]{{0,30}}[)\]] *+(?=\d+\.)"
)


def with_plain_numbers(lines: Sequence[Line]) -> list[Line]:
    untagged = [_without_source(line) for line in lines]
    return _without_romans(_without_parts(untagged))


def _without_source(line: Line) -> Line:
    """The paper that a question was taken from may be named before its number."""
    source = _SOURCE_BEFORE_NUMBER.match(line.text)
    return line.part(source.end()) if source else line


def _without_parts(lines: list[Line]) -> list[Line]:
    """A part's number is dropped if lines begin with its first two questions, and then only there or at a blank."""
    leads = {match.group("part", "number") for line in lines if (match := _TWO_LEVEL_LEAD.match(line.text))}
    parts = {part for part, number in leads if number == "1" and (part, "2") in leads}

    def plain(match: re.Match[str]) -> str:
        text = match.string
        is_lead = match.start() < 20 and not text[: match.start()].strip() and _TWO_LEVEL_LEAD.match(text)
        is_blank = _RULE_FOLLOWS.match(text, match.end())
        is_in_key = re.match(r" [A-H]\b(?! [a-z])", text[match.end() : match.end() + 4])
        if match["part"] not in parts or not (is_lead or is_blank or is_in_key):
            return match[0]
        return match["number"] if text.startswith(")", match.end()) else f"{match['number']}."

    return [_rewritten(line, _TWO_LEVEL_NUMBER, plain) for line in lines] if parts else lines


def _without_romans(lines: list[Line]) -> list[Line]:
    """After an "(h)", an "(i)" is a letter."""
    numerals = {match["roman"] for line in lines for match in _ROMAN_NUMBER.finditer(line.text)}
    if not {"i", "ii"} <= numerals or any("h)" in line.text.split() or "(h)" in line.text for line in lines):
        return lines
    return [_rewritten(line, _ROMAN_NUMBER, lambda match: str(_ROMANS.index(match["roman"]) + 1)) for line in lines]


def _rewritten(line: Line, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str]) -> Line:
    """The new text takes the style of the first character that it replaces."""
    texts = []
    styles = []
    position = 0
    for match in pattern.finditer(line.text):
        new = replacement(match)
        texts += [line.text[position : match.start()], new]
        styles += [line.styles[position : match.start()], line.styles[match.start() : match.start() + 1] * len(new)]
        position = match.end()
    if not texts:
        return line
    return Line("".join(texts) + line.text[position:], line.place, b"".join(styles) + line.styles[position:])
