"""Moodle's GIFT: "::Title:: She {=went ~go} home.", with an empty line between questions."""

import itertools
import re
from collections.abc import Iterator

from cloze.exams import blanks, drafts, prose, question_lists
from cloze.exams.drafts import Draft
from cloze.exams.formats import markup, moodle
from cloze.exams.question_lists import Listed

_ESCAPED = "~=#{}:\\n"
_STAND_INS = {character: chr(0xE000 + index) for index, character in enumerate(_ESCAPED)}
_RESTORED = str.maketrans({stand_in: character.replace("n", "\n") for character, stand_in in _STAND_INS.items()})
_ESCAPE = re.compile(r"\\([~=#{}:\\n])")
_ANSWERS = re.compile(r"\{([^{}]*+)\}")
_TITLE = re.compile(r"\s*+::(.*?)::", re.DOTALL)
_FORMAT = re.compile(r"\s*+\[(html|moodle|plain|markdown)\]")


def is_gift(text: str) -> bool:
    return bool(re.search(r"\{\s*+(?:=[^{}~]*+~|~[^{}=%]*+[=%])[^{}]*+\}", text))


def drafts_of(text: str) -> list[Draft]:
    text = _ESCAPE.sub(lambda escape: _STAND_INS[escape[1]], text)
    items = [item for place, question in _questions(text) for item in _items(question, place)]
    return question_lists.drafts_of(items)


def _questions(text: str) -> Iterator[tuple[str, str]]:
    numbered = enumerate(text.split("\n"), 1)
    kept = ((number, line) for number, line in numbered if not line.lstrip().startswith(("//", "$CATEGORY")))
    for is_filled, group in itertools.groupby(kept, lambda pair: bool(pair[1].strip())):
        if is_filled:
            numbers, lines = zip(*group, strict=True)
            starts = [index for index, line in enumerate(lines) if not index or line.startswith("::")]
            for start, end in itertools.pairwise([*starts, len(lines)]):
                yield f"line {numbers[start]}", "\n".join(lines[start:end])


def _items(source: str, place: str) -> Iterator[Listed | Draft]:
    title = _TITLE.match(source)
    number = question_lists.number_in(title[1]) if title else None
    body = source[title.end() :] if title else source
    text_format = _FORMAT.match(body)
    is_html = text_format is not None and text_format[1] == "html"
    pieces = _ANSWERS.split(body[text_format.end() :] if text_format else body)
    if any("{" in piece or "}" in piece for piece in pieces[::2]):
        yield drafts.left_out(
            number, place, "its braces do not pair up", broken=True, source=source.translate(_RESTORED)
        )
        return
    if len(pieces) == 1:  # a description
        return
    if not all("~" in answers for answers in pieces[1::2]):
        yield drafts.left_out(number, place, drafts.NOT_MULTIPLE_CHOICE)
        return

    questions = [moodle.graded_question(number, place, _graded(answers, is_html)) for answers in pieces[1::2]]
    texts = moodle.plain_pieces(pieces[::2], lambda text: _plain(text, is_html))
    if len(questions) > 1:
        for question in questions[1:]:
            question.number = None
        yield question_lists.with_fields(texts, questions)
    else:
        yield Listed(_with_blank(*texts, number=number), questions[0])


def _with_blank(before: str, after: str, *, number: int | None) -> str:
    """Answers inside the text stand for the blank. At its end they do only if the sentence is unfinished."""
    marks = blanks.clear_marks(f"{before} {after}")
    has_own_blank = any(mark.number in (None, number) for mark in marks)
    if not after.strip() and (has_own_blank or (prose.ends_sentence(before) and not marks)):
        return before
    is_in_passage = number is not None and any(mark.number is not None for mark in marks)
    return f"{before}{f'__{number}__' if is_in_passage else '____'}{after}"


def _graded(answers: str, is_html: bool) -> list[tuple[str, float]]:
    graded = []
    for answer in re.findall(r"[=~][^=~]*+", answers.split("####")[0]):
        grade, text = moodle.split_grade(answer.split("#")[0].removeprefix("~"))
        text_format = _FORMAT.match(text)
        graded.append((_plain(text[text_format.end() :] if text_format else text, is_html), grade))
    return graded


def _plain(text: str, is_html: bool) -> str:
    text = text.translate(_RESTORED)
    return markup.html_text(text) if is_html and markup.has_markup(text) else question_lists.plain(text).strip()
