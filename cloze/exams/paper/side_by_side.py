"""Questions that were typed or pasted in two columns, with only spaces or tabs between them."""

import re
from collections.abc import Sequence

from cloze.exams.lines import Line

_TWO_QUESTIONS = re.compile(r" *+(?P<left>\d{1,3})[.)] *+\S.{0,200}?\S {3,}+(?P<right>\d{1,3})[.)] *+[^\d\s]")
_TWO_OPTIONS = re.compile(r" *+(?P<label>\(?[A-Ha-h][.)]) *+\S.{0,200}?(?<=\S) {3,}+(?P<right>(?P=label))")
_AFTER_GAP = re.compile(r"(?<=   )\S")
_MOST_STEM_LINES = 4
_MOST_DRIFT = 4  # characters


def in_one_column(lines: Sequence[Line]) -> list[Line]:
    """Each run of such questions, in the order of their numbers."""
    result: list[Line] = []
    questions: list[tuple[int, list[Line]]] = []
    index = 0
    while index <= len(lines):
        if pair := _pair_at(lines, index):
            left, right, index = pair
            questions += [left, right]
            continue
        is_gap_in_run = questions and index < len(lines) and not lines[index].text.strip()
        if not is_gap_in_run:
            result += [line for _, column in sorted(questions, key=lambda pair: pair[0]) for line in column]
            result += lines[index : index + 1]
            questions = []
        index += 1
    return result


def _pair_at(lines: Sequence[Line], start: int) -> tuple[tuple[int, list[Line]], tuple[int, list[Line]], int] | None:
    """Two questions that begin on this line, each as its number and its lines; and the index of the next line."""
    numbers = _TWO_QUESTIONS.match(lines[start].text) if start < len(lines) else None
    if not numbers or int(numbers["right"]) <= int(numbers["left"]):
        return None
    cuts = [numbers.start("right")]
    has_options = False
    for line in lines[start + 1 : start + 20]:
        options = _TWO_OPTIONS.match(line.text)
        if not options and (has_options or len(cuts) == _MOST_STEM_LINES or _TWO_QUESTIONS.match(line.text)):
            break
        has_options = has_options or bool(options)
        cuts.append(options.start("right") if options else _cut_near(line.text, cuts[0]))
    if not has_options:
        return None
    end = start + len(cuts)
    left = [line.part(0, len(line.text[:cut].rstrip())) for line, cut in zip(lines[start:end], cuts, strict=True)]
    right = [line.part(cut) for line, cut in zip(lines[start:end], cuts, strict=True)]
    return (int(numbers["left"]), left), (int(numbers["right"]), right), end


def _cut_near(text: str, gutter: int) -> int:
    """Where the right column begins in a line that goes on with a sentence."""
    starts = [match.start() for match in _AFTER_GAP.finditer(text)]
    inner = [start for start in starts if text[:start].strip() or start >= gutter - _MOST_DRIFT]
    return min(inner, key=lambda start: abs(start - gutter), default=len(text))
