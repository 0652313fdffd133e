"""The answers on the lines of a key: "1-5 ABCDA", "1. A 2. B", a grid, "(1) 3", "1. baked 2. oven"."""

import re
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.exams.lines import Line
from cloze.exams.paper.rows import Entry, lead_of

HOW_TO_WRITE = "Write it like '1-5 ABCDA' or '1. A 2. B'"

_NUMBER_WORD = r"(?i:questions?|q|câu(?: hỏi)?|no|number|item|id)(?![a-z])|题号|問題?(?:番号)?"
_ANSWER_WORD = r"(?i:answers?|ans|key|đáp án|đ/a|đa|chọn)\b|答案|正解|解答"
_TOKEN = re.compile(
    rf"(?:[\s,;.:|\"()\[\]=–—-]++|{_NUMBER_WORD}|{_ANSWER_WORD})*+"
    r"(?:(?P<first>\d{1,6})(?: *+(?:[-–—~]++|to) *+(?P<last>\d{1,6}))?|(?P<letters>[A-Z]++|[a-h]++)(?![A-Za-z'’])|\Z)"
)
_GRID_HEAD = re.compile(rf"\W*+(?:(?:{_NUMBER_WORD}|{_ANSWER_WORD})[ .:]*+)?")
_DIGIT_ANSWER = re.compile(
    r"[\s,;]*+(?:No\. ?|Q|問)?(?:\((\d{1,3})\)|(\d{1,3})(?:[.):]| -|(?= ))) *+\(?([1-8])\)?(?!\S)"
)
_NEXT_NUMBER = re.compile(r"(?<![^\s,;])(?:(?i:question|câu|q) ?)?(?P<open>\()?(?P<number>\d{1,4})(?P<stop>[.):]|-| )")
_LONGEST_ANSWER = 60


def tokens_of(text: str) -> list[re.Match[str]] | None:
    """The numbers and letters of a line that holds nothing else."""
    tokens: list[re.Match[str]] = []
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if not token:
            return None
        if token["letters"] and tokens and tokens[-1]["letters"] and "(" in token[0] and ")" not in token[0]:
            return None  # the option's text is in the brackets: "6. A (a)"
        position = token.end()
        if token["first"] or token["letters"]:
            tokens.append(token)
    has_range = any(token["last"] for token in tokens)
    for token in tokens:
        letters = token["letters"] or ""
        is_word = letters.islower() or bool(re.search("[P-Z]", letters)) or (len(tokens) > 1 and letters > "H")
        if len(letters) > 1 and is_word and not has_range and (len(tokens) > 1 or letters.isupper()):
            return None
    return tokens


def is_key_by_shape(text: str) -> bool:
    """Whether a line is a key even with no heading over it."""
    tokens = tokens_of(text) if re.match(r"\W*+(?:\d|Q|Câu)", text) else None
    if not tokens or not tokens[-1]["letters"]:
        return False
    number_count = sum(bool(token["first"]) for token in tokens)
    alternates = all(bool(token["first"]) == (index % 2 == 0) for index, token in enumerate(tokens))
    return bool(tokens[0]["last"]) or (number_count > 1 and alternates and len(tokens[1]["letters"]) == 1)


def is_grid(text: str, below: str) -> bool:
    """Whether a line of numbers stands over as many letters."""
    numbers = _cells(text)
    letters = _cells(below)
    is_numbers = len(numbers) > 1 and all(re.fullmatch(r"\d{1,4}\.?", cell) for cell in numbers)
    return is_numbers and len(letters) == len(numbers) and all(re.fullmatch("[A-Oa-h]", cell) for cell in letters)


def _cells(text: str) -> list[str]:
    head = _GRID_HEAD.match(text)
    text = text[head.end() if head else 0 :].strip()
    return re.split(r" {2,}|[,;]" if re.search(r" {2}|[,;]", text) else " ", text)


class Reader:
    """Takes a key's lines in order. Numbers wait for their letters, which may be on a later line."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._waiting: list[int] = []
        self._next_number: int | None = None

    def take_letters(self, line: Line, text: str) -> bool:
        """Reads a line of numbers and letters alone, if it is one."""
        if self._take_grid_row(line, text) or self._take_digits(line, text):
            return True
        tokens = tokens_of(text)
        if tokens is None:
            return False
        is_lone_number = len(tokens) == 1 and bool(tokens[0]["first"])
        goes_on_counting = bool(tokens and self._waiting) and tokens[0]["first"] == str(self._waiting[-1] + 1)
        is_numbers = all(token["first"] for token in tokens)
        if tokens and tokens[0]["first"] and not is_lone_number and not (goes_on_counting and is_numbers):
            self._waiting = []  # what waited was a page number, or a question with no answer
        for index, token in enumerate(tokens):
            if token["first"]:
                self._take_number(int(token["first"]), is_after_letters=bool(index and tokens[index - 1]["letters"]))
                _check_range(token, tokens[index + 1 : index + 200], line)
            else:
                self._take_run(token["letters"], line)
        return True

    def _take_number(self, number: int, *, is_after_letters: bool) -> None:
        if is_after_letters or (self._waiting and number != self._waiting[-1] + 1):
            self._waiting = []
        self._waiting.append(number)

    def _take_run(self, letters: str, line: Line) -> None:
        for letter in letters:
            number = self._waiting.pop(0) if self._waiting else self._next_number
            self.entries.append(Entry(number, letter, line.place))
            self._next_number = None if number is None else number + 1

    def _take_grid_row(self, line: Line, text: str) -> bool:
        """The answers under a row of numbers, whatever they are."""
        if len(self._waiting) < 2:
            return False
        cells = [cell.text.strip() for cell in line.cells][-len(self._waiting) :] or _cells(text)
        goes_on_counting = cells[0].rstrip(".") == str(self._waiting[-1] + 1)
        if len(cells) != len(self._waiting) or goes_on_counting or any(re.match(r"\d+\W+\w", cell) for cell in cells):
            return False
        pairs = zip(self._waiting, cells, strict=True)
        self.entries += [Entry(number, cell, line.place) for number, cell in pairs if cell]
        self._waiting = []
        return True

    def _take_digits(self, line: Line, text: str) -> bool:
        """Answers that are options' numbers: "(1) 3  (2) 1"."""
        pairs = []
        position = 0
        while match := _DIGIT_ANSWER.match(text, position):
            pairs.append((int(match[1] or match[2]), match[3]))
            position = match.end()
        numbers = [int(number) for number in re.findall(r"\d+", text)]
        is_counting = bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        is_marked = bool(re.search(r"[.):-] *\(?\d\)? *$", text)) and not re.search(r"\d\. *$", text)
        is_in_step = bool(self.entries) and numbers[:1] == [(self.entries[-1].number or 0) + 1] and len(numbers) == 2
        if not pairs or text[position:].strip() or (is_counting and not is_marked and not is_in_step):
            return False
        self.entries += [Entry(number, key, line.place) for number, key in pairs]
        return True

    def take_worded(self, line: Line, text: str) -> bool:
        """Reads answers that are words, or that have words after them: "1. A (nervous) 2. B (stared out of)"."""
        lead = lead_of(text)
        if not lead or lead.end == len(text):
            return False
        number, start = lead.number, lead.end
        for match in _NEXT_NUMBER.finditer(text, lead.end + 1):
            key = text[start : match.start()]
            is_next = int(match["number"]) == number + 1
            is_apart = key.endswith("  ") or (match["stop"] not in " -" and len(key) < 20)
            is_next_column = len(key.strip()) == 1 and bool(re.match(r" *[A-H]\b", text[match.end() : match.end() + 8]))
            is_apart = is_apart or is_next_column
            if key.strip() and len(key.strip()) < _LONGEST_ANSWER and (is_next or is_apart):
                self._add_worded(number, key, line)
                number, start = int(match["number"]), match.end()
        self._add_worded(number, text[start:], line)
        return True

    def _add_worded(self, number: int, key: str, line: Line) -> None:
        head = _GRID_HEAD.match(key)
        has_answer_word = (
            head is not None and bool(re.search(r"\w", head[0])) and bool(re.search(r"[:\]]|[^ -~]", head[0]))
        )
        key = key[head.end() :] if head and has_answer_word else key
        self.add(number, key.strip(' ,;:="]').lstrip("-–— ") or key.strip(), line)

    def add(self, number: int | None, key: str, line: Line) -> None:
        self.entries.append(Entry(number, key, line.place))
        self._waiting = []
        self._next_number = None

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def take_waiting_number(self) -> int | None:
        """The number that stood alone just above, if one did."""
        return self._waiting.pop() if len(self._waiting) == 1 else None


def _check_range(token: re.Match[str], after: Sequence[re.Match[str]], line: Line) -> None:
    letter_count = 0
    for other in after:
        if other["first"]:
            break
        letter_count += len(other["letters"])
    if token["last"] and letter_count and int(token["first"]) + letter_count - 1 != int(token["last"]):
        raise ClozeError(f"{line.place}: the key does not have one letter for each blank up to {token['last']}")
