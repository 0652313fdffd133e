"""Moodle's XML, and its embedded answers: "She {1:MULTICHOICE:=went~go} home"."""

import html
import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from cloze.exams import drafts, question_lists
from cloze.exams.characters import one_line
from cloze.exams.drafts import Draft, Question
from cloze.exams.formats import markup
from cloze.exams.formats.xml import Element
from cloze.exams.question_lists import Listed

_FIELD = re.compile(r"\{\d*+:(?P<type>[A-Z_]{2,20}):(?P<answers>(?:[^{}\\]|\\.)*+)\}")
_CHOICE_TYPE = re.compile(r"MULTICHOICE(?:_[VHS]{1,2})?|MC[VH]?S?")
_GRADE = re.compile(r"\s*(?:(?P<right>=)|%(?P<percent>-?\d{1,3}(?:[.,]\d+)?)%)?")
_PLACEHOLDER = re.compile(r"\[\[(\d{1,4})\]\]")
_NUMBERED_LINE = re.compile(r"^ *+(\d{1,4})[.)] ", re.MULTILINE)
_FIELD_MARK = "\ue0ff"
_NOT_QUESTIONS = ("category", "description")


def has_embedded_answers(text: str) -> bool:
    return bool(_FIELD.search(text))


def drafts_of_embedded(text: str) -> list[Draft]:
    """Numbered lines are items of their own."""
    starts = [0, *(line.start() for line in _NUMBERED_LINE.finditer(text)), len(text)]
    result: list[Draft] = []
    line_number = 1
    for start, end in itertools.pairwise(starts):
        numbered = _NUMBERED_LINE.match(text, start, end)
        body = text[numbered.end() if numbered else start : end]
        if has_embedded_answers(body):
            result += _embedded(body, numbered[1] if numbered else "", f"line {line_number}")
        line_number += text.count("\n", start, end)
    return question_lists.drafts_of(result)


def _embedded(text: str, name: str, place: str) -> list[Draft]:
    pieces = _FIELD.split(text)
    questions: list[Question | None] = []
    others = []
    for number, field_type, answers in zip(question_lists.numbers_in(name), pieces[1::3], pieces[2::3], strict=False):
        if _CHOICE_TYPE.fullmatch(field_type):
            questions.append(graded_question(number, place, list(_graded_answers(answers))))
        else:
            questions.append(None)
            others.append(drafts.left_out(number, place, drafts.NOT_MULTIPLE_CHOICE))
    if not any(questions):
        return others
    return [question_lists.with_fields(plain_pieces(pieces[::3], question_lists.plain), questions), *others]


def plain_pieces(pieces: Sequence[str], plain: Callable[[str], str]) -> list[str]:
    """The texts around some fields, without markup. A tag may open before a field and close after it."""
    texts = plain(_FIELD_MARK.join(piece.replace(_FIELD_MARK, "") for piece in pieces)).split(_FIELD_MARK)
    return texts if len(texts) == len(pieces) else [plain(piece) for piece in pieces]


def _graded_answers(answers: str) -> Iterator[tuple[str, float]]:
    for answer in re.split(r"(?<!\\)~", answers.removeprefix("~")):
        without_feedback = re.split(r"(?<![\\&])(?<!&amp;)#", answer, maxsplit=1)[0]
        grade, text = split_grade(without_feedback)
        decoded = html.unescape(re.sub(r"\\(.)", r"\1", text))  # Moodle decodes it, and then shows it as HTML
        yield question_lists.plain(decoded), grade


def split_grade(answer: str) -> tuple[float, str]:
    """ "=went" and "%100%went" both give 100 and "went"."""
    grade = _GRADE.match(answer)
    if not grade:
        return 0, answer
    percent = 100 if grade["right"] else float((grade["percent"] or "0").replace(",", "."))
    return percent, answer[grade.end() :]


def graded_question(number: int | None, place: str, graded: Sequence[tuple[str, float]]) -> Question:
    """The key is the option with the highest grade."""
    question = Question(number, place, question_lists.options_of([text for text, _ in graded]))
    highest = max((grade for _, grade in graded), default=0)
    best = [index for index, (_, grade) in enumerate(graded) if grade == highest > 0]
    if len(best) > 1:
        question.fault = "the key gives several answers"
    question.answer = best[0] if best else None
    return question


def drafts_of_xml(quiz: Element) -> list[Draft]:
    items: list[Listed | Draft] = []
    for element in quiz.iter("question"):
        kind = element.get("type")
        if kind in _NOT_QUESTIONS:
            continue
        place = f"line {element.sourceline}"
        name = element.findtext("name/text") or ""
        number = question_lists.number_in(name)
        source = element.findtext("questiontext/text") or ""
        if kind == "multichoice":
            graded = [(_text_of(answer), _fraction(answer)) for answer in element.iterfind("answer")]
            items.append(Listed(_text_of(element.find("questiontext")), graded_question(number, place, graded)))
        elif kind in ("cloze", "multianswer") and has_embedded_answers(source):
            items += _embedded(source, name, place)
        elif kind in ("gapselect", "ddwtos") and _PLACEHOLDER.search(source):
            items.append(_missing_words(element, source, name, place))
        else:
            items.append(drafts.left_out(number, place, drafts.NOT_MULTIPLE_CHOICE))
    return question_lists.drafts_of(items)


def _text_of(element: Element | None) -> str:
    if element is None:
        return ""
    text = element.findtext("text") or ""
    is_html = element.get("format") == "html" and markup.has_markup(text)
    return markup.html_text(text) if is_html else question_lists.plain(text).strip()


def _fraction(answer: Element) -> float:
    fraction = answer.get("fraction", "")
    return float(fraction) if re.fullmatch(r"-?\d{1,3}(?:\.\d+)?", fraction) else 0


def _missing_words(element: Element, text: str, name: str, place: str) -> Draft:
    """Each [[n]] is a blank whose key is choice n, and whose options are the choices in that one's group."""
    choices = [*element.iterfind("selectoption"), *element.iterfind("dragbox")]
    groups: dict[str, list[str]] = {}
    positions = []
    for choice in choices:
        group = groups.setdefault(choice.findtext("group") or "1", [])
        positions.append((choice.findtext("group") or "1", len(group)))
        group.append(one_line(_text_of(choice)))
    options = {group_name: tuple(group) for group_name, group in groups.items()}

    pieces = _PLACEHOLDER.split(text)
    questions = []
    for number, choice_number in zip(question_lists.numbers_in(name), map(int, pieces[1::2]), strict=False):
        question = Question(number, place)
        if 1 <= choice_number <= len(choices):
            group_name, question.answer = positions[choice_number - 1]
            question.options = options[group_name]
        else:
            question.fault = f"there is no choice for [[{choice_number}]]"
        questions.append(question)
    draft = question_lists.with_fields(plain_pieces(pieces[::2], question_lists.plain), questions)
    if element.get("type") == "ddwtos":  # a word that is dragged is used up, unless it is marked as infinite
        is_one_group = len({question.options for question in questions}) == 1
        draft.word_bank = is_one_group and len(questions) > 1 and element.find("dragbox/infinite") is None
    return draft
