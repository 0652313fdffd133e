"""Labels keys and their explanations, so that neither becomes part of a passage."""

import collections
import dataclasses
import re
from collections.abc import Iterator, Sequence

from cloze.errors import ClozeError
from cloze.exams import blanks, prose
from cloze.exams.characters import has_foreign, is_foreign
from cloze.exams.lines import Line, joined
from cloze.exams.paper import entries, inline, rubrics
from cloze.exams.paper.rows import Entry, Kind, Row, following, next_row, row_of

_KEY_WORDS = (
    r"(?:the )?(?:correct |right |suggested )?(?:answers?|ans|keys?|solutions?|sol)(?: keys?)?(?: is| are)?",
    r"correct(?: option| choice)?(?= *:)",
    r"đáp án(?: đúng)?(?: là)?|chọn(?: đáp án)?(?= [A-D]\b)",
    r"respuestas?(?: correctas?)?|soluci[oó]n(?:es)?|respostas?|gabarito",
    r"réponses?|corrigé|lösung(?:en)?|antwort(?:en)?",
    r"risposta|risposte|soluzioni|odpowied(?:ź|zi)|klucz|cevap(?:lar| anahtarı)?|(?:kunci )?jawaban|ответы?|ключи?",
)
_UNSPACED_KEY_WORDS = r"(?:参考|正确|标准|试题)?答案[是为]?|正解|正答|解答|정답|เฉลย"
_KEY_HEADING = re.compile(
    rf"\W*+(?:(?:{'|'.join(_KEY_WORDS)})"
    r"(?:\.? *+(?:[:\]=]|[-–—](?= )|$)|\.(?= *+\(?[A-Ha-h]\b)|(?= ++(?:\d|\(?(?-i:[A-H])\)?(?:\.|$)|\([a-h1-8]\))))"
    rf"|(?:{_UNSPACED_KEY_WORDS})(?![\u3040-\u30ff\u4e00-\u9fff]))[ :\]]*+",
    re.IGNORECASE,
)
_KEY_TITLE = re.compile(
    r"\banswer keys?\b|\bkeys? to\b.*(?:test|exercise|unit|paper)|\banswers? (?:and|&|with) explanations?\b"
    r"|\bmark scheme\b"
    r"|^\W*(?:answers|keys?) *(?:[-–(]|to\b|for\b)|\b(?:test|unit|paper|quiz) \w+\W+(?:answers|key)\W*$"
    r"|^\W*(?:bảng )?đáp án|hướng dẫn (?:giải|chấm)|lời giải chi tiết|参考答案|答案[与及和]|答案\W*$|解答\W*$|正解\W*$",
    re.IGNORECASE,
)
_EXPLANATION = re.compile(
    r"[^\w(]*+(?:(?:explanations?|rationale|feedback|reason|hint|why|analysis|solution|sol|exp|notes?|tip|translation"
    r"|(?:question )?difficulty|giải thích|hướng dẫn(?: giải)?|lời giải|tạm dịch|dịch nghĩa|kiến thức)"
    r"(?: *+[:.\]]| *+$)"
    r"|(?:\d+ ?题)?(?:试题)?(?:解析|详解|分析|点睛|点评|导语|考点|解説|해설))",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\b(?:(?:choice|option|answer)s? \(?[A-H]\b|(?:in)?correct\b|best answer|the blank|tense\b|preposition|adjective"
    r"|adverb|the (?:verb|noun|subject|sentence)|collocat)",
    re.IGNORECASE,
)
_VERDICT = re.compile(
    r"(?:故选|答案[是为选]?|[Cc]họn(?: đáp án)?|Đáp án(?: đúng)?(?: là)?)[ :]*+([A-O])(?![A-Za-z])"
    r"|(?:Choice|Option) ([A-H]) is (?:the best answer|correct)"
)
_KEY_AFTER_OPTIONS = re.compile(r"(?<=\S) ++(?=[(\[]?(?:(?:Correct )?Answer|Ans|ANSWER|ANS|Key|Đáp án|答案) ?[:\]])")
_PART_BEFORE_ANSWERS = re.compile(
    r" *+(?:(?i:part|section|module|exercise|ex|task|passage|text|unit|test|bài)\.? ?\w{1,4}\b"
    r"(?: [A-Za-z ]{3,30}:)?[.:)]?"
    r"|(?:[A-H]|[IVX]{1,4})[.:)]|[A-Z][A-Za-z ]{3,30}:|[一二三四五六七八九十]+[.:] *+[\u4e00-\u9fff]*+:?) *+"
    r"(?=\(?\d{1,3}(?:[-–—~]\d|[.)] ?[A-H](?: *$|  | [^ -~])|[.):]? *+\(?[A-Za-z].*\d))"
)
_ANY_HEADING = re.compile(
    r" *+(?:(?!(?i:level|group|class|part|section|unit|grade|code|type|topic|text|passage|version|form|set)\b)"
    r"[^\W\d]{2,}(?: [^\W\d]+){0,2} ?:|[-=]{1,2}>|[→⇒➔👉]) *+\(?(?P<letter>[A-Ha-h])\)?\.? *+"
)
"""Under options, a word in any language with a letter after it."""
_TEST_BANK_FIELDS = re.compile(r" +[A-Z]{3}:.*")
_LETTER_FIRST = re.compile(r"\W*+(?:(?i:answer|đáp án|答案)\W*+)?[A-O](?![A-Za-z'’])(?! [a-z])")
_BEGINS_OPTIONS = re.compile(r"\(?[1Aa][.)] ?[a-z].{0,200} \(?[2Bb][.)] ?[a-z]")
_LAST_TWO_NUMBERS = re.compile(r"\b(\d{1,3})[.)]? ++[a-z]\D* (\d{1,3})[.)]? *$")
_WRAPPED_ANSWER = re.compile(r" *+[a-z][a-z' -]{0,40}(?:\d.*)?")
_STEM_WITHIN = 12  # rows


def key_on_own_line(line: Line) -> Iterator[Line]:
    """Cuts a line before a key that follows its options."""
    start = 0
    if ":" in line.text or "]" in line.text:
        for match in _KEY_AFTER_OPTIONS.finditer(line.text):
            if re.search(r"[B-Hb-h][.)]", line.text[max(start, match.start() - 200) : match.start()]):
                yield line.part(start, match.start())
                start = match.end()
    yield line.part(start) if start else line


def without_empty_prompts(rows: Sequence[Row]) -> list[Row]:
    """Drops an "Answer:" that stands after question upon question, for the pupil to fill in."""
    prompts = [index for index, row in enumerate(rows) if row.text.rstrip().endswith(":") and _is_bare_heading(row)]
    before_questions: collections.Counter[str] = collections.Counter()
    for index in prompts:
        below = next_row(rows, index)
        is_question = below and below.lead and (blanks.has_blank(below.text) or _BEGINS_OPTIONS.match(below.body))
        before_questions[rows[index].text.strip()] += bool(is_question) or below is None
    dropped = {index for index in prompts if before_questions[rows[index].text.strip()] > 1}
    return [row for index, row in enumerate(rows) if index not in dropped]


def _is_bare_heading(row: Row) -> bool:
    return _after_heading(row.text) == ""


def label_plain_keys(rows: Sequence[Row]) -> None:
    """Labels the lines that can only be keys, before any is taken for options or for the end of one."""
    is_under_key = False
    for index, row in enumerate(rows):
        if row.kind is Kind.TEXT and (_is_title(row) or (is_under_key and _goes_on_from_key(row.text))):
            row.kind = Kind.KEY
        if row.kind is Kind.TEXT:
            _label_plain_key(row, next_row(rows, index))
        if row.kind not in (Kind.EMPTY, Kind.NUMBER) and not (is_under_key and rubrics.is_heading(row.text)):
            is_under_key = row.kind is Kind.KEY


def _goes_on_from_key(text: str) -> bool:
    tokens = entries.tokens_of(text)
    is_letters = bool(tokens and tokens[0]["first"] and tokens[-1]["letters"] and tokens[-2]["first"])
    return is_letters or (bool(_PART_BEFORE_ANSWERS.match(text)) and not blanks.has_blank(text))


def _label_plain_key(row: Row, below: Row | None) -> None:
    rest = _after_heading(row.text)
    is_headed = rest is not None and (not rest or entries.tokens_of(rest) or _LETTER_FIRST.match(rest))
    part = _PART_BEFORE_ANSWERS.match(row.text)
    is_shaped = entries.is_key_by_shape(row.text[part.end() if part else 0 :])
    if is_headed or is_shaped or (below and entries.is_grid(row.text, below.text)):
        row.kind = Kind.KEY
    elif below and _is_one_answer(row) and _is_one_answer(below) and below.number == (row.number or 0) + 1:
        row.kind = below.kind = Kind.KEY


def _is_one_answer(row: Row) -> bool:
    return row.lead is not None and bool(re.fullmatch(r"[-– ]*\(?[A-Oa-h]\)?\.? *", row.body))


def _after_heading(text: str) -> str | None:
    heading = _KEY_HEADING.match(text)
    if not heading or blanks.has_blank(text):
        return None
    rest = text[heading.end() :].strip()
    if "(" in heading[0] and "(" not in rest:
        rest = rest.removesuffix(")")
    is_end_of_sentence = text.lstrip()[0].islower() and ":" not in heading[0]
    return None if is_end_of_sentence else rest


def _is_title(row: Row) -> bool:
    text = row.text.strip()
    is_short = len(text.split()) <= 12 and len(text) < 100 and not text.endswith(".") and not text[0].islower()
    return is_short and not row.lead and bool(_KEY_TITLE.search(text)) and not blanks.has_blank(text)


def label(rows: Sequence[Row]) -> None:
    """The first row of each key gets all its entries."""
    previous: Row | None = None
    numbers_seen: set[int | None] = set()
    index = 0
    while index < len(rows):
        row = rows[index]
        if _begins_key(row, previous):
            index = _Key(rows, index, numbers_seen).label()
        elif row.kind is Kind.OPTIONS or row.lead:
            numbers_seen.add(row.number)
        previous = previous if row.kind is Kind.EMPTY else row
        index += 1


def _begins_key(row: Row, previous: Row | None) -> bool:
    if row.kind is not Kind.TEXT:
        return row.kind is Kind.KEY
    rest = _after_heading(row.text)
    is_under_options = previous is not None and previous.kind is Kind.OPTIONS
    if is_under_options and (rest is not None or _EXPLANATION.match(row.text) or _ANY_HEADING.fullmatch(row.text)):
        return True
    return _is_title(row) or bool(rest and re.match(r"\(?\d+[.)]", rest))


def _first_answer_length(row: Row) -> int:
    """In words, up to a wide gap or the next number."""
    return len(re.split(rf"  | {(row.number or 0) + 1}\b", row.body)[0].split())


def entries_of_file(rows: Sequence[Row]) -> tuple[Entry, ...]:
    """The answers in a file that holds only a key, perhaps under a title or a spreadsheet's header."""
    rows = [Row(Kind.KEY, Line("Answers", "line 1")), *rows]
    _Key(rows, 0, {None}, is_whole_file=True).label()
    if rows[0].fault:
        raise ClozeError(rows[0].fault)
    return rows[0].entries


class _Key:
    """Reads down from the first row of a key, until the next item begins."""

    def __init__(self, rows: Sequence[Row], start: int, numbers_seen: set[int | None], is_whole_file: bool = False):
        self.rows = rows
        self.start = start
        self.numbers_seen = numbers_seen
        self.is_whole_file = is_whole_file
        self.reader = entries.Reader()
        self.fault = ""
        self.last = start
        """The last row that is known to belong to the key."""
        self.is_explaining = False
        self.has_passed_heading = False
        self.has_passed_text = False
        """Since `last`."""
        self.number: int | None = None
        """Of the question that is being explained."""
        first = rows[start]
        self.is_title = _after_heading(first.text) == "" or (_after_heading(first.text) is None and _is_title(first))

    def label(self) -> int:
        """Returns the index of the key's last row."""
        self._take(self.start)
        for index in range(self.start + 1, len(self.rows)):
            row = self.rows[index]
            if row.kind is Kind.EMPTY:
                continue
            if not self.is_whole_file and self._begins_item(index):
                self._close_before(index)
                break
            if self._take(index):
                self.last = index
                self.has_passed_heading = self.has_passed_text = False
        else:
            if (self.is_title and self.reader.entries) or (self.is_explaining and not self.has_passed_heading):
                self.last = len(self.rows) - 1
        for row in self.rows[self.start : self.last + 1]:
            row.kind = Kind.KEY
        first = self.rows[self.start]
        first.entries = tuple(self.reader.entries)
        first.fault = self.fault
        first.is_key_title = self.is_title
        return self.last

    def _begins_item(self, index: int) -> bool:
        row = self.rows[index]
        if row.kind is Kind.OPTIONS:
            return not self._is_about_options(index)
        if row.kind is Kind.KEY or _EXPLANATION.match(row.text):
            return False
        if row.lead and self._has_own_options(index):
            return True
        if not blanks.has_blank(row.text) and not inline.has_choice(row.text):
            return False
        is_article = bool(re.match(r"[AI] [^A-Z(]", row.body))
        if row.lead and self._is_numbered() and _LETTER_FIRST.match(row.body) and not is_article:
            return False
        if self.is_explaining and not self.has_passed_heading:  # an explanation may quote its sentence
            is_mid_sentence = self.last == index - 1 and not prose.ends_sentence(self.rows[self.last].text)
            is_new = row.lead is not None and row.number not in self.numbers_seen
            return is_new or not (has_foreign(row.text) or (is_mid_sentence and has_foreign(self.rows[self.last].text)))
        return True

    def _is_numbered(self) -> bool:
        return self.is_title or any(entry.number is not None for entry in self.reader.entries[-1:])

    def _has_own_options(self, index: int) -> bool:
        row = self.rows[index]
        if row.kind is Kind.NUMBER and not (row.lead and row.lead.is_marked) and self._is_numbered():
            return False
        if _LETTER_FIRST.match(row.body) and not blanks.has_blank(row.text) and not row.body.startswith(("A:", "I ")):
            return False
        for other in following(self.rows, index, _STEM_WITHIN):
            below = self.rows[other]
            if below.kind is Kind.OPTIONS:
                return not below.lead and not (has_foreign(below.text) and row.number in self.numbers_seen)
            is_boundary = below.kind is Kind.KEY or rubrics.is_heading(below.text) or _EXPLANATION.match(below.text)
            if is_boundary or (below.lead and below.lead.is_marked):
                return False
        return False

    def _is_about_options(self, index: int) -> bool:
        """Whether what looks like options is part of the key: their translation, or why each is wrong."""
        row = self.rows[index]
        if row.options[0].label in ("1", ""):
            return self._is_numbered() and not self.has_passed_text
        if self.has_passed_heading:
            return False
        if row.lead:
            return has_foreign(row.text) and row.number in self.numbers_seen and not self.has_passed_text
        return has_foreign(row.text) or not self.has_passed_text or bool(_EXPLAINS.search(row.text))

    def _take(self, index: int) -> bool:
        """Reads a row's answers, and says whether it is known to belong to the key."""
        row = self._with_wrapped_answer(index)
        try:
            if row.kind is Kind.OPTIONS:
                if row.options[0].label in ("1", ""):
                    for text in row.text.split("\n"):
                        self._take_answers(row_of(Line(text, row.place)), text)
                self._take_verdict(row)
                return True
            if self._take_headed(row, index):
                return True
            part = None if _EXPLANATION.match(row.text) else _PART_BEFORE_ANSWERS.match(row.text)
            if part and (self._is_numbered() or row.kind is Kind.KEY):
                row = dataclasses.replace(row_of(row.line.part(part.end())), kind=Kind.KEY)
                self.has_passed_heading = self.has_passed_text = False
            return self._take_answers(row, row.text) or self._take_explanation(index)
        except ClozeError as error:
            self.fault = self.fault or str(error)
            return True

    def _with_wrapped_answer(self, index: int) -> Row:
        """A line of worded answers may wrap between a number and its word."""
        row = self.rows[index]
        numbers = _LAST_TWO_NUMBERS.search(row.text[-80:])
        if row.kind is Kind.OPTIONS or not numbers or int(numbers[2]) != int(numbers[1]) + 1:
            return row
        below = next_row(self.rows, index)
        if not below or not _WRAPPED_ANSWER.fullmatch(below.text):
            return row
        return dataclasses.replace(row_of(joined([row.line, below.line], " ", row.place)), kind=row.kind)

    def _take_headed(self, row: Row, index: int) -> bool:
        rest = _after_heading(row.text)
        if rest is None and index == self.start and (headed := _ANY_HEADING.fullmatch(row.text)):
            rest = headed["letter"]
        if rest is None and self._awaits_one_answer() and re.match(r" *+\(?[A-Ha-h][.)] \S", row.text):
            rest = row.text.strip()
        if rest is None:
            return _is_title(row) and not self.reader.is_waiting
        rest = _TEST_BANK_FIELDS.sub("", rest)
        is_one_answer = re.fullmatch(r"\W*\w\W*|[a-h]+", rest) or not re.match(r"\W*\d+\W+\w|[A-O ,;]+$", rest)
        if not rest:
            return True
        if is_one_answer or self._is_option_above(rest):
            number = self.reader.take_waiting_number()
            number = self.number if number is None else number
            is_explanation = bool(self.reader.entries) and number is None and not _LETTER_FIRST.match(rest)
            is_list = number is None and self._is_list_of_words(row, rest)
            for key in re.split("[,;] *", rest.rstrip(".")) if is_list else [rest] * (not is_explanation):
                self.reader.add(number, key, row.line)
            self.is_explaining = self.is_explaining or is_explanation or len(rest.split()) > 6 or has_foreign(rest)
        elif not self.reader.take_letters(row.line, rest) and not self.reader.take_worded(row.line, rest):
            self.reader.add(None, rest, row.line)
        return True

    def _awaits_one_answer(self) -> bool:
        """Whether all that has been read is a heading, such as "Answer", just under a question's options."""
        above = [row for row in self.rows[max(0, self.start - 2) : self.start] if row.kind is not Kind.EMPTY]
        is_under_options = bool(above) and above[-1].kind is Kind.OPTIONS
        return is_under_options and self.is_title and not (self.reader.entries or self.reader.is_waiting)

    def _is_list_of_words(self, row: Row, rest: str) -> bool:
        """Such as "Answers: went, drank"."""
        is_plural = bool(re.match(r"(?i)\W*(?:\w+ )?(?:answers|key|solutions)\b", row.text))
        return is_plural and bool(re.search("[,;]", rest)) and not self._is_option_above(rest)

    def _is_option_above(self, text: str) -> bool:
        above = self.rows[max(0, self.start - 2) : self.start]
        return any(option.text == text for row in above for option in row.options)

    def _take_answers(self, row: Row, text: str) -> bool:
        is_single = bool(self.reader.entries) and not self._is_numbered() and not self.is_whole_file
        if is_single and row.kind is not Kind.KEY:
            return False
        is_after_prose = self.has_passed_text and not self.is_whole_file
        is_lone_letter = bool(re.fullmatch(r"\W*[A-Z]\W*", text))
        if is_lone_letter and self.reader.entries and self.reader.entries[-1].number is not None:
            number = self.reader.take_waiting_number()  # otherwise it is the heading of the next passage
            if number is not None:
                self.reader.add(number, text.strip(), row.line)
            if number is not None or not self.reader.is_waiting:
                return number is not None
        could_be_letters = row.lead or self.reader.is_waiting or not (is_after_prose or self.is_explaining)
        if could_be_letters and re.search(r"\w", text) and self.reader.take_letters(row.line, text):
            self.number = row.number if row.kind is Kind.NUMBER else None
            return row.kind is not Kind.NUMBER or not is_after_prose

        lead = row.lead
        if not lead or not self.numbers_seen or rubrics.is_heading(text):
            return False
        is_letter = bool(_LETTER_FIRST.match(row.body))
        if not is_letter and not lead.is_marked and (is_after_prose or _first_answer_length(row) > 6):
            return False
        if not is_letter and not self.is_title and (self.has_passed_heading or is_after_prose):
            return False
        self.number = lead.number
        self.is_explaining = self.is_explaining or has_foreign(text) or prose.ends_sentence(text)
        if _EXPLANATION.match(text) or _EXPLANATION.match(row.body):
            self._take_verdict(row)
            return True
        self.reader.take_worded(row.line, text)
        if not is_letter:
            self._take_verdict(row)
        return True

    def _take_verdict(self, row: Row) -> None:
        """An explanation may be the only place that gives the answer: "故选B", "Choice B is the best answer"."""
        verdict = _VERDICT.search(row.text)
        if verdict and (self.number is not None or not self.reader.entries):
            self.reader.add(self.number, verdict[1] or verdict[2], row.line)

    def _take_explanation(self, index: int) -> bool:
        row = self.rows[index]
        text = row.text
        is_marked = bool(_EXPLANATION.match(text))
        is_rubric = rubrics.is_heading(text) or (rubrics.is_rubric(text) and not _EXPLAINS.search(text))
        if is_foreign(text) and re.match(r"\W*(?:阅读|请|听|根据短文|从|Đọc|Chọn từ)", text):
            is_rubric = True
        if is_rubric and not is_marked:
            self.has_passed_heading = True
            return False

        is_next = self.last == index - 1
        previous = self.rows[self.last].text
        runs_on = (
            is_next and self.is_explaining and (text.lstrip()[0].islower() or bool(_EXPLANATION.fullmatch(previous)))
        )
        explains = bool(_EXPLAINS.search(text)) and (self.is_explaining or is_next)
        is_quoting = has_foreign(text) and (is_foreign(text) or self.is_explaining)
        if is_marked or (not self.has_passed_heading and (runs_on or explains or is_quoting)):
            numbered = re.match(r"\W*(\d+) ?题", text)
            self.number = int(numbered[1]) if numbered else self.number
            self.is_explaining = True
            self._take_verdict(row)
            return True
        is_table_head = self.is_title and not re.search(r"[a-z]{2} [a-z]|[.?!_]", text)
        self.has_passed_text = self.has_passed_text or not is_table_head
        return False

    def _close_before(self, index: int) -> None:
        """Decides how much of the text between an explanation and the next item is the explanation's."""
        if not self.is_explaining:
            return
        between = range(self.last + 1, index)
        heading = next((other for other in between if self._is_rubric(other)), None)
        empty = [other for other in between if self.rows[other].kind is Kind.EMPTY]
        if heading is not None:
            self.last = heading - 1
        elif self.rows[index].lead and self._has_own_options(index):
            self.last = index - 1
        elif empty:
            self.last = empty[-1] if self._is_single_item(index) else empty[0]

    def _is_rubric(self, index: int) -> bool:
        text = self.rows[index].text
        return rubrics.is_rubric(text) or rubrics.is_foreign_rubric(text)

    def _is_single_item(self, index: int) -> bool:
        below = (self.rows[other] for other in following(self.rows, index - 1, _STEM_WITHIN))
        options = next((row for row in below if row.kind is Kind.OPTIONS), None)
        return (
            options is not None
            and not options.lead
            and not re.match(r"(?i)\W*(?:question|q) ?:", self.rows[index].text)
        )
