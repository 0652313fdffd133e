"""GIFT. A question holds one blank, so a passage is repeated for each of its blanks."""

import io
import re
from collections.abc import Iterator, Sequence

from cloze import escaping
from cloze.exams.export import items
from cloze.passage import Passage

# At the start of an option, % begins a weight and [ a text format. Moodle has no sound escape for a backslash.
_HTML = items.Html(reserved="%[\\")
_SYNTAX = re.compile(r"[:#={}~]")


def quiz(passages: Sequence[Passage], title: str) -> bytes:
    category = escaping.printable(title).replace("/", "//").replace("\\", " ")
    file = io.BytesIO()
    file.write(f"$CATEGORY: $course$/top/{category}\n".encode())
    for passage in passages:
        file.writelines(f"\n{question}\n".encode() for question in _questions(passage))
    return file.getvalue()


def _questions(passage: Passage) -> Iterator[str]:
    segments = [_escaped(segment) for segment in _HTML.segments(passage)]
    for blank, gaps in items.one_blank_at_a_time(passage):
        options = (
            ("=" if index == blank.answer else "~") + _escaped(_HTML.text(option))
            for index, option in enumerate(blank.options)
        )
        answers = "{" + " ".join(options) + "}"
        if blank.gaps == 1:  # Moodle shows a gap where the answers stand
            text = items.woven(segments, [answers if gap == items.GAP else gap for gap in gaps])
        else:
            text = items.woven(segments, gaps) + answers
        yield f"::{items.name_of([blank])}::[html]{text}"


def _escaped(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text)
