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
_NARROWEST_COLUMN = 140
_WIDEST_MARGIN = 72
_MOST_GUTTERS = 12
_FIRST_LABEL = re.compile(r"\(?[Aa][.)]|A ")
_LATER_LABEL = re.compile(r"\W*(?:[B-Ob-h][.)]|[B-H] |[2-5]\b)")
_LABEL_IN_ROW = re.compile(r"(?<!\S)\(?([A-O]|[a-h](?=[.)]))[.)]?(?!\S)")
_NUMBER_OR_LABEL = re.compile(r"\W*\d+\W*|\(?[A-H][.)]?")
_OPENS_ITEM = re.compile(
    r"\W*(?:(?:Question|Câu|Q) ?)?\d+(?:[.):\]]+ ?[^\d\s]| (?:\(?[Aa1][.)]|A \S|\S+ \S+ \S))|\(?[Aa][.)]"
)
_KEY = re.compile(r"(?:\(?\d+[.):]? ?\(?[A-H]\)? ?)+")
_BEGINS_LINE = re.compile(r"\W*(?:\d|[A-Oa-h][.)]|[A-H]\b|Question|Câu|Answer)")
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
        left_margin = min((row[0].left for row in rows), default=0) - page.box.left
        for column in _columns(rows, page.box.right - min(left_margin, _WIDEST_MARGIN)):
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


def _columns(rows: Sequence[Row], right_edge: float, depth: int = 0) -> list[Sequence[Row]]:
    """The blocks of rows in the order they are read. Where a band of rows is in two columns, each is a block."""
    splits = ((gutter, _bands(rows, gutter)) for gutter in (_gutters(rows, right_edge) if depth < 3 else []))
    gutter, bands = max(splits, key=lambda split: _merit(split[1]), default=(0, []))
    if not bands:
        return [rows] if rows else []
    blocks: list[Sequence[Row]] = []
    position = 0
    for start, end, _ in bands:
        blocks += _columns(rows[position:start], right_edge, depth + 1)
        words = [word for row in rows[start:end] for word in row]
        blocks += _columns(_rows([word for word in words if word.left < gutter]), gutter, depth + 1)
        blocks += _columns(_rows([word for word in words if word.left >= gutter]), right_edge, depth + 1)
        position = end
    return blocks + _columns(rows[position:], right_edge, depth + 1)


def _merit(bands: Sequence[tuple[int, int, int]]) -> tuple[int, int]:
    return sum(score for _, _, score in bands), sum(end - start for start, end, _ in bands)


def _gutters(rows: Sequence[Row], right_edge: float) -> list[float]:
    """Where a second column could begin: the places at which text most often starts after a gap."""
    leftmost = min((row[0].left for row in rows), default=0) + _NARROWEST_COLUMN
    rightmost = right_edge - _NARROWEST_COLUMN
    starts: collections.Counter[int] = collections.Counter()
    for row in rows:
        after_gaps = [word for word, gap in zip(row[1:], _gaps(row), strict=True) if gap > 0.7 * word.height]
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
    left, right = _text(row[:index]), _text(row[index : index + 8])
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
    gaps = _gaps(row)
    return index > 0 and gaps[index - 1] < 1.3 * statistics.median_low(gaps)


def _gaps(row: Row) -> list[float]:
    return [word.left - before.right for before, word in itertools.pairwise(row)]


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
    rows = _with_cells_unwrapped(rows)
    pitches = [below[0].middle - row[0].middle for row, below in itertools.pairwise(rows)]
    usual_pitch = statistics.median_low(pitches or [0])
    for row, pitch in zip(rows, [0, *pitches], strict=True):
        if pitch > min(1.3 * usual_pitch, 2.2 * row[0].height):
            yield Line("", place)
        yield from lines.styled_lines(_runs(row), place)


def _with_cells_unwrapped(rows: Sequence[Row]) -> list[Row]:
    """In a grid of options, the words that wrapped inside a cell go back to the end of that cell."""
    right_edge = max(row[-1].right for row in rows)
    unwrapped: list[Row] = []
    for row in rows:
        above = unwrapped[-1] if unwrapped else []
        is_close = bool(above) and row[0].top - above[0].bottom < 0.6 * row[0].height
        cells = _option_cells(above) if is_close and not _BEGINS_LINE.match(_text(row[:2])) else []
        starts = [cell[0].left - 3 for cell in cells]
        owners = [bisect.bisect(starts, word.left) - 1 for word in row]
        if len(cells) < 2 or not _is_wrapped_in_cells(row, cells, owners, right_edge):
            unwrapped.append(row)
            continue
        for word, owner in zip(row, owners, strict=True):
            cells[owner].append(word)
        unwrapped[-1] = _set_again(cells)
    return unwrapped


def _option_cells(row: Row) -> list[Row]:
    cells = [row[:1]]
    for word, gap in zip(row[1:], _gaps(row), strict=True):
        if gap > 0.6 * word.height and re.match(r"\(?[A-Ha-h][.)]", word.text):
            cells.append([])
        cells[-1].append(word)
    return cells


def _is_wrapped_in_cells(row: Row, cells: Sequence[Row], owners: Sequence[int], right_edge: float) -> bool:
    """Whether each piece of a row starts under a cell that had no room for it, and stays inside that cell."""
    ends = [*(cell[0].left for cell in cells[1:]), right_edge + 1]
    for owner, group in itertools.groupby(zip(row, owners, strict=True), lambda pair: pair[1]):
        first, *others = (word for word, _ in group)
        room_needed = first.right - first.left + first.height
        is_cell_full = owner >= 0 and cells[owner][-1].right + room_needed > ends[owner]
        is_inside = first.left < cells[owner][0].left + 2 * first.height and [first, *others][-1].right < ends[owner]
        is_label_alone = bool(re.fullmatch(r"\(?[A-Ha-h][.)]", cells[owner][-1].text))
        if not (is_cell_full and is_inside and (is_label_alone or first.text[0].islower())):
            return False
    has_line_wrapped = cells[-1][-1].right + row[0].right - row[0].left + row[0].height > right_edge
    return owners[-1] > 0 or not has_line_wrapped or not row[0].text[0].islower()


def _set_again(cells: Sequence[Row]) -> Row:
    """The cells' words side by side, at the height of the first."""
    first = cells[0][0]
    row = []
    left = first.left
    for cell in cells:
        for word in cell:
            right = left + word.right - word.left
            row.append(Word(word.text, left, first.top, right, first.bottom, word.style))
            left = right + first.height / 4
        left += 2 * first.height
    return row


def _runs(row: Row) -> Iterator[lines.Run]:
    """A justified line has wider spaces throughout, so a gap is wide only against the others."""
    gaps = _gaps(row)
    usual_gap = statistics.median_low(gaps) if len(gaps) > 3 else 0
    for word, gap in zip(row, [0, *gaps], strict=True):
        if gap > 1.6 * word.height or gap > max(0.65 * word.height, 1.8 * usual_gap):
            yield WIDE_GAP, lines.PLAIN
        elif gap > 0.1 * word.height:
            yield " ", lines.PLAIN
        yield word.text, word.style
