"""What question banks call their columns and fields."""

import functools
import re
from collections.abc import Sequence

from cloze.exams.characters import normalise
from cloze.passage import LETTERS

_OPTION_WORD = r"(?:answer )?(?:option|choice|opt|alternative)|answer|ans|response|选项|đáp án|phương án|lựa chọn"
_KINDS = {
    "text": r"(?:question|prompt|sentence|stem|item)(?: (?:text|stem|body|content|en))?|text|q|content|body|cloze"
    r"|(?:masked|cloze|gapped|gap) (?:sentence|text)|题干|题目|问题|câu hỏi|nội dung(?: câu hỏi)?|問題文?",
    "context": r"(?:article|passage|context|paragraph|stimulus)(?: text)?",
    "option": rf"(?:(?:{_OPTION_WORD}) ?)?(?:text )?(?P<letter>[a-o])"
    rf"|(?:{_OPTION_WORD}|op|a|o) ?(?P<digit>\d\d?)|(?P<bare>[1-8])",
    "options": r"(?:answer )?(?:options|choices|alternatives)|possible answers|candidates|选项",
    "distractor": r"(?:distractor|(?:wrong|incorrect|false)(?: answer| option| choice)?|foil) ?\d?",
    "distractors": r"distractors|(?:wrong|incorrect) (?:answers|options|choices)|foils",
    "answer": r"(?:(?:correct|right|true|gold) ?)?(?:answers?|ans|option|choice|letter|key|response|word)"
    r"(?: (?:s|key|letter|text|label|number|no|index|idx|id))?"
    r"|(?:correct|right|gold)(?: (?:index|idx|id|number))?|label|solution|target"
    r"|正确答案|答案|đáp án(?: đúng)?|正解|解答",
    "number": r"id|no|nr|num|number|item|(?:question|q|item|s|sr) ?(?:number|no|num|id)|blank|gap|题号|序号|stt|câu",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_NOT_A_KEY = re.compile(r"level|grade|group|class|type|topic|categ|tag|hint|user|pupil|student|chosen|pred|diff", re.I)
_NOTE = re.compile(r"\s*(?:(?<=\S) ?\([^()]{2,}\)| [-–] |\n).*", re.DOTALL)
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(name: str) -> str:
    """ "Option D (optional)" and "optionD" both give "option d"."""
    name = _CAMEL_CASE.sub(" ", _NOTE.sub("", normalise(name[:200]).strip()))
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


@functools.lru_cache(maxsize=1024)
def kind_of(name: str) -> str:
    """One of the kinds above, or nothing."""
    if name.strip() == "#":
        return "number"
    words = words_of(name)
    if words == "item":
        return "number"
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(words)), "")


def option_label(name: str) -> str:
    """The letter or number in the name of an option's column."""
    match = _PATTERNS["option"].fullmatch(words_of(name))
    return (match["letter"] or match["digit"] or match["bare"]).upper() if match else ""


def option_order(name: str) -> tuple[int, str]:
    label = option_label(name)
    return len(label), label


def could_be_key(name: str) -> bool:
    return not _NOT_A_KEY.search(name)


def is_key(value: str, options: Sequence[str]) -> bool:
    """Whether a field of unknown name holds an option's letter or its text."""
    value = value.strip()
    return bool(value) and (value in options or (len(value) == 1 and value.upper() in LETTERS[: len(options)]))


def index_base(answer_name: str, first_option_label: str) -> int | None:
    """What the names suggest that the key's indexes count from."""
    if re.search(r"\b(?:index|idx)\b", words_of(answer_name)):
        return 0
    if first_option_label in ("0", "1"):
        return int(first_option_label)
    return 1 if re.search(r"\b(?:number|no)\b", words_of(answer_name)) else None
