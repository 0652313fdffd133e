"""QTI 1.2, in which Canvas and other learning systems exchange quizzes."""

import re

from cloze.errors import ClozeError
from cloze.exams import drafts, question_lists
from cloze.exams.characters import normalise
from cloze.exams.drafts import Draft, Question
from cloze.exams.formats import files, markup, moodle, xml
from cloze.exams.formats.xml import Element
from cloze.exams.question_lists import Listed

_CHOICE_TYPES = ("", "multiple_choice_question", "multiple_dropdowns_question", "cc.multiple_choice.v0p1")


def drafts_of_archive(content: bytes, name: str) -> list[Draft]:
    archive = files.open_archive(content, name)
    members = [member for member in archive.namelist() if member.lower().endswith(".xml")]
    items: list[Listed | Draft] = []
    has_quiz = False
    for member in sorted(member for member in members if not member.startswith("__MACOSX")):
        root = xml.parse_member(archive, member, name)
        if str(root.tag).endswith("questestinterop"):
            has_quiz = True
            items += _items(root)
    if not has_quiz:
        raise ClozeError(f"{name} is an archive, but not .docx, .xlsx or a QTI 1.2 quiz. Save it as one of those.")
    return question_lists.drafts_of(items)


def drafts_of_tree(root: Element) -> list[Draft]:
    return question_lists.drafts_of(_items(root))


def _items(root: Element) -> list[Listed | Draft]:
    items = (_item(element, f"item {position}") for position, element in enumerate(root.iter("{*}item"), 1))
    return [item for item in items if item]


def _item(element: Element, place: str) -> Listed | Draft | None:
    number = next(question_lists.numbers_in(element.get("title", "")))
    kind = _kind(element)
    if kind == "text_only_question":
        return None
    responses = element.findall("{*}presentation//{*}response_lid")
    if kind not in _CHOICE_TYPES or not responses:
        return drafts.left_out(number, place, drafts.NOT_MULTIPLE_CHOICE)
    materials = element.xpath(
        "*[local-name()='presentation']//*[local-name()='mattext'][not(ancestor::*[local-name()='response_lid'])]"
    )
    text = "\n".join(_text_of(material) for material in materials)
    grades = _grades(element)
    questions = {response.get("ident", ""): _question(response, grades, place) for response in responses}
    if kind != "multiple_dropdowns_question" and len(responses) == 1:
        (question,) = questions.values()
        question.number = number
        return Listed(text, question)
    return _dropdowns(text, questions, number, place)


def _kind(element: Element) -> str:
    for field in element.iterfind(".//{*}qtimetadatafield"):
        if field.findtext("{*}fieldlabel") in ("question_type", "cc_profile"):
            return (field.findtext("{*}fieldentry") or "").strip()
    return ""


def _text_of(material: Element) -> str:
    text = "".join(material.itertext())
    return markup.html_text(text) if material.get("texttype") == "text/html" else normalise(text).strip()


def _grades(element: Element) -> set[tuple[str, str]]:
    """The response and the option of each condition that gives marks."""
    rewarded = set()
    for condition in element.iterfind(".//{*}respcondition"):
        if re.match(r"\s*0*\.?0*[1-9]", condition.findtext("{*}setvar") or ""):
            tests = [*condition.iterfind("*/{*}varequal"), *condition.iterfind("*/{*}and/{*}varequal")]
            rewarded |= {(test.get("respident", ""), (test.text or "").strip()) for test in tests}
    return rewarded


def _question(response: Element, rewarded: set[tuple[str, str]], place: str) -> Question:
    graded = []
    for label in response.iterfind(".//{*}response_label"):
        text = " ".join(_text_of(material) for material in label.iterfind(".//{*}mattext"))
        graded.append((text, float((response.get("ident", ""), label.get("ident")) in rewarded)))
    return moodle.graded_question(None, place, graded)


def _dropdowns(text: str, questions: dict[str, Question], first_number: int | None, place: str) -> Draft:
    """The text names each blank in brackets: [blank41] is answered by "response_blank41"."""
    pieces = [""]
    ordered = []
    for index, piece in enumerate(re.split(r"(\[[^\[\]]{1,100}\])", text)):
        question = questions.pop(f"response_{piece[1:-1]}", None) if index % 2 else None
        if question is None:
            pieces[-1] += piece
            continue
        printed = re.fullmatch(r"\[blank_?(\d{1,6})\]", piece)
        question.number = int(printed[1]) if printed and first_number is not None else None
        pieces.append("")
        ordered.append(question)
    if questions or not ordered:
        return drafts.left_out(
            first_number, place, "its text does not name all of its blanks", broken=True, source=text
        )
    ordered[0].number = first_number if ordered[0].number is None else ordered[0].number
    return question_lists.with_fields(pieces, ordered)
