"""Finds the blank of each question in a passage, given the questions' numbers."""

import bisect
import statistics
from collections.abc import Callable, Sequence

from cloze.errors import ClozeError
from cloze.exams import blanks
from cloze.exams.blanks import NUMBERED, STANDS_OUT, UNNUMBERED, Mark

MOST_BLANKS = 1000
"""In one passage."""
_MOST_PAIRS = 2_000_000

PlaceOf = Callable[[int], str]
"""Gives the line or page of a position in the text."""


def pair(text: str, numbers: Sequence[int], place_of: PlaceOf, option_places: Sequence[str]) -> list[Mark]:
    """The mark of each number. The numbers rise."""
    if len(numbers) > MOST_BLANKS:
        raise ClozeError(f"{place_of(0)}: a passage can have {MOST_BLANKS} blanks at most")
    marks = sorted(_candidates(text, numbers), key=lambda mark: mark.start)
    clear = [mark for mark in marks if mark.evidence >= UNNUMBERED]
    in_order = all(mark.number in (None, number) for mark, number in zip(clear, numbers, strict=False))
    if len(clear) == len(numbers) and in_order:
        return clear
    _refuse_blanks_without_options(clear, numbers, place_of)

    chosen = _align(text, marks, numbers, place_of)
    typical = statistics.median_high([mark.evidence for mark in chosen if mark] or [0])
    paired = []
    for number, mark, place in zip(numbers, chosen, option_places, strict=True):
        if mark is None or _looks_like_text(mark, typical):
            raise ClozeError(f"the options on {place} are for blank {number}, which is not in the passage")
        paired.append(mark)
    _refuse_marks_left_over(marks, paired, numbers, typical, place_of)
    return paired


def _candidates(text: str, numbers: Sequence[int]) -> list[Mark]:
    clear = blanks.clear_marks(text)
    nearby = range(numbers[0] - 2, numbers[-1] + 3)
    clear = [mark if mark.number in nearby else mark.without_number() for mark in clear]
    if 2 * sum(mark.number is not None for mark in clear) <= len(clear):  # the blanks have no numbers
        clear = [mark.without_number() for mark in clear]
    is_ruled = any(mark.number is not None or "_" in text[mark.start : mark.end] for mark in clear)
    if len(clear) == len(numbers) or (is_ruled and len(clear) > len(numbers)):
        return clear

    taken = blanks.positions(clear) if is_ruled else set()
    bare = [mark for mark in blanks.bare_numbers(text) if mark.start not in taken]
    if is_ruled:
        return clear + bare
    present = {mark.number for mark in bare} & set(numbers)
    return bare if 2 * len(present) > len(numbers) else clear or blanks.faint_marks(text)


def _looks_like_text(mark: Mark, typical_evidence: float) -> bool:
    """Where most blanks stand out, a number that looks like any other is text."""
    has_unit = mark.evidence < 2
    is_plain = mark.evidence < STANDS_OUT
    return (has_unit and typical_evidence > 2 * STANDS_OUT) or (is_plain and typical_evidence >= UNNUMBERED)


def _no_options(number: int, place: str) -> ClozeError:
    return ClozeError(f"blank {number} on {place} has no options")


def _refuse_blanks_without_options(clear: Sequence[Mark], numbers: Sequence[int], place_of: PlaceOf) -> None:
    if len(clear) > len(numbers) and all(mark.number is None for mark in clear):
        out_of_step = (index for index, number in enumerate(numbers) if number != numbers[0] + index)
        skipped = next(out_of_step, len(numbers))
        raise _no_options(numbers[0] + skipped, place_of(clear[skipped].start))
    wanted = set(numbers)
    for mark in clear:
        if mark.number is not None and mark.number not in wanted:
            raise _no_options(mark.number, place_of(mark.start))


def _refuse_marks_left_over(
    marks: Sequence[Mark], paired: Sequence[Mark], numbers: Sequence[int], typical_evidence: float, place_of: PlaceOf
) -> None:
    """A clear mark is a blank. So is a bare number that the options skip, if it stands where that blank would."""
    used = set(paired)
    bounds = [numbers[0] - 2, *numbers, numbers[-1] + 2]
    for mark in marks:
        if mark in used:
            continue
        slot = bisect.bisect(paired, mark.start, key=lambda other: other.start)
        lower, upper = bounds[slot], bounds[slot + 1]
        if mark.evidence >= UNNUMBERED and mark.number in numbers:
            raise ClozeError(f"blank {mark.number} on {place_of(mark.start)} is repeated or out of order")
        is_inside = 0 < slot < len(numbers)
        stands_out = mark.evidence >= max(typical_evidence, STANDS_OUT)
        is_skipped = lower < (mark.number or lower) < upper and (is_inside or stands_out)
        if mark.evidence >= UNNUMBERED or is_skipped:
            raise _no_options(mark.number or lower + 1, place_of(mark.start))


def _align(text: str, marks: Sequence[Mark], numbers: Sequence[int], place_of: PlaceOf) -> list[Mark | None]:
    """The marks in rising order with the most evidence. Two ways with as much are an error."""
    wanted = {None, *numbers}
    marks = [mark for mark in marks if mark.number in wanted]
    if len(marks) * len(numbers) > _MOST_PAIRS:
        raise ClozeError(f"{place_of(0)}: too many numbers could be blanks. Write each blank like __{numbers[0]}__")
    earliest = _best_order(marks, numbers)
    latest = _best_order(marks[::-1], numbers[::-1])[::-1]

    def quoted(mark: Mark) -> str:
        return f"{text[max(0, mark.start - 12) : mark.end + 12]!r} on {place_of(mark.start)}"

    for number, early, late in zip(numbers, earliest, latest, strict=True):
        if early and late and early != late and early.number:
            raise ClozeError(
                f"blank {number} could be {quoted(early)} or {quoted(late)}. Write the blank as __{number}__"
            )
    return earliest


def _best_order(marks: Sequence[Mark], numbers: Sequence[int]) -> list[Mark | None]:
    """A weighted longest common subsequence. Ties go to the earlier mark."""
    best = [[0.0] * (len(marks) + 1) for _ in range(len(numbers) + 1)]

    def score_if_paired(row: int, column: int) -> float:
        if marks[column].number not in (None, numbers[row]):
            return -1
        return best[row + 1][column + 1] + NUMBERED + marks[column].evidence

    for row in reversed(range(len(numbers))):
        for column in reversed(range(len(marks))):
            best[row][column] = max(score_if_paired(row, column), best[row][column + 1], best[row + 1][column])

    chosen: list[Mark | None] = []
    start = 0
    for row in range(len(numbers)):
        fitting = (column for column in range(start, len(marks)) if score_if_paired(row, column) == best[row][start])
        match = next(fitting, None)
        chosen.append(None if match is None else marks[match])
        start = start if match is None else match + 1
    return chosen
