"""Labels headings and directions, and says what they tell of the items under them."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from cloze.exams import blanks, directions, prose
from cloze.exams.characters import is_foreign
from cloze.exams.paper.rows import RUBRIC, Kind, Row, next_row, own_options, row_of

_ORDINAL = r"(?:\d+|(?-i:[A-Z]|[IVX]+)|one|two|three|four|five|six|seven|eight|nine|ten)\b"
_PART = r"part|section|passage|exercise|task|text|cloze(?: test)?|unit|module|paper|test|activity|phần|bài|set"
_TOPIC = (
    r"(?:multiple.choice|cloze|reading|listening|writing|speaking|grammar|vocabulary|use of english|phonetics"
    r"|pronunciation|language|structure|lexico|word form)"
)
_HEADINGS = (
    rf"(?-i:(?![a-z]))(?:{_PART})\s++{_ORDINAL}(?:\s*+$|\s*+[-–—:.(]|\s++(?-i:[^a-z\s]))",
    rf"(?:(?:[IVX]+|[A-H]|\d)[.)]\s*+)?(?-i:(?![a-z])){_TOPIC}"
    rf"(?:[ &,/-]++(?:and|{_TOPIC}|test|comprehension|section|questions?|in use))*+\s*+(?:[:(].{{0,40}})?$",
    r"(?-i:(?:II|III|IV|VI|VII|VIII|IX)[.)] ?\S|I[.)] ?[^a-z\s])",
    r"(?-i:[(\[]?[A-H][)\]]?|[IVX]+\.?)$",
    r"questions? \d+ ?(?:[-–—]|to|and|through) ?\d+\b",
    r"(?:questions|options|(?:answer )?choices):?$",
    r"\d+\. ?[-–] ?\d+\. [^\W\d]{4}",
    r"this content is (?:neither )?created\b",  # the foot of a web form
    r"(?:question )?id:? [0-9a-f]{6,}\b",
    r"[\w ]{0,30}\(\d+ ?(?:%|points|marks|pts)\)$",
    r"[一二三四五六七八九十]+ ?[.)]|\([一二三四五六七八九十]+\)",
    r"第 ?[一二三四五六七八九十IVX\d]+ ?(?:部分?|节|卷|問)",
)
_HEADING = re.compile("|".join(f"(?:{pattern})" for pattern in _HEADINGS), re.IGNORECASE)
_FOREIGN_RUBRIC = re.compile(
    r"小题|选项|选出|选择|阅读|短文|完[形型]|填空|听|\d ?分|方框|注意事项"
    r"|選び|選ん|なさい|고르시오|chọn|đọc|điền|выбер|прочит",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(r"\W*+(?:examples?\b(?: \d)? *+(?::|$)|e\.g\.|例(?:如|题)? *+:)", re.IGNORECASE)
_ENDS_OPEN = re.compile(r"(?:,|\b(?:the|a|an|of|to|in|on|or|and|for|your|each|from|that|with))\s*$")
_RANGE_AT_START = re.compile(r"\d+ ?(?:to|and|through|[-–—]) ?\d")
_LETTERED_PART = re.compile(r"[A-H][.)] ")
_SCORE_AT_END = re.compile(r"\(\d[^()]{0,20}\)\s*$")
_QUOTED_MARK = re.compile(r"\(0\)|\( *\)(?=.{0,3}[\u3040-\u30ff])")
_SPACED_NUMBER = re.compile(r"[a-z,.]  ++\d{1,3}  ++[a-z,.]")

_LONGEST_STEM = 6  # rows
_LONGEST_PARAGRAPH = 25
_MOST_PARTS = 12
_LISTENING = re.compile(r"\blisten|\byou(?: will|['’]ll)? hear\b|听|リスニング|放送|\bnghe\b|듣고", re.IGNORECASE)
_READING = re.compile(r"\bcomprehension\b|^\W*(?:\w+ ){0,2}\W*reading\W*$|阅读理解|đọc hiểu", re.IGNORECASE | re.M)
_BANK = re.compile(r"\b(?:box|bank|list|words (?:given|below|above|provided))\b|方框|选词|词框|trong khung", re.I)
_REUSE = re.compile(r"more than once|\btwice\b|\bre-?used?\b|可以?重复|多次", re.IGNORECASE)
_NO_REUSE = re.compile(
    r"(?:\bnot|\bno\b|n['’]t|never)[^.]{0,60}(?:more than once|twice|re-?use)|不[可能得]?以?重复", re.I
)
_WORD_FORMS = re.compile(r"\b(?:correct|right|proper|appropriate|suitable) (?:forms?|tenses?)|适当形式|正确形式", re.I)
_CHOOSING = re.compile(r"\b(?:choose|circle|underline|select)\b", re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class Part:
    """What the headings and directions say of the items that follow."""

    is_listening: bool = False
    names_listening: bool = False
    """Whether the nearest rubric says so itself."""
    has_listening_title: bool = False
    """Whether a heading says so, which then holds for the sections under it."""
    is_reading: bool = False
    mentions_bank: bool = False
    allows_reuse: bool = False
    changes_word_forms: bool = False

    def after(self, rubric: Sequence[Row]) -> Part:
        text = "\n".join(row.text for row in rubric)
        sentences = " ".join(text.split())
        is_bare = all(row.kind is Kind.HEADING and _is_bare_label(row.text) for row in rubric)
        last_topic = next((row.text for row in reversed(rubric) if _names_topic(row.text)), "")
        is_listening = bool(_LISTENING.search(last_topic or sentences))
        is_title = any(_LISTENING.search(row.text) for row in rubric if row.kind is Kind.HEADING)
        is_title = is_listening and (is_title or self.has_listening_title)
        is_questions = text.lstrip().lower().startswith("question")
        return Part(
            is_listening=is_listening or (self.is_listening and is_bare and (self.has_listening_title or is_questions)),
            has_listening_title=is_title if last_topic or not is_bare else self.has_listening_title,
            names_listening=is_listening,
            is_reading=bool(_READING.search(text)) or (is_bare and self.is_reading),
            mentions_bank=bool(_BANK.search(sentences)),
            allows_reuse=bool(_REUSE.search(sentences)) and not _NO_REUSE.search(sentences),
            changes_word_forms=bool(_WORD_FORMS.search(sentences)) and not _CHOOSING.search(sentences),
        )


def _names_topic(text: str) -> bool:
    return bool(_LISTENING.search(text) or re.search(rf"{_TOPIC}|完[形型]|单项|阅读|语法|笔试", text, re.IGNORECASE))


def _is_bare_label(text: str) -> bool:
    """Such as "Section B" or "Questions 3-5", which divides a part and does not begin another."""
    return bool(re.fullmatch(r"\W*(?:(?i:section|text|passage|questions?) \S+|第.节|[A-H])\W*(?:\(.*\))?\W*", text))


def is_heading(text: str) -> bool:
    text = text.strip()
    return len(text) < 200 and bool(_HEADING.match(text)) and not _has_blank(text)


def is_example(text: str) -> bool:
    return bool(_EXAMPLE.match(text))


def is_rubric(text: str) -> bool:
    return is_heading(text) or (directions.strength(text) >= 3 and not _has_blank(text))


def is_foreign_rubric(text: str) -> bool:
    return is_foreign(text) and bool(_FOREIGN_RUBRIC.search(text))


def _has_blank(text: str) -> bool:
    return blanks.has_blank(_QUOTED_MARK.sub("", text)) or bool(_SPACED_NUMBER.search(text))


def directions_on_own_row(rows: Sequence[Row]) -> Iterator[Row]:
    """Cuts a paragraph that begins with directions and goes on with the text itself."""
    for row in rows:
        length = directions.opening_length(row.text) if row.kind is Kind.TEXT and not row.lead else 0
        rest = row.text[length:]
        if length and (blanks.has_blank(rest) or (len(rest.split()) > 25 and directions.strength(rest) < 2)):
            yield Row(Kind.DIRECTIONS, row.line.part(0, length))
            yield row_of(row.line.part(length))
        else:
            yield row


def label(rows: Sequence[Row]) -> None:
    previous: Row | None = None
    is_adjacent = False
    is_english = not any(directions.is_in_another_language(row.text) for row in rows if _has_blank(row.text))
    for index, row in enumerate(rows):
        if row.kind is Kind.TEXT and (not _begins_question(rows, index) or is_heading(row.text)):
            row.kind = _kind(row, previous, is_adjacent, next_row(rows, index))
        if row.kind is Kind.TEXT and is_english and not row.lead and _is_foreign_opening(row, previous):
            row.kind = Kind.DIRECTIONS
        is_adjacent = row.kind is not Kind.EMPTY
        previous = row if is_adjacent else previous


def _begins_question(rows: Sequence[Row], index: int) -> bool:
    """Directions in another language begin one only under a number that is too high to be a part's."""
    lead = rows[index].lead
    if not lead or not lead.is_marked:
        return False
    if is_foreign(rows[index].text):
        return lead.number > _MOST_PARTS and own_options(rows, index, _LONGEST_PARAGRAPH) is not None
    return own_options(rows, index, _LONGEST_STEM) is not None


def _is_foreign_opening(row: Row, previous: Row | None) -> bool:
    is_opening = previous is None or previous.kind is not Kind.TEXT or is_title(previous.text)
    return is_opening and directions.is_in_another_language(row.text)


def _kind(row: Row, previous: Row | None, is_adjacent: bool, following: Row | None) -> Kind:
    text = row.text.strip()
    is_after_text = previous is not None and previous.kind is Kind.TEXT and not is_title(previous.text)
    goes_on = previous is not None and _runs_on(previous.text, text)
    is_mid_sentence = is_after_text and is_adjacent and goes_on
    if is_heading(text) and not is_mid_sentence:
        return Kind.HEADING
    if _has_blank(text) or is_mid_sentence:
        return Kind.TEXT
    if is_foreign(text):
        return Kind.DIRECTIONS if is_foreign_rubric(text) else Kind.TEXT
    if row.lead and following and following.kind is Kind.OPTIONS and not following.lead:
        return Kind.TEXT

    strength = directions.strength(text)
    ends_range = goes_on and bool(_RANGE_AT_START.match(text))
    if previous and previous.kind in RUBRIC and (not row.lead or ends_range):
        was_directions = directions.strength(previous.text) > 0 or previous.kind is Kind.DIRECTIONS
        is_foreign_sentence = not text.isascii() and directions.is_in_another_language(f"{previous.text} {text}")
        is_sentence = was_directions or is_foreign_sentence or len(previous.text.split()) > 5
        if is_sentence and is_adjacent and goes_on:
            return Kind.DIRECTIONS
        if was_directions and directions.could_go_on(text, is_adjacent=is_adjacent):
            return Kind.DIRECTIONS
    if following and following.kind is Kind.TEXT and _runs_on(text, following.text):
        if _has_blank(following.text):
            return Kind.TEXT
        strength = directions.strength(f"{text} {following.text}")
    is_in_doubt = (is_after_text and is_adjacent and not _LETTERED_PART.match(text)) or row.lead is not None
    return Kind.DIRECTIONS if strength >= 2 + is_in_doubt else Kind.TEXT


def ends_open(text: str) -> bool:
    """Whether a line ends in a word, such as "from", that needs another."""
    return bool(_ENDS_OPEN.search(text[-12:]))


def _runs_on(text: str, following: str) -> bool:
    if prose.ends_sentence(text) or _SCORE_AT_END.search(text[-30:]):
        return False
    return following.lstrip()[:1].islower() or ends_open(text)


def is_title(text: str) -> bool:
    """Whether a line could be a title, to judge by itself alone."""
    text = text.strip()
    is_open = prose.ends_sentence(text) or ends_open(text)
    return len(text.split()) <= 10 and not is_open and not text[:1].islower() and not blanks.has_blank(text)
