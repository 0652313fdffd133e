"""The marks that stand for blanks in a text."""

import dataclasses
import re
import statistics
from collections.abc import Iterator

NUMBERED, UNNUMBERED, STANDS_OUT = 100, 50, 20
"""Degrees of evidence that a mark is a blank. A bare number has less than an unnumbered rule."""

_NUMBER = r"\d{1,4}(?!\d)"
_DOTS = r"(?<!\.)(?:\.{4,}+(?: \.{3,}+)*+|(?<!\. )\.(?: \.){4,}+)"
_DASHES = r"(?<![-–—])(?:[-–]{4,}+|—{3,}+)"
_RULE = rf"(?:(?<!_)_++|{_DOTS}|{_DASHES})"
_BRACKETED = rf"[(\[] {{0,4}}{_NUMBER} {{0,4}}[)\]]"
_FIRMLY_NUMBERED = (
    rf"(?<!_)_++ *+(?:{_BRACKETED}|{_NUMBER}\.?) *+_++",
    rf"(?<!-)-{{2,}}+ ?(?:{_BRACKETED}|{_NUMBER}\.?) ?-{{2,}}+",
    rf"(?<!\.)\.{{3,}}+ ?(?:{_BRACKETED}|{_NUMBER}) ?\.{{3,}}+",
    rf"{_BRACKETED}\s{{0,4}}+(?!_++\d++_){_RULE}",
    rf"{_BRACKETED} ?(?:\.{{3}}|-{{3}})",
    rf"\({_NUMBER}\.? ?{_RULE} ?\)",
    rf"{_RULE}\s{{0,3}}+{_BRACKETED}(?! ?_)(?:\s?\.{{4,}}+)?",
    rf"[(\[](?i:blank|gap) ?{_NUMBER}[)\]]|\[\[{_NUMBER}\]\]|\{{{_NUMBER}\}}",
)
_BESIDE_A_NUMBER = (
    rf"(?<![\w.,]){_NUMBER}[.)]?\s{{0,3}}+(?!_++ ?\(?\d++\)? ?_)(?P<rule_after>{_RULE})",
    rf"(?P<rule_before>{_RULE}) ?{_NUMBER}(?!\.?_)(?:\.(?= +[a-z,.]))?",
)
_NUMBERED_MARK = re.compile(r"(?=[\d_.(\[{–—-])(?:" + "|".join(_FIRMLY_NUMBERED + _BESIDE_A_NUMBER) + ")")
_UNDERSCORES = re.compile(r"(?:\( *+_++ *+\)|_{2,}+(?:blank\b_*+)?(?: _(?!\S))*+|(?<![^\W_])_(?: _)*+(?![^\W_]))")
_PLACEHOLDER = re.compile(r"\[(?i:mask|blank|gap)\]|<(?i:mask|blank)>|\{\{?(?i:blank|gap)?\}\}?|\((?i:blank)\)|▲")
_EMPTY_BRACKETS = re.compile(r"\( *+\)|\[ *+\]")
_LONG_DOTS = re.compile(_DOTS)
_LONG_DASHES = re.compile(rf"{_DASHES}(?![A-Z][a-z'’ ])|(?<=\w )[-–—]{{3}}(?![A-Z])")
_CLEAR_MARKS = (_UNDERSCORES, _PLACEHOLDER, _EMPTY_BRACKETS, _LONG_DOTS, _LONG_DASHES)
_ANY_CLEAR_MARK = re.compile(
    r"(?=[_.(\[{<▲–—-])(?:" + "|".join(pattern.pattern for pattern in _CLEAR_MARKS) + rf"|{_BRACKETED} ?\.{{3}})"
)
_FAINT_MARKS = (
    re.compile(r"\[ {0,4}\d{1,3} {0,4}\]|\( {1,4}\d{1,3} {1,4}\)"),  # the number of a box on the answer sheet
    re.compile(r"\.{3}"),
    re.compile(r"(?<=[\w,]) {3,}+\n *+(?=\S)"),  # spaces at the end of a line
    re.compile(r"(?<=\w)\s++(?=\.\s*+\Z)"),  # all that is left of a blank before the full stop
    re.compile(r"^[-–—]{2,3}(?= [a-z])|(?<=[\w,] )(?:-{2,3}|——)(?=[ .,?])"),
)
_BARE_NUMBER = re.compile(
    rf"({_BRACKETED}|(?<!\S)[-–]{_NUMBER}[-–](?![\w-]))"
    rf"|(?<![\d$£€#])(?<!\d[.,:/-])(?:{_NUMBER})(?![.,:/]\d|-\w|%|°|(?:st|nd|rd|th|s)\b)"
)
_BRACKETED_IN_SENTENCE = re.compile(rf"(?<=[\w,.] ){_BRACKETED}|\( +{_NUMBER} +\)")
_UNIT = re.compile(
    r"\s+(?:(?:year|month|week|day|hour|minute|second|time|mile|(?:kilo)?met(?:er|re)|dollar|pound|cent|degree)s?"
    r"|yuan|inches|feet|kg|km|percent|people|o['’]clock|[ap]\.?m|hundred|thousand|million)\b"
)


@dataclasses.dataclass(frozen=True, slots=True)
class Mark:
    """A place that may be a blank: that of `number`, or any if it has none."""

    start: int
    end: int
    number: int | None = None
    evidence: float = UNNUMBERED
    rule: tuple[int, int] | None = None
    """Where the rule alone is, if the number only stands beside it and so may be text: "at 7 ____ night"."""

    def without_number(self) -> Mark:
        return Mark(*self.rule) if self.rule else self


def has_blank(text: str) -> bool:
    return bool(_ANY_CLEAR_MARK.search(text))


def clear_marks(text: str) -> list[Mark]:
    """The numbered marks, and those of the clearest unnumbered kind that the text has, in order."""
    numbered = [_numbered_mark(match) for match in _NUMBERED_MARK.finditer(text)]
    taken = positions(numbered)
    kinds = _CLEAR_MARKS[:1] if any(not mark.rule for mark in numbered) else _CLEAR_MARKS
    for pattern in kinds:
        matches = list(pattern.finditer(text))
        if matches:
            plain = [Mark(*match.span()) for match in matches if not {match.start(), match.end() - 1} & taken]
            if pattern is _UNDERSCORES:  # beside underscores, dots and dashes are punctuation
                numbered = [mark for mark in numbered if not mark.rule or text[mark.rule[0]] == "_"]
            return sorted(numbered + plain, key=lambda mark: mark.start)
    return numbered


def _numbered_mark(match: re.Match[str]) -> Mark:
    rule = match.span(match.lastgroup) if match.lastgroup else None
    return Mark(*match.span(), _number_in(match[0]), NUMBERED, rule)


def faint_marks(text: str) -> list[Mark]:
    """For a text with no clear mark: a run of spaces, or three dots."""
    spaces = re.compile(rf"(?<=[^\s.?!:]) {{{_usual_gap(text) + 2},}}+(?=[^\s—–-])")
    for pattern in (_FAINT_MARKS[0], spaces, *_FAINT_MARKS[1:]):
        marks = [Mark(*match.span()) for match in pattern.finditer(text)]
        if marks:
            return marks
    return []


def unnumbered_marks(text: str) -> list[Mark]:
    """The blanks of a single question, where a number beside a blank is text."""
    return [mark.without_number() for mark in clear_marks(text)] or faint_marks(text)


def numbered_marks(text: str) -> list[Mark]:
    """The blanks of a passage whose numbers are not known from its options."""
    marks = clear_marks(text)
    numbers = {mark.number for mark in marks}

    def is_in_sequence(number: int | None) -> bool:
        return number is not None and bool({number - 1, number + 1} & numbers)

    marks = [mark if is_in_sequence(mark.number) else mark.without_number() for mark in marks]
    if marks:
        return marks
    bracketed = _BRACKETED_IN_SENTENCE.finditer(text)
    return [Mark(*match.span(), _number_in(match[0]), STANDS_OUT) for match in bracketed if match[0][0] == "("]


def bare_numbers(text: str) -> Iterator[Mark]:
    """Word's underline is lost in pasting, but the wide spaces around the number often survive."""
    usual_gap = _usual_gap(text)
    for match in _BARE_NUMBER.finditer(text):
        is_bracketed = bool(match[1])
        end = match.end()
        before = text[max(0, match.start() - 9) : match.start()]
        if not is_bracketed and before.endswith(" ") and re.match(r"\. {3,}[a-z]", text[end : end + 12]):
            end += 1  # "felt 41.    because"
        after = text[end : end + 12]
        is_wide_before = len(before) - len(before.rstrip(" ")) > usual_gap
        is_wide_after = len(after) - len(after.lstrip(" ")) > usual_gap or bool(re.match(r"\s+[,.?!;]", after))
        evidence = 2 + STANDS_OUT * (2 * is_bracketed + is_wide_before + is_wide_after) - bool(_UNIT.match(after))
        yield Mark(match.start(), end, _number_in(match[0]), min(evidence, UNNUMBERED - 1))


def positions(marks: list[Mark]) -> set[int]:
    return {position for mark in marks for position in range(mark.start, mark.end)}


def _usual_gap(text: str) -> int:
    gaps = [len(gap) for gap in re.findall(r"(?<=[A-Za-z]) ++(?=[A-Za-z])", text)]
    return min(2, statistics.median_low(gaps or [1]))


def _number_in(text: str) -> int:
    return int(re.sub(r"\D", "", text))
