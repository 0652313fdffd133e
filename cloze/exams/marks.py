"""Finds the blanks in a passage, given the numbers of its questions."""

import bisect
import dataclasses
import re
import statistics
from collections.abc import Callable, Iterator, Sequence

from cloze.errors import ClozeError
from cloze.exams import tidy
from cloze.passage import Blank, Passage

_N = r"\d{1,4}(?!\d)"
_RULE = r"(?:(?<!_)_++|(?<!\.)\.{4,}+)"
_BRACKETED = rf"[(\[] ?{_N} ?[)\]]"
_ENCLOSED = rf"(?<!_)_++ *+(?:{_BRACKETED}|{_N}\.?) *+_++"
_NUMBERED = re.compile(
    rf"{_ENCLOSED}|(?:{_BRACKETED}|(?<![\w.,]){_N}[.)]?)\s{{0,3}}+(?!_++\d++_){_RULE}|{_BRACKETED} ?\.{{3}}"
    rf"|{_RULE}\s{{0,3}}+{_BRACKETED}(?:\s?\.{{4,}}+)?|{_RULE} ?{_N}(?!\.?_)(?:\.{{4,}}+)?"
)
_UNDERSCORES = re.compile(r"_{2,}+(?: _(?!\S))*+|(?<![^\W_])_(?: _)*+(?![^\W_])")
_OTHER_MARKS = [
    re.compile(mark)
    for mark in (
        r"\[(?i:mask|blank|gap)\]|<(?i:mask|blank)>|▲|\( *\)|\[ *\]",
        r"\.{4,}",
        r"\.{3}",
        r"(?<=\w )[-–—]{3,}",
    )
]
_NUMBER = re.compile(rf"({_BRACKETED})|(?<![\d$£€#])(?<!\d[.,:/-])(?:{_N})(?![.,:/]\d|-\w|%|°|(?:st|nd|rd|th|s)\b)")
_UNIT = re.compile(
    r"\s+(?:(?:year|month|week|day|hour|minute|second|time|mile|(?:kilo)?met(?:er|re)|dollar|pound|cent|degree)s?"
    r"|yuan|inches|feet|kg|km|percent|people|o['’]clock|[ap]\.?m|hundred|thousand|million)\b"
)
_CERTAIN, _PLAIN, _LIKELY = 100, 50, 20


@dataclasses.dataclass(frozen=True)
class Mark:
    """A place that may be a blank: that of `number`, or any if it has none."""

    start: int
    end: int
    number: int | None
    evidence: float


def unnumbered(text: str) -> list[Mark]:
    """Underscores; or, in a text with none, the next clearest kind of mark."""
    wide = re.compile(rf"(?<=[^\s.?!]) {{{_usual_gap(text) + 2},}}+(?=\S)")
    for pattern in (_UNDERSCORES, *_OTHER_MARKS[:2], wide, *_OTHER_MARKS[2:]):
        if found := [Mark(*mark.span(), None, _PLAIN) for mark in pattern.finditer(text)]:
            return found
    return []


def has_blank(text: str) -> bool:
    return bool(_UNDERSCORES.search(text) or _NUMBERED.search(text))


def printed_numbers(text: str) -> list[int]:
    """Those of the blanks that are clearly numbered, and not just beside a number."""
    beside = re.compile(r"\d+\s+\D+|[_.]+ \d+")
    return [_number_in(mark[0]) for mark in _NUMBERED.finditer(text) if not beside.fullmatch(mark[0])]


def _usual_gap(text: str) -> int:
    gaps = [len(gap) for gap in re.findall(r"(?<=[A-Za-z]) ++(?=[A-Za-z])", text)]
    return min(2, statistics.median_low(gaps or [1]))


def _candidates(text: str, numbers: Sequence[int]) -> list[Mark]:
    def with_plain(numbered: list[Mark]) -> tuple[list[Mark], set[int]]:
        taken = {at for mark in numbered for at in range(mark.start, mark.end)}
        plain = (Mark(*mark.span(), None, _PLAIN) for mark in _UNDERSCORES.finditer(text) if mark.start() not in taken)
        found = [*numbered, *plain]
        return found, {at for mark in found for at in range(mark.start, mark.end)}

    numbered = [Mark(*mark.span(), _number_in(mark[0]), _CERTAIN) for mark in _NUMBERED.finditer(text)]
    clear, taken = with_plain(numbered)
    if 2 * len(numbered) <= len(clear):  # the blanks have no numbers, so a number beside one is text: "at 7 ___ night"
        clear, taken = with_plain([m for m in numbered if re.search(r"_\d+_|[(\[]", text[m.start : m.end])])
    if len(clear) >= len(numbers):
        return clear
    bare = [mark for mark in _bare_numbers(text) if mark.start not in taken]
    present = {mark.number for mark in bare} & set(numbers)
    return clear + bare if clear or 2 * len(present) > len(numbers) else unnumbered(text)


def _number_in(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def _bare_numbers(text: str) -> Iterator[Mark]:
    """Word's underline is lost in pasting, but the wide spaces around the number often survive."""
    usual = _usual_gap(text)
    for found in _NUMBER.finditer(text):
        before, after = text[max(0, found.start() - 9) : found.start()], text[found.end() : found.end() + 12]
        stop = not found[1] and before[-1:] == " " and re.match(r"\. {3,}[a-z]", after)  # "felt 41.    because"
        after = after[1:] if stop else after
        wide = len(before) - len(before.rstrip(" ")) > usual
        wide_after = len(after) - len(after.lstrip(" ")) > usual or bool(re.match(r"\s+[,.?!;]", after))
        evidence = 2 + _LIKELY * (bool(found[1]) * 2 + wide + wide_after) - bool(_UNIT.match(after))
        yield Mark(found.start(), found.end() + bool(stop), _number_in(found[0]), min(evidence, _PLAIN - 1))


def pair(text: str, numbers: Sequence[int], line: Callable[[int], int], option_lines: Sequence[int]) -> list[Mark]:
    """The blank of each number, in order. `line` gives the line of a position in the text."""
    marks = sorted(_candidates(text, numbers), key=lambda mark: mark.start)
    clear = [mark for mark in marks if mark.evidence >= _PLAIN]
    if len(clear) == len(numbers) and all(mark.number in (None, n) for mark, n in zip(clear, numbers, strict=True)):
        return clear
    if clear and all(mark.number is None for mark in clear) and len(clear) > len(numbers):
        skipped = next((at for at, number in enumerate(numbers) if number != numbers[0] + at), len(numbers))
        raise ClozeError(f"blank {numbers[0] + skipped} on line {line(clear[skipped].start)} has no options")
    for mark in clear:
        if mark.number is not None and mark.number not in numbers:
            raise ClozeError(f"blank {mark.number} on line {line(mark.start)} has no options")
    chosen = _align(text, marks, numbers, line)
    # Where most blanks stand out, a number that looks like any other is text.
    typical = statistics.median_high([mark.evidence for mark in chosen if mark] or [0])
    for number, found, at in zip(numbers, chosen, option_lines, strict=True):
        if (
            not found
            or (found.evidence < 2 and typical > 2 * _LIKELY)
            or (found.evidence < _LIKELY and typical >= _PLAIN)
        ):
            raise ClozeError(f"the options on line {at} are for blank {number}, which is not in the passage")
    paired = [mark for mark in chosen if mark]
    for mark in set(marks) - set(paired):
        slot = bisect.bisect(paired, mark.start, key=lambda other: other.start)
        low, high = (
            numbers[slot - 1] if slot else numbers[0] - 2,
            numbers[slot] if slot < len(numbers) else numbers[-1] + 2,
        )
        inside = 0 < slot < len(numbers)
        skipped_here = low < (mark.number or low) < high and (inside or mark.evidence >= max(typical, _LIKELY))
        if mark.evidence >= _PLAIN and mark.number in numbers:
            raise ClozeError(f"blank {mark.number} on line {line(mark.start)} is repeated or out of order")
        if mark.evidence >= _PLAIN or skipped_here:
            raise ClozeError(f"blank {mark.number or low + 1} on line {line(mark.start)} has no options")
    return paired


def _align(text: str, marks: Sequence[Mark], numbers: Sequence[int], line: Callable[[int], int]) -> list[Mark | None]:
    """The marks in rising order with the most evidence. Two ways with as much are an error."""
    early = _best_order(marks, numbers)
    late = _best_order(marks[::-1], numbers[::-1])[::-1]
    for number, one, other in zip(numbers, early, late, strict=True):
        if one and other and one != other and one.number:
            where = " or ".join(
                f"{text[max(0, m.start - 12) : m.end + 12]!r} on line {line(m.start)}" for m in (one, other)
            )
            raise ClozeError(f"blank {number} could be {where}. Write the blank as __{number}__")
    return early


def _best_order(marks: Sequence[Mark], numbers: Sequence[int]) -> list[Mark | None]:
    """A weighted longest common subsequence. Ties go to the earlier mark."""
    wanted = {None, *numbers}
    marks = [mark for mark in marks if mark.number in wanted]
    best = [[0.0] * (len(marks) + 1) for _ in range(len(numbers) + 1)]
    for i in reversed(range(len(numbers))):
        for j in reversed(range(len(marks))):
            taken = best[i + 1][j + 1] + _CERTAIN + marks[j].evidence if marks[j].number in (None, numbers[i]) else 0
            best[i][j] = max(taken, best[i][j + 1], best[i + 1][j])
    chosen, j = list[Mark | None](), 0
    for i, number in enumerate(numbers):
        fits = (k for k in range(j, len(marks)) if marks[k].number in (None, number))
        k = next((k for k in fits if best[i][j] == best[i + 1][k + 1] + _CERTAIN + marks[k].evidence), None)
        chosen.append(None if k is None else marks[k])
        j = j if k is None else k + 1
    return chosen


def cut(text: str, marks: Sequence[Mark]) -> tuple[str, ...]:
    edges = [0, *(edge for mark in marks for edge in (mark.start, mark.end)), len(text)]
    return tidy.segments([text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])


def single_question(
    text: str, number: int, options: Sequence[str], answer: int | None, name: str, context: str = ""
) -> Passage:
    """A stand-alone item, perhaps about a `context`. It may have several blanks, if each option has as many parts."""
    found = unnumbered(text)
    if not found and (last := re.search(r"(?<=\w) +(?=\.\s*$)", text)):  # all that is left of a blank at the end
        found = [Mark(*last.span(), None, _PLAIN)]
    if not found:
        raise ClozeError(f"question {number} has no blank. Mark it with ____")
    first, *rest = cut(text, found)
    first = f"{tidy.segments([context])[0]}\n{first}" if context.strip() else first
    return Passage(name, (first, *rest), (Blank(number, tuple(options), answer, len(found)),))
