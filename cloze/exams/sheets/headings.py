"""What a column's heading, or a row's label, says that it holds."""

import dataclasses
import enum
import functools
import re
import string

from cloze.exams.sheets.responses import clean


class Role(enum.Enum):
    ANSWERS = enum.auto()
    """Perhaps: nothing in the heading says otherwise."""
    KEY = enum.auto()
    NAME = enum.auto()
    NAME_PART = enum.auto()
    IDENTIFIER = enum.auto()
    OTHER = enum.auto()


@dataclasses.dataclass(frozen=True)
class Heading:
    text: str
    role: Role = Role.ANSWERS
    number: int | None = None
    series: str = ""
    """The heading without its number, which the columns of one kind share: "stu#" for Stu1, Stu2 and so on."""


PART = "part"
"""The series of the columns that are made by splitting cells."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PERSON = _words("pupil pupils student students learner candidate child participant player respondent 学生 考生")
QUESTION = _words("question questions q qn item blank gap 题号 题目")
RESPONSE = _words("answer answers response responses choice chosen selected given 答案 作答")
_NAME = _words("name names fullname nom nombre nome naam nama 姓名 名字 氏名 이름")
_NAME_PART = _words(
    "first last given family middle surname forename firstname lastname prénom apellido apellidos vorname nachname"
    " sobrenome cognome 姓 名 姓氏"
)
_IDENTIFIER = _words("id email mail username user login roll 学号 考号 准考证号")
_KEY = _words("key prikey primary correct right solution 正确答案 标准答案 参考答案")
_MARKS = _words(
    "score scores point points pts mark marks grade total percent percentage feedback comment comments notes weight"
    " possible result time status 得分 分数 总分 成绩"
)
_CONTEXT = _words(
    "quiz test exam class section group period form set stream room house teacher school course version"
    " file date timestamp state gender sex level attempt rank 班级"
)
_KEY_HEADING = _KEY | RESPONSE | QUESTION | _words("pri option the for to s")
_KEY_LABEL = _words(
    "key answer answers solution solutions master lösung clave gabarito corrigé 答案 正确答案 标准答案 参考答案"
)
_SUMMARY_LABEL = QUESTION | _words(
    "total totals sum average avg mean median mode correct incorrect right wrong percent percentage % count accuracy"
    " difficulty discrimination facility points marks score scoring possible common popular deviation stdev maximum"
    " minimum highest lowest unattempted unanswered class group period section remarks comment comments notes feedback"
    " topic skill 合计 总计 总分 平均 平均分 正确率 得分率"
)
_LABEL_FILLER = _words(
    "the of per by for out no number most overall official model sheet row teacher teachers version standard std max"
    " min rate pupils students all type text time mm ss"
) | frozenset(string.ascii_lowercase)

_SHORT = 4  # words. A longer heading is a question's title, and its words say nothing about the column.
_GAP = re.compile(r"_{2,}|\.{3,}")
_AFFIX = re.compile(r"^(\w+) [-–] |[\[(] ?([^\W\d]+) ?[\])]$")
_NUMBER = r"(\d{1,6})(?:\.0)?"
_NUMBERED_TITLE = re.compile(rf"(?:(?:question|q|item|blank|gap|no)[ ._-]*|[#(\[])?{_NUMBER}(?!\w|[/:.-]\d)")
_NUMBER_IN_TITLE = re.compile(r"_ ?\(?(\d{1,6})\)? ?_|\((\d{1,6})\) ?[_.]|\[\D{0,10}(\d{1,6})\W{0,3}\]$")
_NUMBERED_LABEL = re.compile(rf"(\D*|\D+\d{{1,2}}\D+){_NUMBER}(?![/:.-]?\d)((?:[.):] .*|\D*))")
_WORTH = re.compile(r" ?(?:[(\[][\d.,]+ ?(?:points?|pts?|marks?)[)\]]| /[\d.,]+)$")


def words_of(text: str) -> list[str]:
    """Also splits "FirstName" and "first_name"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W\d_]+|%", clean(spaced))


@functools.lru_cache(maxsize=2**12)
def heading_of(cell: str) -> Heading:
    text = _WORTH.sub("", clean(cell))
    words = words_of(cell if text == clean(cell) else text)
    affixes = {word for match in _AFFIX.finditer(text) for word in match.groups() if word}
    if affixes & _MARKS:  # "Points - ..." in Microsoft Forms, "... [Score]" in Google Forms
        return Heading(text, Role.OTHER)
    if len(words) > _SHORT or _GAP.search(text):
        opening = words if "your" in words else words[:2]
        asks_for_name = not _GAP.search(text) and bool(_NAME & set(opening))
        return Heading(text, Role.NAME if asks_for_name else Role.ANSWERS, _number_of_title(text))

    numbered = _NUMBERED_LABEL.fullmatch(text)
    if not numbered:
        return Heading(text, _role_of_unnumbered(set(words)))
    before, number, after = numbered.groups()
    if re.match(r"[.):] ", after):  # "3. Name" is a form's own question, and "3. Right" may be a title
        role = _role_of_unnumbered(set(words))
        return Heading(text, Role.ANSWERS if role is Role.KEY else role, int(number))
    return Heading(text, _role_of_numbered(set(words)), int(number), f"{before}#{after}")


def _number_of_title(text: str) -> int | None:
    if leading := _NUMBERED_TITLE.match(text):
        return int(leading[1])
    inner = _NUMBER_IN_TITLE.findall(text)
    return int("".join(inner[0])) if len(inner) == 1 else None


def _role_of_numbered(words: set[str]) -> Role:
    if words & (_MARKS | _IDENTIFIER) or (words & _CONTEXT and not words & QUESTION):
        return Role.OTHER
    if words & _NAME:  # Microsoft Forms numbers a heading that it has used before
        return Role.NAME
    return _key_or_answers(words)


def _key_or_answers(words: set[str]) -> Role:
    """A form's "Choose the right word" holds answers, though "Right answer" does not."""
    return Role.KEY if words & _KEY and words <= _KEY_HEADING else Role.ANSWERS


def _role_of_unnumbered(words: set[str]) -> Role:
    if words & _NAME and words & PERSON and not words & _NAME_PART:
        return Role.NAME
    if words & _MARKS or (words & _CONTEXT and not words & (_NAME | _IDENTIFIER)):
        return Role.OTHER
    if words & _CONTEXT:  # "Quiz name", but not "Name and class"
        return Role.NAME if "and" in words else Role.OTHER
    if words & _IDENTIFIER or (words & PERSON and words & {"no", "number"}):
        return Role.IDENTIFIER
    if words & _NAME_PART and words <= _NAME_PART | _NAME | PERSON | {"s", "your", "de", "famille"}:
        return Role.NAME if {"first", "last"} <= words else Role.NAME_PART
    if words & _NAME or (words and words <= PERSON):
        return Role.NAME
    return _key_or_answers(words)


def names_a_person(heading: Heading) -> bool:
    """As "Pupil 3" does, and "Student response 3" does not."""
    words = set(words_of(heading.text))
    return bool(words) and words <= PERSON


def heads_questions(heading: Heading) -> bool:
    """As "Question" and "Item no." do, above a list of them."""
    words = set(words_of(heading.text)) - {"no", "number"}
    return heading.number is None and bool(words) and words <= QUESTION


def is_key_label(label: str) -> bool:
    """Every word must belong, so that a pupil called Alicia Key stays a pupil."""
    words = set(words_of(label))
    if words in ({"correct"}, {"right"}, {"teacher"}):
        return True
    is_key = bool(words & _KEY_LABEL) and words <= _KEY_LABEL | _LABEL_FILLER | {"correct", "right"}
    is_key = is_key and words.isdisjoint({"no", "number", "of"})
    return is_key or re.search(r"answer key|\(key\)", clean(label)) is not None


def is_summary_label(label: str) -> bool:
    words = set(words_of(label))
    return bool(words & _SUMMARY_LABEL) and words <= _SUMMARY_LABEL | _LABEL_FILLER | RESPONSE


def mentions_summary(label: str) -> bool:
    words = set(words_of(label))
    return bool(words & _SUMMARY_LABEL) or words <= _LABEL_FILLER
