"""Word banks: one list of words for all the blanks of a passage, or of some numbered sentences."""

import re
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.exams import blanks, pairing, prose
from cloze.exams.characters import one_line, without_glosses
from cloze.exams.drafts import Draft, Question
from cloze.exams.paper import passages
from cloze.exams.paper.rows import RUBRIC, Kind, Row, Text, source_of
from cloze.exams.paper.rubrics import Part

FEWEST_UNANNOUNCED = 6
"""A list this long is no single question's options."""
_LABEL = re.compile(r"\W*+(?:word (?:bank|box|list)|words|vocabulary)\b *+(?::|$) *+", re.IGNORECASE)
_SEPARATOR = re.compile(r" *[,;|/•·] *| [-–] | {2,}")
_WORDS = re.compile(r"[A-Za-z][A-Za-z'’-]*+(?: [A-Za-z][A-Za-z'’-]*+){0,3}")
_MOST_WORDS_IN_OPTION = 4  # on average; more are sentences


def is_label(row: Row) -> bool:
    return bool(_LABEL.fullmatch(row.text))


def unlabelled_bank(rows: Sequence[Row], part: Part) -> tuple[tuple[str, ...], list[Row]]:
    """The words listed with no letters at the start or the end of an exercise, and its other rows."""
    filled = [index for index, row in enumerate(rows) if row.kind not in (Kind.EMPTY, *RUBRIC)]
    with_blanks = [index for index in filled if rows[index].kind is Kind.STEM or blanks.has_blank(rows[index].text)]
    if not with_blanks:
        return (), list(rows)
    outside = [index for index in filled if not with_blanks[0] <= index <= with_blanks[-1]]
    is_announced = part.mentions_bank or any(_LABEL.match(row.text) for row in rows)
    listed = {index: _listed_words(rows[index].text, is_announced) for index in outside}
    taken = [index for index in outside if len(listed[index]) > 2]
    for index in outside:  # a short last line of the list, or a list of one word a line
        is_beside_list = index - 1 in taken[-30:] or (index > 0 and is_label(rows[index - 1]))
        if listed[index] and index not in taken[-30:] and is_beside_list and not listed[index][0].istitle():
            taken.append(index)
    words = tuple(word for index in sorted(taken) for word in listed[index])
    is_numbered_exercise = any(
        rows[index].kind is Kind.STEM or re.search(r"\d", rows[index].text) for index in with_blanks
    )
    if not (is_announced or is_numbered_exercise) or len(words) < (3 if is_announced else FEWEST_UNANNOUNCED - 1):
        return (), list(rows)
    dropped = set(taken)
    return words, [row for index, row in enumerate(rows) if index not in dropped and not is_label(row)]


def _listed_words(text: str, is_announced: bool) -> list[str]:
    if text.rstrip().endswith(",") and not is_announced:  # a line of prose
        return []
    label = _LABEL.match(text)
    text = without_glosses(text[label.end() if label else 0 :]).strip(" ()[],•·|-")
    if label:
        text = text.removesuffix(".")
    words = [one_line(word) for word in _SEPARATOR.split(text)]
    if len(words) == 1 and is_announced and text.islower() and len(text.split()) > 3:
        words = text.split()
    has_one_separator = len({separator.strip() for separator in _SEPARATOR.findall(text)}) <= 1
    is_list = has_one_separator and len(text.split()) <= 2 * len(words)
    return words if is_list and all(_WORDS.fullmatch(word) for word in words) else []


def blank_count(rows: Sequence[Row]) -> int:
    return len(_marks(rows)[1])


def is_numbered(rows: Sequence[Row]) -> bool:
    return all(mark.number is not None for mark in _marks(rows)[1])


def _marks(rows: Sequence[Row]) -> tuple[Text, list[blanks.Mark]]:
    """In a list of numbered sentences, each blank has its sentence's number."""
    rows = passages.without_title([row for row in rows if row.kind not in (*RUBRIC, Kind.NUMBER) and not is_label(row)])
    stems = [row for row in rows if row.kind is Kind.STEM]
    text = passages.text_of(rows)
    marks = blanks.numbered_marks(text.string) or _spaced_numbers(text.string)
    is_numbered_in_text = all(mark.number is not None for mark in marks)
    if len(stems) < 2 or is_numbered_in_text:
        return text, marks
    text = passages.text_of([row.without_lead() if row.kind is Kind.STEM else row for row in rows])
    marks = blanks.unnumbered_marks(text.string)
    if len(marks) == len(stems):
        marks = [blanks.Mark(mark.start, mark.end, stem.number) for mark, stem in zip(marks, stems, strict=True)]
    return text, marks


def _spaced_numbers(text: str) -> list[blanks.Mark]:
    """Bare numbers that count up one by one, with wide spaces or with many in the run."""
    runs: dict[int | None, list[blanks.Mark]] = {}
    for mark in blanks.bare_numbers(text):
        run = runs.pop((mark.number or 0) - 1, [])
        run.append(mark)
        if len(run) > len(runs.get(mark.number, [])):
            runs[mark.number] = run
    longest = max(runs.values(), key=len, default=[])
    stands_out = sum(mark.evidence >= blanks.STANDS_OUT for mark in longest) > 1
    if not (stands_out or len(longest) >= 5):
        return []
    try:
        return pairing.pair(text, [mark.number or 0 for mark in longest], str, [""] * len(longest))
    except ClozeError:
        return []


def draft_of(rows: Sequence[Row], words: tuple[str, ...], bank_rows: Sequence[Row], part: Part) -> Draft:
    text, marks = _marks(rows)
    first_label = bank_rows[0].options[0].label if bank_rows else ""
    questions = [Question(mark.number, text.place_of(mark.start), words, first_label=first_label) for mark in marks]
    draft = Draft(
        questions, prose.cut(text.string, marks), not part.allows_reuse, source=source_of([*rows, *bank_rows])
    )
    numbers = [mark.number for mark in marks if mark.number is not None]
    is_long = sum(len(word.split()) for word in words) > _MOST_WORDS_IN_OPTION * len(words)
    if is_long or 2 * sum(map(prose.ends_sentence, words)) > len(words):
        draft.reason = "it matches whole sentences to gaps"
    elif part.changes_word_forms:
        draft.reason = "the words of its bank must change their form"
    elif bank_rows and bank_rows[0].fault:
        draft.refuse(f"{bank_rows[0].place}: {bank_rows[0].fault}")
    elif numbers and numbers != list(range(numbers[0], numbers[0] + len(marks))):
        draft.refuse(f"{questions[0].place}: the blanks of the word bank are not numbered in order")
    return draft
