"""A single question: its sentence, without what is printed around it."""

import re

from cloze.exams import blanks, directions, prose
from cloze.exams.characters import english_only
from cloze.exams.drafts import NO_BLANK, Draft, Question

_POINTS = r"\d++(?:\.\d+)? ?(?:points?|marks?|pts?|p|điểm)\.?"
_TYPE = r"[\w -]{0,20}(?:choice|select|answer|fill in)[\w -]{0,20}|mcq?|easy|medium|hard|NB|TH|VDC?|[ABC][12]"
_SOURCE = r"(?-i:[A-Z][\w/ -]{1,30}[ /-](?:19|20)\d\d|(?!MASK|BLANK|GAP)[A-Z]{3,12}(?:[-/ ][A-Z]{2,12})?)"
_TAG = re.compile(
    rf"\A\s*+(?:[(\[](?:(?:{_TYPE}|{_POINTS}|{_SOURCE})[,; ]*+){{1,3}}[)\]][\s:.]*+)++|[(\[]{_POINTS}[)\]]|^{_POINTS}$",
    re.I | re.M,
)
_PUPILS_BRACKETS = re.compile(r"""(?<=[.?!"”])\s{0,40}+[(\[] *+(?P<key>[A-H])? *+[)\]]\s*+\Z""")
_FILLED_IN = re.compile(r"(?<!_)_++ ?([A-H]) ?_++")
_LAST_BRACKETS = re.compile(r"[(\[] *+(?P<key>[A-H])? *+[)\]]\s*+\Z")
_PROMPT = re.compile(r"(?:^|(?<=[.?!”\"] ))[^\S\n]{0,20}+(?=Which|Select|Choose|What|Pick|Fill|Complete)", re.M)
_REQUIRED_STAR = re.compile(r"(?<=[.?!] )\*\s*+\Z")
_LONGEST_PROMPT = 300


def single_item(text: str, question: Question, source: str = "") -> Draft:
    """It may have several blanks, if each option has as many parts."""
    draft = Draft([question], source=source)
    text = _without_brackets(cleaned(text), question)
    if filled := _FILLED_IN.search(text):
        question.key = question.key or filled[1]
        text = _FILLED_IN.sub("____", text)
    marks = blanks.unnumbered_marks(text)
    if not marks or _is_only_spacing(text, question):
        draft.reason = NO_BLANK
    elif not re.search("[A-Za-z]", text):
        draft.reason = "it has no English text around its blank"
    elif "NO CHANGE" in question.options:
        draft.reason = "it asks how to revise a text"
    else:
        question.gaps = len(marks)
        draft.segments = prose.cut(text, marks)
    return draft


def cleaned(text: str) -> str:
    """Drops translations, tags such as "(1 point)", and directions before or after the sentence."""
    text = _TAG.sub("", english_only(text)).strip("\n")
    text = _REQUIRED_STAR.sub("", text)
    text = without_opening(text) or text
    for prompt in _PROMPT.finditer(text, max(1, len(text) - _LONGEST_PROMPT)):
        ending = text[prompt.end() :]
        if not blanks.has_blank(ending) and directions.strength(" ".join(ending.split())) >= 2:
            return text[: prompt.start()].rstrip()
    return text


def without_opening(text: str) -> str:
    opening = directions.opening_length(text.lstrip())
    return text.lstrip()[opening:] if opening else text


def is_request(text: str) -> bool:
    """Whether a sentence asks for something else than a blank's filling: "Choose the odd one out."."""
    return "?" in text or directions.strength(text) > 0


def _without_brackets(text: str, question: Question) -> str:
    """Brackets after the sentence are for the pupil's letter, and may hold the key."""
    brackets = _PUPILS_BRACKETS.search(text)
    if brackets and brackets[0].startswith("\n") and not blanks.has_blank(text[: brackets.start()]):
        return text
    if not brackets:
        brackets = _LAST_BRACKETS.search(text)
        if not brackets or not blanks.has_blank(text[: brackets.start()]):
            return text
    question.key = question.key or brackets["key"] or ""
    return text[: brackets.start()]


def _is_only_spacing(text: str, question: Question) -> bool:
    """A question that whole sentences answer has no blank, whatever wide spaces it has."""
    if blanks.has_blank(text):
        return False
    is_asked = bool(re.match(r"\s*(?:Wh[a-z]+|How)\b[^.—]*\?\s*$", text))
    is_answered = all(option[:1].isupper() for option in question.options)
    return is_asked and is_answered
