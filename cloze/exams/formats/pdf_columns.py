"""Finds the columns of a page, and tells them from grids of options and keys."""

import bisect
import collections
import itertools
import re
import statistics
from collections.abc import Sequence

from cloze.exams.formats.pdf_page import Row, gaps_of, rows_of, text_of

_DEEPEST_INDENT = 36
_NARROWEST_COLUMN = 140
_FEWEST_ROWS_IN_FULL_COLUMN = 10
_MOST_GUTTERS = 12
_FIRST_LABEL = re.compile(r"\(?[Aa][.)]|A ")
_LATER_LABEL = re.compile(r"\W*(?:[B-Ob-h][.)]|[B-H] |[2-5]\b)")
_LABEL_IN_ROW = re.compile(r"(?<!\S)\(?([A-O]|[a-h](?=[.)]))[.)]?(?!\S)")
_NUMBER_OR_LABEL = re.compile(r"\W*\d+\W*|\(?[A-H][.)]?")
_OPENS_ITEM = re.compile(
    r"\W*(?:(?:Question|Câu|Q) ?)?\d+(?:[.):\]]+ ?[^\d\s]| (?:\(?[Aa1][.)]|A \S|\S+ \S+ \S))|\(?[Aa][.)]"
)
_KEY = re.compile(r"(?:\(?\d+[.):]? ?\(?[A-H]\)? ?)+")
_PROSE = re.compile(r"[a-z]{2},? [a-z]+,? [a-z]")


def columns(rows: Sequence[Row], right_edge: float, depth: int = 0) -> list[Sequence[Row]]:
    """The blocks of rows in the order they are read. Where a band of rows is in two columns, each is a block."""
    splits = ((gutter, _bands(rows, gutter)) for gutter in (_gutters(rows, right_edge) if depth < 3 else []))
    gutter, bands = max(splits, key=lambda split: _merit(split[1]), default=(0, []))
    if not bands:
        return [rows] if rows else []
    blocks: list[Sequence[Row]] = []
    position = 0
    for start, end, _ in bands:
        blocks += columns(rows[position:start], right_edge, depth + 1)
        words = [word for row in rows[start:end] for word in row]
        blocks += columns(rows_of([word for word in words if word.left < gutter]), gutter, depth + 1)
        blocks += columns(rows_of([word for word in words if word.left >= gutter]), right_edge, depth + 1)
        position = end
    return blocks + columns(rows[position:], right_edge, depth + 1)


def columns_as_before(rows: Sequence[Row], blocks_before: Sequence[Sequence[Row]]) -> list[Sequence[Row]]:
    """A paper's last column may be too short to be known by itself. It starts where the page before had its last."""
    if len(rows) < _FEWEST_ROWS_IN_FULL_COLUMN or len(blocks_before) < 2:
        return [rows]
    gutter = min(row[0].left for row in blocks_before[-1]) - 2
    splits = [bisect.bisect_left(row, gutter, key=lambda word: word.left) for row in rows]
    left = [row[:split] for row, split in zip(rows, splits, strict=True) if split]
    right = [row[split:] for row, split in zip(rows, splits, strict=True) if split < len(row)]
    if not 0 < 2 * len(right) < len(left) or any(_crosses(row, gutter) for row in rows):
        return [rows]
    top = next(index for index, row in enumerate(rows) if splits[index] < len(row))
    starts_in_corner = top < 2 and right[0][0].left < gutter + _DEEPEST_INDENT
    if not starts_in_corner or _sign(rows[top], splits[top]) == "goes on":
        return [rows]
    return [left, right]


def _merit(bands: Sequence[tuple[int, int, int]]) -> tuple[int, int]:
    return sum(score for _, _, score in bands), sum(end - start for start, end, _ in bands)


def _gutters(rows: Sequence[Row], right_edge: float) -> list[float]:
    """Where a second column could begin: the places at which text most often starts after a gap."""
    leftmost = min((row[0].left for row in rows), default=0) + _NARROWEST_COLUMN
    rightmost = right_edge - _NARROWEST_COLUMN
    starts: collections.Counter[int] = collections.Counter()
    for row in rows:
        after_gaps = [word for word, gap in zip(row[1:], gaps_of(row), strict=True) if gap > 0.7 * word.height]
        starts.update(round(word.left) for word in [row[0], *after_gaps] if leftmost < word.left < rightmost)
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
    """A line that only overshoots its column a little does not."""
    index = bisect.bisect_left(row, gutter, key=lambda word: word.left)
    if not index:
        return False
    before = row[index - 1]
    if index == len(row):
        return before.right > gutter + before.height
    return before.right > gutter or row[index].left - before.right < 0.6 * before.height


def _column_score(rows: Sequence[Row], gutter: float) -> int:
    """A column's rows begin items or hold prose. Those of a grid go on from what is to their left."""
    left_count = 0
    signs: collections.Counter[str] = collections.Counter()
    for row in rows:
        index = bisect.bisect_left(row, gutter, key=lambda word: word.left)
        left_count += index > 0
        if index < len(row) and row[index].left < gutter + _DEEPEST_INDENT:
            signs[_sign(row, index)] += 1
    right_count = signs.total()
    if not right_count:
        return 0
    wrap_count = _wrap_count(rows, gutter)
    openings = signs["opens"] + (signs["prose"] + wrap_count) * (len(rows) > 2)
    # The last column may be one line long.
    fewest_on_right = 1 if wrap_count and any(row[-1].left > gutter for row in rows[:2]) else 2
    is_too_small = left_count < 2 or right_count < fewest_on_right or (openings < 2 and len(rows) < 4)
    is_grid = signs["goes on"] >= max(2, 0.6 * right_count) and openings < 0.2 * right_count
    return 0 if is_too_small or is_grid else openings - signs["key"] - 2 * signs["cut"]


def _wrap_count(rows: Sequence[Row], gutter: float) -> int:
    """How many lines of prose wrap just before the gutter."""
    lefts = [left for left in ([word for word in row if word.left < gutter] for row in rows) if left]
    count = 0
    for left, below in itertools.pairwise(lefts):
        is_full = len(left) > 5 and left[-1].right + below[0].right - below[0].left > gutter - _DEEPEST_INDENT
        count += (
            is_full and below[0].text.islower() and below[0].text.isalpha() and not _LABEL_IN_ROW.match(left[0].text)
        )
    return count if count > 1 else 0


def _sign(row: Row, index: int) -> str:
    """What the words from `index` on are to those before them."""
    left, right = text_of(row[:index]), text_of(row[index : index + 8])
    if index and _NUMBER_OR_LABEL.fullmatch(row[index - 1].text):
        is_near = row[index].left - row[index - 1].right < _DEEPEST_INDENT
        is_alone = index == 1 or row[index - 1].left - row[index - 2].right > row[index - 1].height
        if is_alone and (is_near or _FIRST_LABEL.match(right)):
            return "cut"
    if _KEY.fullmatch(right):
        return "key" if _KEY.fullmatch(left) else "opens"
    left_labels = _LABEL_IN_ROW.findall(left)
    right_label = _LABEL_IN_ROW.match(right)
    if left_labels and right_label and right_label[1] > left_labels[-1]:
        return "goes on"
    if _OPENS_ITEM.match(right):
        return "opens"
    is_prose = len(row) - index >= 5 and not _LATER_LABEL.match(right) and _PROSE.search(right)
    return "prose" if is_prose and not _is_word_space(row, index) else ""


def _is_word_space(row: Row, index: int) -> bool:
    """Whether the gap before a word is like the others in its row, as the spaces of a justified line are."""
    gaps = gaps_of(row)
    return index > 0 and gaps[index - 1] < 1.3 * statistics.median_low(gaps)


def _end_before_heading(rows: Sequence[Row], start: int, end: int, gutter: float) -> int:
    """A short heading under both columns belongs to the full-width text after it."""
    if end == len(rows):
        return end
    for index in range(end - 1, max(start, end - 4), -1):
        if rows[index][-1].left >= gutter and rows[index][0].left < gutter:
            break
        is_apart = rows[index][0].top - rows[index - 1][0].bottom > 0.5 * rows[index][0].height
        if re.match(r"\W*(?:[A-H]|\d)[.) ]", text_of(rows[index])) and not is_apart:
            break
        if is_apart:
            return index
    return end
