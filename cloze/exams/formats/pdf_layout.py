"""Puts the words of a PDF in reading order: rows, blanks drawn as rules, columns, and no running heads."""

import bisect
import collections
import itertools
import re
import statistics
from collections.abc import Iterator, Sequence

from cloze.exams import lines
from cloze.exams.characters import WIDE_GAP
from cloze.exams.formats.pdf_columns import columns, columns_as_before
from cloze.exams.formats.pdf_page import Box, Page, Row, Word, gaps_of, rows_of, text_of
from cloze.exams.lines import Line
from cloze.exams.paper import furniture

THICKEST_RULE = 2.5  # points
_SHORTEST_BLANK = 12
_LONGEST_LONE_BLANK = 100
_MARGIN = 0.1  # of the page's height, at the top and at the bottom
_WIDEST_MARGIN = 72
_OPEN_PROSE = re.compile(r"[a-z][,.]? [a-z].*[A-Za-z,]$")
_BEGINS_LINE = re.compile(r"\W*(?:\d|[A-Oa-h][.)]|[A-H]\b|Question|Câu|Answer)")


def lines_of(pages: Sequence[Page]) -> Iterator[Line]:
    page_rows = [rows_of(page.words) for page in pages]
    running_heads = _running_heads(pages, page_rows)
    blocks: list[Sequence[Row]] = []
    for number, (page, rows) in enumerate(zip(pages, page_rows, strict=True), 1):
        rows = [row for row in rows if id(row) not in running_heads]
        rows = _with_shapes(rows, page)
        left_margin = min((row[0].left for row in rows), default=0) - page.box.left
        right_edge = page.box.right - min(left_margin, _WIDEST_MARGIN)
        found = columns(rows, right_edge)
        blocks = columns_as_before(rows, blocks) if len(found) == 1 else found
        for column in blocks:
            yield from _column_lines(column, f"page {number}")


def _running_heads(pages: Sequence[Page], page_rows: Sequence[list[Row]]) -> set[int]:
    """The ids of the rows in a margin that come again on other pages, or that are the page's number."""
    repeats: dict[object, list[int]] = collections.defaultdict(list)
    for index, (page, rows) in enumerate(zip(pages, page_rows, strict=True)):
        margin = _MARGIN * (page.box.bottom - page.box.top)
        for row in rows:
            if page.box.top + margin < row[0].middle < page.box.bottom - margin:
                continue
            text = text_of(row)
            if re.fullmatch(r"\W*\d{1,4}\W*", text) and "." not in text:
                is_at_foot = row is rows[-1] and row[0].middle > page.box.bottom - margin
                repeats[int(re.sub(r"\D", "", text)) - index] += [id(row)] * (1 + is_at_foot)
            elif _could_be_running_head(text):
                repeats[furniture.shape(text), round((row[0].middle - page.box.top) / 10)].append(id(row))
    return {row_id for row_ids in repeats.values() if len(row_ids) > 1 for row_id in row_ids}


def _could_be_running_head(text: str) -> bool:
    without_page_number = re.sub(r"^\d+ (?=[A-Z]+\b|[A-Z]\w+ [A-Z|])(?!A )", "", text)
    return furniture.could_be_running_head(without_page_number) and bool(re.search(r"[^\W\d]{2}", text))


def _with_shapes(rows: list[Row], page: Page) -> list[Row]:
    """A rule under words underlines them. One in a gap is a blank, unless it is the edge of a box or a cell."""
    middles = [statistics.median(word.middle for word in row) for row in rows]
    uprights = [shape for shape in page.shapes if shape.right - shape.left < THICKEST_RULE < shape.bottom - shape.top]
    uprights.sort()
    lone_blanks = []
    for rule in _joined_rules(page.shapes):
        if _touches(rule, uprights):
            continue
        index = bisect.bisect(middles, rule.top)
        candidates = [row for row in rows[max(0, index - 2) : index] if _is_on_baseline(rule, row)]
        if candidates:
            nearest = min(candidates, key=lambda row: min(_distance(rule, word) for word in row))
            _apply_rule(rule, nearest)
        elif word := _start_of_open_line(rule, rows[max(0, index - 3) : index]):
            bottom = rule.top + word.height / 8
            lone_blanks.append(Word("____", rule.left, bottom - word.height, rule.right, bottom))
    for patch in page.highlights:
        for row in rows[bisect.bisect(middles, patch.top) : bisect.bisect(middles, patch.bottom)][:3]:
            for word in row:
                if patch.left < (word.left + word.right) / 2 < patch.right:
                    word.style |= lines.HIGHLIGHTED
    return rows_of([*itertools.chain(*rows), *lone_blanks]) if lone_blanks else rows


def _start_of_open_line(rule: Box, rows: Sequence[Row]) -> Word | None:
    """A blank with no word beside it is one line below an unfinished sentence. This is that line's first word."""
    if not _SHORTEST_BLANK <= rule.right - rule.left <= _LONGEST_LONE_BLANK:
        return None
    for row in rows:
        words = [word for word in row if word.left > rule.left - 3]
        if not words:
            continue
        first = words[0]
        is_above = first.left - rule.left < 3 and 0.5 < (rule.top - first.bottom) / first.height < 1.6
        line = _before_wide_gap(words)
        if is_above and len(line) > 3 and _OPEN_PROSE.search(text_of(line)):
            return first
    return None


def _before_wide_gap(row: Row) -> Row:
    """Its words up to the next column."""
    for index, gap in enumerate(gaps_of(row), 1):
        if gap > row[index].height:
            return row[:index]
    return row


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
        cells = _option_cells(above) if is_close and not _BEGINS_LINE.match(text_of(row[:2])) else []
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
    for word, gap in zip(row[1:], gaps_of(row), strict=True):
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
    gaps = gaps_of(row)
    usual_gap = statistics.median_low(gaps) if len(gaps) > 3 else 0
    for word, gap in zip(row, [0, *gaps], strict=True):
        if gap > 1.6 * word.height or gap > max(0.65 * word.height, 1.8 * usual_gap):
            yield WIDE_GAP, lines.PLAIN
        elif gap > 0.1 * word.height:
            yield " ", lines.PLAIN
        yield word.text, word.style
