"""A row for each blank: its number, its passage, its options and its answer."""

from collections.abc import Iterator, Sequence

from cloze import spreadsheets
from cloze.exams.export import items
from cloze.passage import LETTERS, Blank, Passage, blanks_of


def as_workbook(passages: Sequence[Passage], title: str) -> bytes:
    return spreadsheets.as_workbook({"Exam": list(_rows(passages))})


def as_csv(passages: Sequence[Passage], title: str) -> bytes:
    return spreadsheets.as_csv(_rows(passages))


def _rows(passages: Sequence[Passage]) -> Iterator[spreadsheets.Row]:
    width = max(len(blank.options) for blank in blanks_of(passages))
    yield ["id", "question", *LETTERS[:width], "answer"]
    for passage in passages:
        text = items.woven(passage.segments, items.numbered_gaps(passage)).strip()
        for blank in passage.blanks:
            yield [blank.number, text, *blank.options, *[""] * (width - len(blank.options)), _answer(blank)]


def _answer(blank: Blank) -> str:
    """A letter, in brackets if it is also an option, as "A" and "I" can be."""
    if blank.answer is None:
        return ""
    letter = LETTERS[blank.answer]
    return f"({letter})" if letter in blank.options else letter
