"""CSV with one question a row, under a header."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

from cloze.errors import ClozeError
from cloze.exams import marks, options
from cloze.exams.tidy import normalise
from cloze.passage import LETTERS, Passage

_HEADER_WITHIN = 20  # rows
_COLUMNS = {
    "text": re.compile(r"question( text)?|sentence|stem|text|article|passage|prompt|题干"),
    "option": re.compile(r"((option|choice|answer|opt|选项) ?)?[a-h]|(option|choice|opt) ?\d"),
    "options": re.compile(r"options|choices"),
    "answer": re.compile(r"(correct |right )?(answer|option|choice)|(answer )?key|correct|label|solution|答案"),
    "number": re.compile(r"id|no|number|item|question (number|no|id)|题号"),
}


def parse(text: str, name: str) -> list[Passage]:
    """The questions, or none if the text has no header that names a question and its options."""
    head = "\n".join(text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN])
    for delimiter in ",;\t":
        for number, line in enumerate(head.split("\n"), 1):
            columns = _columns(line.split(delimiter))
            if columns["text"] and (columns["option"][1:] or columns["options"]):
                body = text.split("\n", number)[number:]
                return list(_passages("".join(body), delimiter, number, columns, name))
    if name.lower().endswith((".csv", ".tsv")):
        raise ClozeError("found no header row. It should name the columns, such as: question,A,B,C,D,answer")
    return []


def _columns(header: list[str]) -> dict[str, list[int]]:
    names = [" ".join(re.findall(r"[^\W_]+", normalise(cell).lower())) for cell in header]
    columns = {kind: [at for at, name in enumerate(names) if known.fullmatch(name)] for kind, known in _COLUMNS.items()}
    columns["option"].sort(key=lambda at: names[at][-1])
    return columns | {"all": list(range(len(names)))}


def _passages(body: str, delimiter: str, above: int, columns: dict[str, list[int]], name: str) -> Iterator[Passage]:
    rows, count = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True), itertools.count(1)
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(columns["all"]) :]):
                raise ClozeError(
                    f"it has more cells than the header. Put quotes around a text that holds {delimiter!r}"
                )
            if any(cell.strip() for cell in row) and _columns(row) != columns:
                cells = {
                    kind: [normalise(row[at]).strip() if at < len(row) else "" for at in where]
                    for kind, where in columns.items()
                }
                yield _passage(cells, next(count), name)
    except (ClozeError, csv.Error) as error:
        raise ClozeError(f"line {above + rows.line_num}: {error}") from None


def _passage(cells: dict[str, list[str]], count: int, name: str) -> Passage:
    choices = cells["option"] or options.split_list(cells["options"][0])
    while choices and not choices[-1]:
        choices.pop()
    choices = options.without_labels([" ".join(choice.split()) for choice in choices])
    number = next((int(cell) for cell in cells["number"] if re.fullmatch(r"\d{1,9}", cell)), count)
    answer = _answer(cells["answer"][0], choices) if any(cells["answer"][:1]) else None
    return marks.single_question("\n".join(cells["text"]), number, choices, answer, f"{name}#{count}")


def _answer(cell: str, choices: list[str]) -> int:
    """A capital letter is a label. Anything else may be an option's own text."""
    letter = cell.strip("().").upper()
    as_label = [LETTERS.index(letter)] if letter in set(LETTERS[: len(choices)]) else []
    as_text = [at for at, choice in enumerate(choices) if choice.lower() == cell.lower()][:1]
    if as_label and as_text not in ([], as_label) and cell in choices:
        raise ClozeError(f"the answer {cell!r} could be a letter or an option's text. Write ({letter}) for the letter")
    if not as_label + as_text:
        raise ClozeError(f"the answer {cell!r} is neither an option nor a letter from A to {LETTERS[len(choices) - 1]}")
    return (as_label + as_text)[0]
