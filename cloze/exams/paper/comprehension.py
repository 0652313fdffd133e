"""Single questions under a text: cloze items that are read with it, or reading comprehension, which is left out."""

import dataclasses
import re
from collections.abc import Sequence

from cloze.exams import directions, drafts, prose
from cloze.exams.drafts import Draft
from cloze.exams.paper import passages
from cloze.exams.paper.rows import Kind, Row
from cloze.exams.paper.rubrics import Part

READING = "it is a reading question"

_ABOUT_THE_TEXT = re.compile(
    r"\b(?:the|this) (?:passage|text|article|author|writer)\b|\bparagraph \d|\b(?:first|second|third|last) paragraph"
    r"|\bpara\. ?\d|\bunderlined\b|\bclosest in meaning\b|\brefers? to\b|\bbest title\b|\bmain idea\b|\bline \d",
    re.IGNORECASE,
)
_LONGEST_CONTEXT = 20_000  # characters; each question about it holds a copy
_FEWEST_READING_WORDS = 40
_MOST_QUESTIONS = 50
"""More than this are an exercise under some stray text, and not about it."""


@dataclasses.dataclass
class ReadingText:
    text: str
    is_in_reading_part: bool
    items: list[Draft] = dataclasses.field(default_factory=list)


def reading_text(rows: Sequence[Row], part: Part) -> ReadingText | None:
    """None if the rows hold no sentence, or only directions."""
    text = prose.segments([passages.text_of([row for row in rows if row.kind is not Kind.NUMBER]).string])[0]
    is_directions = len(text.split()) < _FEWEST_READING_WORDS and directions.strength(text) > 0
    return ReadingText(text, part.is_reading) if re.search(r"[a-z][.?!]", text) and not is_directions else None


def settle(texts: Sequence[ReadingText], all_drafts: Sequence[Draft]) -> None:
    """Puts each text before its questions, or leaves those out."""
    under_texts = {id(draft) for reading in texts for draft in reading.items}
    has_other_items = any(not draft.reason and id(draft) not in under_texts for draft in all_drafts)
    for reading in texts:
        if len(reading.items) > _MOST_QUESTIONS:
            continue
        is_comprehension = _is_comprehension(reading, has_other_items)
        for draft in reading.items:
            if draft.reason == drafts.NO_BLANK or (is_comprehension and not draft.reason):
                draft.reason = READING
            elif not draft.reason and len(reading.text) > _LONGEST_CONTEXT:
                draft.refuse(f"the text above it is over the limit of {_LONGEST_CONTEXT:,} characters")
            elif not draft.reason:
                draft.segments = (f"{reading.text}\n{draft.segments[0]}", *draft.segments[1:])


def _is_comprehension(reading: ReadingText, has_other_items: bool) -> bool:
    """A file of nothing but blanks about a text is meant to be answered, whatever their wording."""
    if len(reading.text.split()) < _FEWEST_READING_WORDS:
        return False
    if has_other_items and reading.is_in_reading_part:
        return True
    sign_count = sum(draft.reason == drafts.NO_BLANK for draft in reading.items)
    if has_other_items:
        sign_count += sum(bool(_ABOUT_THE_TEXT.search(" ".join(draft.segments))) for draft in reading.items)
    return sign_count > 0 and 5 * sign_count >= len(reading.items)
