"""Tables with one question a row: CSV, sheets, and tables in a document."""

import collections
import dataclasses
import json
import re
from collections.abc import Iterator, Sequence

from cloze.exams import answers, blanks, drafts, lines, question_lists
from cloze.exams.characters import normalise, one_line
from cloze.exams.drafts import Draft, Question
from cloze.exams.formats import cells, fields
from cloze.exams.formats.cells import Sheet
from cloze.exams.lines import Line
from cloze.exams.paper import lists
from cloze.exams.question_lists import Listed
from cloze.passage import LETTERS

NO_HEADER = "found no header row. It should name the columns, such as: question,A,B,C,D,answer"
_HEADER_WITHIN = 20  # rows
_SAMPLE_ROWS = 200
_FORMULA_GUARD = re.compile(r"'(?=[=+@-])")


@dataclasses.dataclass(frozen=True)
class _Header:
    names: Sequence[str]
    columns: dict[str, list[int]]
    """Those of each kind of field."""

    @property
    def index_base(self) -> int | None:
        answer_name = self.names[self.columns["answer"][0]] if self.columns["answer"] else ""
        first_label = fields.option_label(self.names[self.columns["option"][0]]) if self.columns["option"] else ""
        return fields.index_base(answer_name, first_label)


def _header(names: Sequence[str]) -> _Header | None:
    """None unless the row names a question and its options."""
    columns: dict[str, list[int]] = collections.defaultdict(list)
    for column, name in enumerate(names[:200]):
        columns[fields.kind_of(name[:200])].append(column)
    columns["option"].sort(key=lambda column: fields.option_order(names[column]))
    if not columns["text"]:
        columns["text"], columns["context"] = columns["context"], []
    has_distractors = columns["answer"] and (columns["distractor"] or columns["distractors"])
    has_options = len(columns["option"]) > 1 or columns["options"] or has_distractors
    is_numbers_alone = all(names[column].strip().isdigit() for column in columns["option"]) and not columns["answer"]
    if not columns["text"] or not has_options or (columns["option"] and is_numbers_alone):
        return None
    return _Header(names, columns)


def drafts_of_text(text: str, name: str) -> list[Draft] | None:
    """None if the text is no table of questions."""
    head = text[:100_000].split("\n")[:_HEADER_WITHIN]
    for delimiter in ",;\t|":
        for above, line in enumerate(head):
            is_markdown = delimiter == "|" and any(re.fullmatch(r"[|: -]+", other) for other in head)
            if delimiter in line and not is_markdown and _header([cell.strip('" ') for cell in line.split(delimiter)]):
                rows = cells.csv_rows(text.split("\n", above)[-1], delimiter, name)
                if table := drafts_of_sheets([Sheet("", [[]] * above + rows)], delimiter):
                    return table
    if any(line.startswith("MC\t") and "correct" in line.lower() for line in head):
        sheet = Sheet("", _blackboard_rows(cells.csv_rows(text, "\t", name)))
        header = _header(["question", "answer", *LETTERS[:15]])
        return _sheet_drafts(sheet, -1, header, "", "") if header else None
    if name.lower().endswith((".csv", ".tsv")):
        delimiter = cells.delimiter_of(text, name)
        return drafts_of_sheets([Sheet("", cells.csv_rows(text, delimiter, name))], delimiter)
    return None


def drafts_of_sheets(sheets: Sequence[Sheet], delimiter: str = "") -> list[Draft] | None:
    """None if no sheet is a table of questions."""
    result: list[Draft] = []
    has_table = False
    for sheet in sheets:
        prefix = f"{sheet.name}, " if len(sheets) > 1 else ""
        top, header = _find_header(sheet.rows)
        if header is None:
            if any(blanks.has_blank(cell) for row in sheet.rows for cell in row):
                result.append(drafts.left_out(None, f"sheet {sheet.name}", NO_HEADER, broken=True))
            continue
        has_table = True
        result += _sheet_drafts(sheet, top, header, prefix, delimiter)
    return result if has_table else None


def _sheet_drafts(sheet: Sheet, top: int, header: _Header, prefix: str, delimiter: str) -> list[Draft]:
    question_lists.require_few_records(len(sheet.rows))
    items = list(_items(sheet, top, header, prefix, delimiter))
    questions = [item.question for item in items if isinstance(item, Listed)]
    answers.resolve(questions, is_paper=False, usual_base=header.index_base)
    return question_lists.drafts_of(items)


def _find_header(rows: Sequence[Sequence[str]]) -> tuple[int, _Header | None]:
    """The header and its index. A column whose name is unknown, or missing, is known by what it holds."""
    for index, row in enumerate(rows[:_HEADER_WITHIN]):
        if header := _header(row):
            if not header.columns["answer"]:
                unknown = [column for column in header.columns[""] if fields.could_be_key(row[column])]
                header.columns["answer"] = _key_columns(rows[index + 1 :], header.columns["option"], unknown)
            return index, header
    with_blank = (index for index, row in enumerate(rows[:_HEADER_WITHIN]) if any(map(blanks.has_blank, row)))
    first = next(with_blank, None)
    if first is None:
        return -1, None
    return first - 1, _implied_header(rows[first - 1] if first else [], rows[first:])


def _implied_header(names: Sequence[str], rows: Sequence[Sequence[str]]) -> _Header | None:
    """The question is the cell with a blank. Its options have labels over them, or stand between it and a key."""
    width = len(rows[0])
    text_column = next(column for column, cell in enumerate(rows[0]) if blanks.has_blank(cell))
    options = [column for column, name in enumerate(names[:width]) if fields.kind_of(name[:200]) == "option"]
    if len(options) > 1:
        key = _key_columns(rows, options, [column for column in range(width) if column not in options])
    else:
        ends = range(text_column + 3, min(width, text_column + 10))
        key = [end for end in ends if _key_columns(rows, range(text_column + 1, end), [end])][:1]
        options = list(range(text_column + 1, key[0])) if key else []
    if not options:
        return None
    columns = collections.defaultdict(list, text=[text_column], option=options, answer=key)
    if text_column and all(row[0].strip().isdigit() for row in rows if any(row)):
        columns["number"] = [0]
    return _Header([*names, *[""] * (width - len(names))], columns)


def _key_columns(rows: Sequence[Sequence[str]], options: Sequence[int], candidates: Sequence[int]) -> list[int]:
    """The one column, if there is one, in which every cell is an option's letter or its text."""
    sample = [row for row in rows[:_SAMPLE_ROWS] if any(row)]

    def holds_keys(column: int) -> bool:
        return all(
            column < len(row) and fields.is_key(row[column], [row[option] for option in options if option < len(row)])
            for row in sample
        )

    keys = [column for column in candidates[:200] if sample and options and holds_keys(column)]
    return keys if len(keys) == 1 else []


def _blackboard_rows(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Blackboard's uploads have a type, the question, and "correct" or "incorrect" after each option."""
    converted = []
    for row in rows:
        options, verdicts = (row[2::2], row[3::2]) if row and row[0] == "MC" else ([], [])
        key = [letter for letter, verdict in zip(LETTERS, verdicts, strict=False) if verdict.lower() == "correct"]
        converted.append([*row[1:2], f"({key[0]})" if len(key) == 1 else ", ".join(key), *options])
    return converted


def _items(sheet: Sheet, top: int, header: _Header, prefix: str, delimiter: str) -> Iterator[Listed | Draft]:
    line_number = top + 1
    rows = sheet.rows[top + 1 :]
    uses_emphasis = not header.columns["answer"]
    for index, row in enumerate(rows, top + 1):
        place = f"line {line_number + 1}" if delimiter else f"{prefix}row {index + 1}"
        line_number += 1 + sum(cell.count("\n") for cell in row)
        if not any(cell.strip() for cell in row) or row[: len(header.names)] == header.names:
            continue
        item = _item(row, header, place)
        question = item.question
        if delimiter:
            question.fault = question.fault or _shape_fault(row, header, question, delimiter)
        if uses_emphasis:
            marked = [
                order for order, column in enumerate(header.columns["option"]) if (index, column) in sheet.emphasised
            ]
            question.answer = marked[0] if len(marked) == 1 else question.answer
        if question.fault:
            yield Draft([question], source=(delimiter or "\t").join(row)).refuse(f"{place}: {question.fault}")
        elif question.options or blanks.has_blank(item.text) or "?" in item.text:  # else it is a title or a total
            yield item


def _shape_fault(row: Sequence[str], header: _Header, question: Question, delimiter: str) -> str:
    """A row of a CSV file with too many or too few cells has slipped sideways."""
    if any(cell.strip() for cell in row[len(header.names) :]):
        return f"it has more cells than the header. Put quotes around a text that holds {delimiter!r}"
    lacks_answer_cell = any(column >= len(row) for column in header.columns["answer"][:1])
    if lacks_answer_cell and question.options:
        last = question.options[-1]
        if re.fullmatch(r"[A-Ha-h]|\d", last) or last in question.options[:-1]:
            return f"it has fewer cells than the header, so {last!r} could be an option or the answer"
    return ""


def _item(row: Sequence[str], header: _Header, place: str) -> Listed:
    def values(kind: str) -> list[str]:
        texts = (row[column] if column < len(row) else "" for column in header.columns[kind])
        return [question_lists.plain(text[1:] if _FORMULA_GUARD.match(text) else text).strip() for text in texts]

    key = next(filter(None, values("answer")), "")
    numbers = (question_lists.number_in(cell) for cell in values("number"))
    question = Question(next((number for number in numbers if number is not None), None), place, key=key)
    options = values("option") if len(header.columns["option"]) > 1 else _listed(values("options"))
    distractors = values("distractor") + _listed(values("distractors"))
    if not any(options) and any(distractors) and key:
        options = [key, *distractors]
        question.answer, question.key = 0, ""
    while options and not options[-1]:
        options.pop()

    starred = [index for index, option in enumerate(options) if re.fullmatch(r"\*[^*]+|[^*]+\*", option)]
    if len(starred) == 1:
        question.answer = starred[0]
        options[starred[0]] = options[starred[0]].strip("* ")
    question.options = question_lists.options_of(options)
    texts = [text for text in values("text") if text]
    if len(texts) > 1 and question.number is None:  # a column headed "Question" may hold its number
        question.number = question_lists.number_in(texts[0])
    texts = [text for text in texts if question_lists.number_in(text) is None] or texts
    return Listed("\n".join(texts), question, "\n".join(values("context")))


def _listed(texts: Sequence[str]) -> list[str]:
    """The options in one cell: "go|went", "go; went", "A. go B. went", or a list as programs print it."""
    text = texts[0] if texts else ""
    if re.fullmatch(r"\[.*\]", text, re.DOTALL):
        quoted = re.findall(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\"""", text)
        if quoted:
            return [_unescaped(single or double) for single, double in quoted]
    options = lists.split(text) if text else []
    for separator in ";,":
        if len(options) == 1:
            options = [one_line(option) for option in text.split(separator)]
    return options


def _unescaped(text: str) -> str:
    try:
        return normalise(json.loads(f'"{text}"'))
    except ValueError:
        return text.replace("\\'", "'")


def lines_of(sheets: Sequence[Sheet]) -> list[Line]:
    """Cells as the lines of a paper."""

    def sheet_lines(sheet: Sheet) -> Iterator[Line]:
        for number, row in enumerate(sheet.rows, 1):
            place = f"row {number}"
            if any("\n" in cell for cell in row):
                yield from (Line(normalise(text), place) for cell in row for text in cell.split("\n") if text)
            else:
                yield lines.table_row([Line(normalise(cell), place) for cell in row], place)

    return lines.limited(line for sheet in sheets for line in sheet_lines(sheet))


def with_questions_unfolded(document: Sequence[Line]) -> list[Line]:
    """In a document, each row of a table with a question a row becomes the lines that a paper would have."""
    unfolded: list[Line] = []
    header = None
    count = 0
    rows_to_skip = 0
    for line in document:
        if rows_to_skip:
            rows_to_skip -= 1
            continue
        texts = [cell.text.strip() for cell in line.cells]
        own_header = _header(texts) if texts else None
        if own_header or len(texts) != len(header.names if header else ()):
            header = own_header
        if header is None:
            unfolded.append(line)
            continue
        rows_to_skip = line.spans
        if not own_header and any(texts):
            count += 1
            unfolded += _question_lines(line, header, count)
    return unfolded


def _question_lines(row: Line, header: _Header, count: int) -> list[Line]:
    item = _item([cell.text for cell in row.cells], header, row.place)
    question = item.question
    printed = question_lists.number_in(item.text)
    styles = {one_line(cell.text): cell for cell in row.cells}
    options = [
        lines.joined([Line(f"{letter}.", row.place), styles.get(option, Line(option, row.place))], " ", row.place)
        for letter, option in zip(LETTERS, question.options, strict=False)
    ]
    has_own_number = re.match(r"\d+[.)] ", item.text)
    stem = item.text if has_own_number else f"{question.number or printed or count}. {'' if printed else item.text}"
    key = question.key if question.answer is None else f"({LETTERS[question.answer]})"
    stem_lines = [Line(text, row.place) for text in stem.split("\n")]
    return [*stem_lines, *options, Line(f"Answer: {key}" if key else "", row.place)]
