"""A text with no options under it: they are in its sentences, or it is not a multiple-choice item."""

import re
from collections.abc import Sequence

from cloze.exams import blanks, drafts, prose, stems
from cloze.exams.characters import is_foreign
from cloze.exams.drafts import Draft, Question
from cloze.exams.paper import inline, passages
from cloze.exams.paper.rows import Kind, Row, source_of


class OpenText:
    def __init__(self, rows: Sequence[Row], stem: Row | None) -> None:
        """`stem` is the first row, if that has a question's number."""
        self._stem = stem
        self._source = source_of(rows)
        first = rows[0].without_lead() if stem else rows[0]
        self._text = passages.text_of([first, *(row for row in rows[1:] if row.kind is not Kind.NUMBER)])
        self._marks = [mark for mark in blanks.numbered_marks(self._text.string) if mark.evidence >= blanks.UNNUMBERED]

    def with_choices(self, *, is_lettered_paper: bool) -> Draft | None:
        text = self._text.string
        choices = list(inline.choices(text, is_lettered_paper=is_lettered_paper))
        if not choices:
            return None
        marks = [mark for mark, _ in choices]
        questions = [Question(mark.number, self._text.place_of(mark.start), options) for mark, options in choices]
        if self._stem and questions[0].number is None:
            questions[0].number = self._stem.number

        taken = blanks.positions(marks)
        rules = [mark for mark in self._marks if mark.start not in taken and text[mark.start : mark.end].strip(".-")]
        if len(self._marks) == len(marks) == 1 and self._marks[0].start not in taken:  # "She ____ home. (go / went)"
            return stems.single_item(text[: marks[0].start] + text[marks[0].end :], questions[0], self._source)
        draft = Draft(questions, prose.cut(text, marks), source=self._source)
        return draft.refuse(f"a blank on {self._text.place_of(rules[0].start)} has no options") if rules else draft

    def without_choices(self, *, is_first: bool) -> Draft | None:
        """What is to be listed as left out. The notes on a paper's cover, before its first item, are not."""
        numbered = [mark for mark in self._marks if mark.number is not None]
        if self._stem and len(numbered) < 2:
            is_cover_note = is_first and not self._marks and "?" not in self._source
            if is_cover_note or (is_foreign(self._stem.text) and "_" not in self._source):
                return None
            questions = [Question(self._stem.number, self._stem.place)]
        elif numbered:
            questions = [Question(mark.number, self._text.place_of(mark.start)) for mark in numbered]
        elif self._marks and self._is_prose(is_first):
            questions = [Question(None, self._text.place_of(self._marks[0].start))]
        else:
            return None
        reason = drafts.NO_OPTIONS if self._marks else drafts.NOT_MULTIPLE_CHOICE
        return Draft(questions, reason=reason, source=self._source)

    def _is_prose(self, is_first: bool) -> bool:
        has_words = bool(re.search(r"[a-z] [a-z]", self._source))
        return has_words and (not is_first or prose.ends_sentence(self._source))
