"""What is printed on a paper but is no part of any item: page numbers, running heads, spaces for a name."""

import collections
import re
from collections.abc import Sequence

from cloze.exams import blanks
from cloze.exams.lines import Line

_FIELD_NAME = (
    r"(?:(?:full|first|last|student|candidate|centre|center)(?:['’]s)? )?"
    r"(?:name|surname|class|date|score|grade|student|school|teacher|period|marks?|number|id|no\.|signature)"
    r"|姓名|班级|学号|得分|学校|考号|准考证号|座位号|氏名|họ,? (?:và )?tên(?: thí sinh| học sinh)?|số báo danh|lớp|sbd"
)
_PAGE = r"(?:page|trang|p\.) ?\d+(?: ?(?:of|/) ?\d+)?|第 *\d+ *页"
_WHOLE_LINES = (
    rf"(?-i:(?![a-z]))(?:(?:{_FIELD_NAME}) *+:? *+[_.]{{2,}}+(?: ?/ ?\d+)?[ ,;]*+)++",
    rf"(?-i:(?![a-z]))(?:{_FIELD_NAME}) *+: *+[_.]{{4,}}+[^.?!]{{0,80}}(?:[_.]{{4,}}+[^.?!]{{0,40}}){{0,4}}",
    r"(?:your )?answer *+:? *+(?:[_.]{2,}+|[(\[] *+[)\]])",
    rf"{_PAGE}|[-–—] ?\d+ ?[-–—]|\d+ ?/ ?\d+|\d+ \| p ?a ?g ?e",
    rf"(?:{_PAGE}) *[-–—|(/,].{{0,60}}|.{{0,60}}(?:[-–—|] *|  )(?:{_PAGE})|.{{0,40}}第 *\d+ *页.{{0,40}}",
    r"[-=*~]{5,}+|-{3}|\*{3}|[_.]{25,}+|```\w*",
    r"[-–—_=*. ]*+(?:the end|end of (?:the )?(?:test|paper|exam|section)\w*|hết)[-–—_=*.! ]*+",
    r"(?-i:(?![a-z]))\W*+(?:\d+ +)?(?:(?:please )?turn over|go on to the next page"
    r"|p\.?t\.?o|(?-i:CONTINUE|STOP))\W*+\d*+",
    r"(?-i:TEST) \d+ +\d+|\d+ +(?-i:TEST) \d+",
    r"(?:copyright )?©.{0,100}|.{0,80}all rights reserved\W*|unauthorized copying.{0,100}",
    r"select one(?: or more)?:|(?:view|show|hide) answer|not yet answered|flag question|question text|clear my choice"
    r"|mark(?:ed)? (?:[\d.]+ )?out of [\d.]+|mark for review|mark only one oval\.?|\d+ points?",
    r"\(?(?:adapted|extracted|taken) from\b.{0,200}|\(?source ?:.{0,200}",
)
_FURNITURE = re.compile("|".join(f"(?:{pattern})" for pattern in _WHOLE_LINES), re.IGNORECASE)
_PAGE_NUMBER = re.compile(rf"{_PAGE}|[-–—] ?\d+ ?[-–—]|\d{{1,3}}", re.IGNORECASE)
_ITEM_OR_HEADING = re.compile(
    r"\W*(?:\d+[.)]|[A-Za-z][.):]|[A-H]\b|\d +\w|(?i:part|section|passage|question|exercise|answer|key|câu|text)s?\b)"
)
_LONGEST = 300
_FEWEST_REPEATS = 3


def without_furniture(lines: Sequence[Line]) -> list[Line]:
    heads = _running_heads(lines)
    return [line for line in lines if not _is_furniture(line.text.strip(), heads)]


def _is_furniture(text: str, running_heads: set[str]) -> bool:
    if not text or len(text) > _LONGEST:
        return False
    return bool(_FURNITURE.fullmatch(text)) or (bool(running_heads) and shape(text) in running_heads)


def shape(text: str) -> str:
    """The same for a running head on every page."""
    return re.sub(r"\d+", "0", " ".join(text.split()))


def could_be_running_head(text: str) -> bool:
    return len(text) < 120 and not _ITEM_OR_HEADING.match(text) and not blanks.has_blank(text)


def _running_heads(lines: Sequence[Line]) -> set[str]:
    """In pasted text: lines that come again and again, nearly always beside a page number."""
    texts = [line.text.strip() for line in lines if line.text.strip()]
    page_numbers = [index for index, text in enumerate(texts) if len(text) < 30 and _PAGE_NUMBER.fullmatch(text)]
    repeated = {head: count for head, count in _repeats_near(texts, page_numbers, reach=2).items() if " " in head}
    if not repeated:
        return set()
    shapes = [shape(text) for text in texts]
    totals = collections.Counter(shapes)
    heads = {head for head, count in repeated.items() if totals[head] <= count + 1}

    # A single word could be anything, so it counts only if it never stands apart from such a head.
    places = [index for index, text in enumerate(shapes) if text in heads]
    beside_heads = _repeats_near(texts, places, reach=1)
    return heads | {word for word, count in beside_heads.items() if word.isalpha() and totals[word] == count}


def _repeats_near(texts: Sequence[str], places: Sequence[int], reach: int) -> dict[str, int]:
    """The shapes that come often within `reach` lines of the `places`, and how often."""
    near: set[int] = set()
    for place in places:
        near.update(range(max(0, place - reach), min(len(texts), place + reach + 1)))
    counts = collections.Counter(shape(texts[index]) for index in near if could_be_running_head(texts[index]))
    return {head: count for head, count in counts.items() if count >= _FEWEST_REPEATS and not head.endswith("?")}
