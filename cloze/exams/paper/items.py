"""The third stage of reading a paper: groups its rows into passages and single items."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

from cloze.exams import blanks, drafts, stems
from cloze.exams.characters import WIDE_GAP
from cloze.exams.drafts import Draft, Question
from cloze.exams.paper import banks, comprehension, inline, open_text, passages, rubrics
from cloze.exams.paper.rows import RUBRIC, Kind, Row, source_of
from cloze.exams.paper.rubrics import Part

EXAMPLE = "it is a worked example"
LISTENING = "it is a listening question"


@dataclasses.dataclass
class Paper:
    drafts: list[Draft] = dataclasses.field(default_factory=list)
    keys: list[tuple[int, Row]] = dataclasses.field(default_factory=list)
    """Each key, after the number of drafts that stand above it."""
    option_rows: list[tuple[Question, Row]] = dataclasses.field(default_factory=list)


def grouped(rows: Sequence[Row]) -> Paper:
    return _Grouper(rows).group()


class _Grouper:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.index = 0
        self.paper = Paper()
        self.part = Part()
        self.last_number = 0
        self.has_printed_numbers = False
        self.is_after_rubric = True
        self.is_lettered = any(row.kind is Kind.OPTIONS for row in rows)
        self.reading_texts: list[comprehension.ReadingText] = []
        self.reading_text: comprehension.ReadingText | None = None

    def group(self) -> Paper:
        while self.index < len(self.rows):
            above = self._take_text()
            row = self.rows[self.index] if self.index < len(self.rows) else None
            if row and row.kind is Kind.OPTIONS:
                self._take_options(above)
                continue
            self._add_without_options(above)
            if row and (row.entries or row.fault or row.is_key_title):
                self.paper.keys.append((len(self.paper.drafts), row))
            self.index += 1
        comprehension.settle(self.reading_texts, self.paper.drafts)
        return self.paper

    def _text_end(self, start: int) -> int:
        """The index of the next options or key. A worked example's options are passed over."""
        for index in range(start, len(self.rows)):
            row = self.rows[index]
            if row.kind is Kind.KEY or (row.kind is Kind.OPTIONS and row.number != 0):
                return index
        return len(self.rows)

    def _take_text(self) -> list[Row]:
        start, self.index = self.index, self._text_end(self.index)
        return [row for row in self.rows[start : self.index] if row.kind is not Kind.OPTIONS]

    def _take_options(self, above: list[Row]) -> None:
        first = self.rows[self.index]
        self.index += 1
        if first.lead:
            self._add_passage(above, self._with_further_options(first))
            return
        stem = _stem_index(above)
        option_rows = self._with_further_options(first)
        if len(option_rows) == 1 and self._add_bank(above, first, stem):
            return
        if len(option_rows) > 1 and stem is not None and not _has_numbered_blanks(above[stem:]):
            self._add_single(above, first, stem)
            for row in option_rows[1:]:
                self._add(
                    drafts.left_out(None, row.place, "these options have no question", broken=True, source=row.text)
                )
        elif len(option_rows) > 1 or (stem is None and _has_numbered_blanks(passages.sections(above)[-1])):
            self._add_passage(above, option_rows)
        else:
            self._add_single(above, first, stem)

    def _with_further_options(self, first: Row) -> list[Row]:
        """The options that follow with nothing of a passage between them. A key may follow each."""
        option_rows = [first]
        while True:
            start = self.index
            keys = []
            while start < len(self.rows) and self.rows[start].kind in (Kind.KEY, Kind.EMPTY):
                keys += [self.rows[start]] if self.rows[start].entries else []
                start += 1
            end = self._text_end(start)
            row = self.rows[end] if end < len(self.rows) else None
            if not row or row.kind is not Kind.OPTIONS or not _is_debris(self.rows[start:end], option_rows[-1], row):
                return option_rows
            if keys:
                own_key = keys[0].entries[0].key if len(keys) == len(keys[0].entries) == 1 else ""
                if not own_key:
                    return option_rows
                option_rows[-1].entries = keys[0].entries
            option_rows.append(row)
            self.index = end + 1

    def _question(self, number: int | None, row: Row, key: str = "") -> Question:
        options = tuple(option.text for option in row.options)
        key = row.entries[0].key if row.entries else key or (row.lead.key if row.lead else "")
        question = Question(number, row.place, options, key=key, first_label=row.options[0].label, fault=row.fault)
        self.paper.option_rows.append((question, row))
        return question

    def _add(self, draft: Draft) -> None:
        for question in draft.questions:
            self.has_printed_numbers = self.has_printed_numbers or question.number is not None
            takes_number = not draft.reason or (question.options and not self.has_printed_numbers)
            if question.number is None and takes_number and draft.reason != EXAMPLE:
                question.number = self.last_number + 1
            self.last_number = self.last_number if question.number is None else question.number
        is_cloze_passage = len(draft.questions) > 1 and not draft.reason
        if is_cloze_passage and not self.part.names_listening:
            self.part = dataclasses.replace(self.part, is_listening=False)
        if self.part.is_listening and draft.reason != EXAMPLE:
            draft.reason = LISTENING
            draft.broken = False
        self.paper.drafts.append(draft)
        self.is_after_rubric = False

    def _enter(self, section: Sequence[Row]) -> list[Row]:
        """Takes note of a section's headings and directions, and returns its other rows."""
        rubric = list(itertools.takewhile(lambda row: row.kind in (*RUBRIC, Kind.EMPTY), section))
        if any(row.kind in RUBRIC for row in rubric):
            self.part = self.part.after([row for row in rubric if row.kind in RUBRIC])
            self.is_after_rubric = True
            self.reading_text = None
        return list(section[len(rubric) :])

    def _add_passage(self, above: list[Row], option_rows: list[Row]) -> None:
        numbers = self._numbers(above, option_rows)
        if self._add_listed_sentences(above, option_rows, numbers):
            return
        before, rows = passages.split_off(above, numbers, is_lettered=bool(option_rows[0].options[0].label))
        if not rows:
            before, rows = above, self._take_passage_below(numbers)
        self._add_without_options(before)
        rows = self._enter(rows)
        self.reading_text = None
        questions = [self._question(number, row) for number, row in zip(numbers, option_rows, strict=True)]
        if not rows or any("NO CHANGE" in question.options for question in questions):
            is_broken = not self.is_after_rubric and not rows and bool(self.paper.drafts)
            for question, row in zip(questions, option_rows, strict=True):
                if row.lead or not option_rows[0].lead:  # else the rows are one question's sentences and its options
                    self._add(Draft([question], reason=drafts.NO_BLANK, broken=is_broken, source=row.text))
            return
        rows = self._with_continuation(rows, questions, option_rows)
        for part_rows, part_questions in passages.parted(rows, questions):
            self._add(passages.draft_of(part_rows, part_questions, option_rows))

    def _numbers(self, above: Sequence[Row], option_rows: Sequence[Row]) -> list[int]:
        number = self.last_number
        if not option_rows[0].lead:
            marks = blanks.numbered_marks(passages.text_of(passages.sections(above)[-1]).string)
            number = next((mark.number - 1 for mark in marks if mark.number), number)
        numbers = []
        for row in option_rows:
            number = number + 1 if row.number is None else row.number
            numbers.append(number)
        return numbers

    def _take_passage_below(self, numbers: Sequence[int]) -> list[Row]:
        """A passage that is printed after its options."""
        end = self._text_end(self.index)
        section = passages.sections(self.rows[self.index : end])[0]
        marks = blanks.numbered_marks(passages.text_of(section).string)
        has_own_options = end < len(self.rows) and self.rows[end].number == numbers[0]
        if [mark.number for mark in marks] != list(numbers) or has_own_options:
            return []
        self.index += len(section)
        return [row for row in section if row.kind is not Kind.OPTIONS]

    def _with_continuation(self, rows: list[Row], questions: list[Question], option_rows: list[Row]) -> list[Row]:
        """Options may be printed inside their passage, which then goes on in the middle of a sentence."""
        while True:
            end = self._text_end(self.index)
            sections = passages.sections(self.rows[self.index : end])
            below = [row for row in sections[0] if row.kind not in (Kind.EMPTY, Kind.NUMBER)]
            if not below or below[0].kind is not Kind.TEXT:
                return rows
            is_mid_sentence = bool(re.match(r" *[a-z,]", below[0].text))
            row = self.rows[end] if end < len(self.rows) and len(sections) == 1 else None
            has_more = row is not None and row.kind is Kind.OPTIONS and row.number == (questions[-1].number or 0) + 1
            if not is_mid_sentence or (not has_more and any(blanks.has_blank(other.text) for other in below)):
                return rows
            rows = rows + below
            self.index += len(sections[0])
            if not row or not has_more:
                return rows
            self.index += 1
            for further in self._with_further_options(row):
                option_rows.append(further)
                questions.append(self._question(further.number or (questions[-1].number or 0) + 1, further))

    def _add_listed_sentences(self, above: list[Row], option_rows: Sequence[Row], numbers: Sequence[int]) -> bool:
        """Numbered sentences, and then their options under the same numbers."""
        starts = [index for index, row in enumerate(above) if row.kind is Kind.STEM][-len(numbers) :]
        if [above[index].number for index in starts] != list(numbers):
            return False
        sentences = [above[start:end] for start, end in itertools.pairwise([*starts, len(above)])]
        if not all(re.match(r"\W*[A-Z]", rows[0].body) and blanks.has_blank(source_of(rows)) for rows in sentences):
            return False
        if any(rows[0].body.startswith(("_", ".", "-")) for rows in sentences[:1]):
            return False
        self._add_without_options(above[: starts[0]])
        for rows, option_row in zip(sentences, option_rows, strict=True):
            question = self._question(option_row.number, option_row)
            self._add(stems.single_item(_stem_text(rows), question, source_of([*rows, option_row])))
        return True

    def _add_single(self, above: list[Row], option_row: Row, stem: int | None) -> None:
        if stem is None:
            start = _unnumbered_start(above)
            self._add_without_options(above[:start])
            rows = passages.without_title(above[start:]) or above[start:]
            self.reading_text = None
        else:
            self._add_without_options(above[:stem], is_above_question=True)
            rows = above[stem:]
        lead = rows[0].lead if stem is not None else None
        question = self._question(lead.number if lead else None, option_row, lead.key if lead else "")
        question.place = rows[0].place if rows else question.place
        draft = stems.single_item(_stem_text(rows), question, source_of([*rows, option_row]))
        has_example_label = any(rubrics.is_example(row.text) for row in above[-6:])
        if question.number == 0 or (has_example_label and lead is None):
            draft.reason = EXAMPLE
        elif draft.reason and lead is None and not draft.source.count("?") and _is_matching_list(option_row):
            return
        if self.reading_text:
            self.reading_text.items.append(draft)
        self._add(draft)

    def _add_bank(self, above: list[Row], option_row: Row, stem: int | None) -> bool:
        """Options with no number are a word bank if a text with several blanks stands just above or below."""
        words = tuple(option.text for option in option_row.options)
        if self._has_twin_below(option_row):
            return False
        sections = passages.sections(above)
        position = next((index for index in (-1, -2)[: len(sections)] if _has_text(sections[index])), -1)
        rows = sections[position]
        rubric = [row for section in sections[position:] for row in section if row.kind in RUBRIC]
        is_announced = self.part.after(rubric).mentions_bank or any(banks.is_label(row) for row in above[-3:])
        if position == -2 and self._bank_below(option_row, is_announced):
            rows = []
        if rows and _is_bank_above(rows, words, stem is not None, is_announced):
            self._add_without_options(list(itertools.chain(*sections[:position])))
            rows = self._enter(rows)
            self._add(banks.draft_of(rows, words, [option_row], self.part.after(rubric) if rubric else self.part))
            return True
        if (stem is not None and len(words) < banks.FEWEST_UNANNOUNCED) or banks.blank_count(sections[-1]):
            return False
        below = self._bank_below(option_row, is_announced)
        if not below:
            return False
        self._add_without_options(above)
        self.index += len(below)
        self._add(banks.draft_of(below, words, [option_row], self.part))
        return True

    def _has_twin_below(self, option_row: Row) -> bool:
        """Whether options like these follow with no blank between, as those of a passage's next question would."""
        end = self._text_end(self.index)
        if end == len(self.rows) or len(self.rows[end].options) != len(option_row.options):
            return False
        return not any(
            row.kind in (*RUBRIC, Kind.STEM) or blanks.has_blank(row.text) for row in self.rows[self.index : end]
        )

    def _bank_below(self, option_row: Row, is_announced: bool) -> list[Row]:
        end = self._text_end(self.index)
        sections = passages.sections(self.rows[self.index : end])
        has_own_options = len(sections) == 1 and end < len(self.rows) and self.rows[end].kind is Kind.OPTIONS
        if has_own_options or any(row.kind is Kind.HEADING for row in sections[0]):
            return []
        count = banks.blank_count(sections[0])
        return sections[0] if count > 1 and (is_announced or count <= len(option_row.options)) else []

    def _add_without_options(self, rows: Sequence[Row], *, is_above_question: bool = False) -> None:
        """Text that no options follow: options in the sentence, an open exercise, or a text to read."""
        sections = passages.sections(rows)
        for section in sections:
            body = self._enter(section)
            if not _has_text(body):
                continue
            words, others = banks.unlabelled_bank(body, self.part)
            if words and banks.blank_count(others) > 1 and not inline.has_choice(source_of(others)):
                self._add(banks.draft_of(others, words, [], self.part))
                continue
            starts = [
                index for index, row in enumerate(body) if row.kind is Kind.STEM and not _begins_with_blank(row, body)
            ]
            opening = passages.without_title(body[: starts[0]] if starts else body)
            has_items = self._add_open_text(opening, None)
            if is_above_question and opening and not has_items:
                self.reading_text = comprehension.reading_text(opening, self.part)
                self.reading_texts += [self.reading_text] if self.reading_text else []
            for start, end in itertools.pairwise([*starts, len(body)] if starts else []):
                self._add_open_text(body[start:end], body[start])

    def _add_open_text(self, rows: Sequence[Row], stem: Row | None) -> bool:
        """Adds the items of a text that has no options under it, and says whether it has any."""
        if not rows or (stem and stem.number == 0) or rubrics.is_example(rows[0].text):
            return False
        text = open_text.OpenText(rows, stem)
        draft = None if self.part.changes_word_forms else text.with_choices(is_lettered_paper=self.is_lettered)
        if draft:
            self._add(draft)
            return True
        draft = text.without_choices(is_first=not self.paper.drafts)
        if draft:
            # Blanks that follow sound items, with no rubric between, have probably lost their options.
            was_after_rubric = self.is_after_rubric
            draft.broken = draft.reason == drafts.NO_OPTIONS and not (was_after_rubric and self.is_lettered)
            self._add(draft)
            self.is_after_rubric = was_after_rubric
        return draft is not None


def _has_text(rows: Sequence[Row]) -> bool:
    return any(row.kind in (Kind.TEXT, Kind.STEM) and not banks.is_label(row) for row in rows)


def _has_numbered_blanks(rows: Sequence[Row]) -> bool:
    marks = blanks.numbered_marks(passages.text_of([row for row in rows if row.kind not in RUBRIC]).string)
    numbers = [mark.number for mark in marks if mark.number is not None and not mark.rule]
    return bool(numbers) and len(set(numbers)) == len(marks)


def _begins_with_blank(row: Row, rows: Sequence[Row]) -> bool:
    """Whether a passage's line only happens to begin with a numbered blank: "(3) ____ the day"."""
    return row is not rows[0] and bool(re.match(r" *\(\d+\) ?(?:_|\.{3}|-{3})", row.text))


def _stem_index(rows: Sequence[Row]) -> int | None:
    """Where the question that ends with these rows begins."""
    for index in reversed(range(len(rows))):
        if rows[index].kind is Kind.HEADING and _has_text(rows[index + 1 :]):
            return None
        if rows[index].kind is Kind.STEM:
            return index
    return None


def _unnumbered_start(rows: Sequence[Row]) -> int:
    """Where a question with no number begins: after the last rubric that has text under it."""
    sections = passages.sections(rows)
    with_text = [index for index, section in enumerate(sections) if _has_text(section)]
    with_blank = [index for index in with_text[-2:] if blanks.has_blank(source_of(sections[index]))]
    last = (with_blank or with_text or [len(sections) - 1])[-1]
    rubric = itertools.takewhile(lambda row: row.kind in (*RUBRIC, Kind.EMPTY), sections[last])
    return sum(map(len, sections[:last])) + len(list(rubric))


def _stem_text(rows: Sequence[Row]) -> str:
    """Directions before or after the sentence are dropped. What looks like them in the middle of it is its text."""
    kept = [row for row in rows if row.kind is not Kind.NUMBER]
    while kept and kept[-1].kind in (*RUBRIC, Kind.EMPTY):
        kept.pop()
    texts = [row.body if row.kind is Kind.STEM and not index else row.text for index, row in enumerate(kept)]
    text = "\n".join(texts)
    is_indented = bool(kept) and kept[0].kind is Kind.STEM and kept[0].text.removesuffix(texts[0]).endswith(WIDE_GAP)
    begins_with_spaces = is_indented and re.fullmatch(r"(?s)[a-z,].*[.?!]\s*", text) and not blanks.has_blank(text)
    return f"____ {text}" if begins_with_spaces else text


def _is_matching_list(row: Row) -> bool:
    return len(row.options) >= banks.FEWEST_UNANNOUNCED or any(len(option.text) > 150 for option in row.options)


def _is_debris(between: Sequence[Row], before: Row, after: Row) -> bool:
    """Whether the rows between two sets of options, such as a page's footer, leave them in one passage."""
    rows = [row for row in between if row.kind not in (Kind.EMPTY, Kind.NUMBER)]
    text = source_of(rows)
    if blanks.has_blank(text) or any(row.kind is Kind.STEM for row in rows):
        return False
    if not rows:
        return bool(before.lead) == bool(after.lead) or len(after.options) == len(before.options)
    follows = before.number is not None and after.number == before.number + 1
    holds_its_blank = re.search(rf"(?<!\d){after.number}(?!\d)|\S {{3,}}[a-z]", text)
    has_rubric = any(row.kind in RUBRIC for row in rows)
    return follows and not holds_its_blank and not has_rubric and len(rows) <= 4


def _is_bank_above(rows: Sequence[Row], words: Sequence[str], has_stem: bool, is_announced: bool) -> bool:
    count = banks.blank_count(rows)
    if count < 2 + has_stem:
        return False
    if not has_stem and banks.is_numbered(rows):
        return True
    is_long = len(words) >= banks.FEWEST_UNANNOUNCED and count > 2
    return is_announced or is_long or (_has_numbered_blanks(rows) and count <= len(words))
