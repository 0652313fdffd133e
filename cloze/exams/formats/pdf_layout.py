"""Puts the words of a PDF in reading order: rows, blanks drawn as rules, columns, and no running heads."""

import bisect
import collections
import dataclasses
import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cloze.exams import lines
from cloze.exams.characters import WIDE_GAP, normalise
from cloze.exams.lines import Line
from cloze.exams.paper import furniture

THICKEST_RULE = 2.5  # points
_SHORTEST_BLANK = 12
_MARGIN = 0.1  # of the page's height, at the top and at the bottom
_DEEPEST_INDENT = 36
_MOST_GUTTERS = 12
_OPENS_ITEM = re.compile(r"\W*(?:(?:Question|Câu) )?\d+[.):\]]* +(?:\(?[Aa1][.)]|A +\S|\S+ \S+ \S)|\(?[Aa][.)]")
_LABEL = re.compile(r"\W*(?:[B-Ob-h][.)]|[B-H](?:  |$)|[2-5]\b)")
_NUMBER_OR_LABEL = re.compile(r"\W*\d+\W*|\(?[A-H][.)]?")
_PROSE = re.compile(r"[a-z]{2},? [a-z]+,? [a-z]")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclasses.dataclass(slots=True)
class Word:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    style: int = lines.PLAIN

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def runs_on_to(self, box: Box) -> bool:
        is_level = abs((box.top + box.bottom) / 2 - self.middle) < self.height / 2
        return is_level and -self.height < box.left - self.right < self.height / 5


@dataclasses.dataclass
class Page:
    box: Box
    words: list[Word]
    shapes: list[Box]
    highlights: list[Box]
    has_pictures: bool


Row = list[Word]
"""Words at one height, from left to right."""


def lines_of(pages: Sequence[Page]) -> Iterator[Line]:
    page_rows = [_rows(page.words) for page in pages]
    running_heads = _running_heads(pages, page_rows)
    for number, (page, rows) in enumerate(zip(pages, page_rows, strict=True), 1):
        rows = [row for row in rows if id(row) not in running_heads]
        _apply_shapes(rows, page)
        for column in _columns(rows):
            yield from _column_lines(column, f"page {number}")


def _rows(words: Sequence[Word]) -> list[Row]:
    rows: list[Row] = []
    for word in sorted(words, key=lambda word: word.middle):
        first = rows[-1][0] if rows else None
        if first and word.middle - first.middle < 0.45 * max(min(word.height, first.height), 6):
            rows[-1].append(word)
        else:
            rows.append([word])
    for row in rows:
        row.sort(key=lambda word: word.left)
    return rows


def _text(row: Sequence[Word]) -> str:
    return normalise(" ".join(word.text for word in row))


def _running_heads(pages: Sequence[Page], page_rows: Sequence[list[Row]]) -> set[int]:
    """The ids of the rows in a margin that come again on other pages, or that are the page's number."""
    repeats: dict[object, list[int]] = collections.defaultdict(list)
    for index, (page, rows) in enumerate(zip(pages, page_rows, strict=True)):
        margin = _MARGIN * (page.box.bottom - page.box.top)
        for row in rows:
            if page.box.top + margin < row[0].middle < page.box.bottom - margin:
                continue
            text = _text(row)
            if re.fullmatch(r"\W*\d{1,4}\W*", text) and "." not in text:
                is_at_foot = row is rows[-1] and row[0].middle > page.box.bottom - margin
                repeats[int(re.sub(r"\D", "", text)) - index] += [id(row)] * (1 + is_at_foot)
            elif _could_be_running_head(text):
                repeats[furniture.shape(text), round((row[0].middle - page.box.top) / 10)].append(id(row))
    return {row_id for row_ids in repeats.values() if len(row_ids) > 1 for row_id in row_ids}


def _could_be_running_head(text: str) -> bool:
    without_page_number = re.sub(r"^\d+ (?=[A-Z]+\b|[A-Z]\w+ [A-Z|])(?!A )", "", text)
    return furniture.could_be_running_head(without_page_number) and bool(re.search(r"[^\W\d]{2}", text))


def _apply_shapes(rows: Sequence[Row], page: Page) -> None:
    """A rule under words underlines them. One in a gap is a blank, unless it is the edge of a box or a cell."""
    middles = [statistics.median(word.middle for word in row) for row in rows]
    uprights = [shape for shape in page.shapes if shape.right - shape.left < THICKEST_RULE < shape.bottom - shape.top]
    uprights.sort()
    for rule in _joined_rules(page.shapes):
        index = bisect.bisect(middles, rule.top)
        candidates = [row for row in rows[max(0, index - 2) : index] if _is_on_baseline(rule, row)]
        if candidates and not _touches(rule, uprights):
            nearest = min(candidates, key=lambda row: min(_distance(rule, word) for word in row))
            _apply_rule(rule, nearest)
    for patch in page.highlights:
        for row in rows[bisect.bisect(middles, patch.top) : bisect.bisect(middles, patch.bottom)][:3]:
            for word in row:
                if patch.left < (word.left + word.right) / 2 < patch.right:
                    word.style |= lines.HIGHLIGHTED


def _joined_rules(shapes: Sequence[Box]) -> list[Box]:
    """Word draws an underline in pieces, one for each run."""
    level = (shape for shape in shapes if shape.bottom - shape.top < THICKEST_RULE and shape.right > shape.left)
    rules: list[Box] = []
    for rule in sorted(level, key=lambda shape: (round(shape.top), shape.left)):
        if rules and abs(rule.top - rules[-1].top) < 1 and rules[-1].left <= rule.left < rules[-1].right + 1:
            rules[-1] = rules[-1]._replace(right=max(rule.right, rules[-1].right))
        else:
            rules.append(rule)
    return rules


def _distance(rule: Box, word: Word) -> float:
    return max(word.left - rule.right, rule.left - word.right, 0)


def _is_on_baseline(rule: Box, row: Row) -> bool:
    word = min(row, key=lambda word: _distance(rule, word))
    return word.middle < rule.top < word.bottom + word.height / 6 and _distance(rule, word) < 3 * word.height


def _touches(rule: Box, uprights: Sequence[Box]) -> bool:
    start = bisect.bisect(uprights, rule.left - 3, key=lambda shape: shape.left)
    end = bisect.bisect(uprights, rule.right + 2, key=lambda shape: shape.left)
    return any(shape.top - 2 < rule.top < shape.bottom + 2 for shape in uprights[start:end])


def _apply_rule(rule: Box, row: Row) -> None:
    above = [word for word in row if min(word.right, rule.right) - max(word.left, rule.left) > 2]
    is_number = len(above) == 1 and re.fullmatch(r"\(?\d{1,3}[.)]?[,.?!;]?", above[0].text)
    if above and is_number:
        above[0].text = re.sub(r"\(?(\d+)\)?", r"__\1__", above[0].text)
        above[0].left, above[0].right = min(rule.left, above[0].left), max(rule.right, above[0].right)
    elif above:
        for word in above:
            word.style |= lines.UNDERLINED
    elif rule.right - rule.left >= _SHORTEST_BLANK:
        nearest = min(row, key=lambda word: _distance(rule, word))
        bisect.insort(row, Word("____", rule.left, nearest.top, rule.right, nearest.bottom), key=lambda word: word.left)


def _columns(rows: Sequence[Row], depth: int = 0) -> list[Sequence[Row]]:
    """The blocks of rows in the order they are read. Where a band of rows is in two columns, each is a block."""
    splits = ((gutter, _bands(rows, gutter)) for gutter in (_gutters(rows) if depth < 3 else []))
    gutter, bands = max(splits, key=lambda split: _merit(split[1]), default=(0, []))
    if not bands:
        return [rows] if rows else []
    blocks: list[Sequence[Row]] = []
    position = 0
    for start, end, _ in bands:
        blocks += _columns(rows[position:start], depth + 1)
        words = [word for row in rows[start:end] for word in row]
        blocks += _columns(_rows([word for word in words if word.left < gutter]), depth + 1)
        blocks += _columns(_rows([word for word in words if word.left >= gutter]), depth + 1)
        position = end
    return blocks + _columns(rows[position:], depth + 1)


def _merit(bands: Sequence[tuple[int, int, int]]) -> tuple[int, int]:
    return sum(score for _, _, score in bands), sum(end - start for start, end, _ in bands)


def _gutters(rows: Sequence[Row]) -> list[float]:
    """Where a second column could begin: the places near the middle at which text most often starts after a gap."""
    if len(rows) < 2:
        return []
    left = min(row[0].left for row in rows)
    width = max(row[-1].right for row in rows) - left
    starts: collections.Counter[int] = collections.Counter()
    for row in rows:
        after_gaps = [word for before, word in itertools.pairwise(row) if word.left - before.right > 0.7 * word.height]
        starts.update(
            round(word.left) for word in [row[0], *after_gaps] if 0.25 < (word.left - left) / (width or 1) < 0.8
        )
    return sorted(start - 2 for start, _ in starts.most_common(_MOST_GUTTERS))


def _bands(rows: Sequence[Row], gutter: float) -> list[tuple[int, int, int]]:
    """The start, end and score of each run of rows that is in two columns, and is not a grid of options."""
    bands = []
    for is_crossed, group in itertools.groupby(range(len(rows)), lambda index: _crosses(rows[index], gutter)):
        indexes = list(group)
        start, end = indexes[0], indexes[-1] + 1
        score = 0 if is_crossed else _column_score(rows[start:end], gutter)
        if score > 0:
            bands.append((start, _end_before_heading(rows, start, end, gutter), score))
    return bands


def _crosses(row: Row, gutter: float) -> bool:
    index = bisect.bisect_left(row, gutter, key=lambda word: word.left)
    if not index:
        return False
    before = row[index - 1]
    return before.right > gutter or (index < len(row) and row[index].left - before.right < 0.6 * before.height)


def _column_score(rows: Sequence[Row], gutter: float) -> int:
    """A column's rows begin items or hold prose. Those of a grid go on from the labels to their left."""
    left_count = right_count = score = 0
    for row in rows:
        index = bisect.bisect_left(row, gutter, key=lambda word: word.left)
        left_count += index > 0
        if index == len(row) or row[index].left > gutter + _DEEPEST_INDENT:
            continue
        right_count += 1
        text = _text(row[index : index + 8])
        is_prose = len(row) - index >= 5 and not _LABEL.match(text) and bool(_PROSE.search(text))
        score += bool(_OPENS_ITEM.match(text)) or is_prose
        if index and row[index].left - row[index - 1].right < _DEEPEST_INDENT:
            score -= 2 * bool(_NUMBER_OR_LABEL.fullmatch(row[index - 1].text))  # the gutter cuts it from its text
    is_options_beside_stem = score < 2 and len(rows) < 4
    return 0 if min(left_count, right_count) < 2 or is_options_beside_stem else score


def _end_before_heading(rows: Sequence[Row], start: int, end: int, gutter: float) -> int:
    """A short heading under both columns belongs to the full-width text after it."""
    if end == len(rows):
        return end
    for index in range(end - 1, max(start, end - 4), -1):
        if rows[index][-1].left >= gutter and rows[index][0].left < gutter:
            break
        is_apart = rows[index][0].top - rows[index - 1][0].bottom > 0.5 * rows[index][0].height
        if re.match(r"\W*(?:[A-H]|\d)[.) ]", _text(rows[index])) and not is_apart:
            break
        if is_apart:
            return index
    return end


def _column_lines(rows: Sequence[Row], place: str) -> Iterator[Line]:
    """A gap between paragraphs becomes an empty line."""
    pitches = [below[0].middle - row[0].middle for row, below in itertools.pairwise(rows)]
    usual_pitch = statistics.median_low(pitches or [0])
    for row, pitch in zip(rows, [0, *pitches], strict=True):
        if pitch > min(1.3 * usual_pitch, 2.2 * row[0].height):
            yield Line("", place)
        yield from lines.styled_lines(_runs(row), place)


def _runs(row: Row) -> Iterator[lines.Run]:
    """A justified line has wider spaces throughout, so a gap is wide only against the others."""
    gaps = [word.left - before.right for before, word in itertools.pairwise(row)]
    usual_gap = statistics.median_low(gaps) if len(gaps) > 3 else 0
    for word, gap in zip(row, [0, *gaps], strict=True):
        if gap > 1.6 * word.height or gap > max(0.65 * word.height, 1.8 * usual_gap):
            yield WIDE_GAP, lines.PLAIN
        elif gap > 0.1 * word.height:
            yield " ", lines.PLAIN
        yield word.text, word.style
