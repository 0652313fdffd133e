"""GIFT. A question holds one blank, so a passage is repeated for each of its blanks."""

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
    questions = [f"$CATEGORY: $course$/top/{category}"]
    for passage in passages:
        questions += _questions(passage)
    return ("\n\n".join(questions) + "\n").encode()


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
