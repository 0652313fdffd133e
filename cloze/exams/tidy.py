"""Removes what is no part of an exam's passages. Lines keep their numbers, so that messages can name them."""

import itertools
import re
import unicodedata

from cloze.errors import ClozeError

CHINESE = "\u4e00-\u9fff"
_BEFORE_NFKC = str.maketrans(
    {"\u3000": "   ", "\t": "    ", "，": ", ", "；": "; ", "。": ". ", "、": ". ", "【": "[", "】": "]", "´": "'"}
    | {chr(0x2460 + n): f"({n + 1})" for n in range(20)}
    | dict.fromkeys(["\u00ad", "\u200b", "\u200c", "\u200e", "\u200f", "\u2060", "\ufeff", "\x7f"], "")
    | {chr(code): " " for code in (*range(9), *range(11, 32), *range(128, 160))}
)
_LONG_NUMBER = re.compile(r"(?<!\d)\d{1001}")
_GLOSS = re.compile(rf"[(\[](?=[^()\[\]\n]{{0,30}}[{CHINESE}])[^()\[\]\n_]{{1,40}}[)\]]")
_MARKUP = re.compile(r"\x1b\[[\d;]*m|(?<!\*)\*\*(?!\*)|\\(?=_)|</?(?:b|i|em|strong)>|^```\w*$", re.MULTILINE)
_UNDERLINE_TAGS = re.compile(r"<u> *+(\d*+) *+</u>")
_QUESTION_TAG = re.compile(r"(?:\[ *+)?小题 *+(\d++) *+[\]:]")
_FORM_FIELD = (
    r"(?-i:(?![a-z]))(?:name|class|date|score|grade|student|school|no\.|姓名|班级|学号|得分) *+:? *+[_.]{2,}+ *+"
)
_FURNITURE = re.compile(
    rf"^ *+(?:page \d+(?: (?:of|/) \d+)?|- ?\d+ ?-|[-=*]{{5,}}+|_{{25,}}+|(?:{_FORM_FIELD})++) *+$",
    re.IGNORECASE | re.MULTILINE,
)
_OPTION = r"\(?{}[.)](?:(?! \(?[A-H][.)])[^\n]){{1,300}}+"
_COLUMNS = re.compile(
    r"(?<![^\s.)])(?P<a>{}) (?P<c>{})(?P<gap>\n\s{{0,80}}+)(?P<b>{}) (?P<d>{})$".format(*map(_OPTION.format, "ACBD")),
    re.MULTILINE | re.IGNORECASE,
)
_EXAMPLE = re.compile(r"^ *+Example\b:?(\s*+)\(?0\b[.) ]*+A\b.*", re.MULTILINE)
_INSTRUCTION = re.compile(
    r"\W*(?:(?:[IVX]+|[A-H]|\d+)[.)]\s*)?"
    r"(?:(?:directions?|instructions?)\s*:"
    r"|multiple.choice\b|[\w ]{0,30}\(\d+ ?(?:%|points|marks)\) *$"
    r"|(?:part|section|passage|exercise|task|text|cloze|unit)\s+(?:\d+|[A-Z]\b|[IVX]+\b|test|one|two)"
    r"|(?:read|choose|fill|complete|select|circle|decide|mark"
    r"|for (?:each|questions?)|in this|there (?:is|are)|you should|then)\b"
    r".*\b(?:blanks?|gaps?|spaces|(?:best|correct|right|your) (?:answers?|words?|options?|choices?|one)"
    r"|passages?|example at|the following|the (?:text|sentences)|answer sheet))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"""[.?!:]["”’')]*\s*$""")
_SPACE_BEFORE_MARK = re.compile(r" (?=[,;:?!)”]|\.(?!\w)|['’](?:s|m|d|t|re|ve|ll)\b)")


def normalise(text: str) -> str:
    """Full-width and other variant characters become plain ones. Wide spaces stay wide, as they may be blanks."""
    text = _UNDERLINE_TAGS.sub(r"__\1__", _MARKUP.sub("", text).replace("&nbsp;", " "))
    text = unicodedata.normalize("NFKC", text.translate(_BEFORE_NFKC))
    if _LONG_NUMBER.search(text):
        raise ClozeError("a number is over the limit of 1,000 digits")
    return _QUESTION_TAG.sub(r" \1. ", text)


def across(text: str) -> str:
    """Options in two columns, with A and C on one line and B and D on the next, are put in reading order."""
    return _COLUMNS.sub(r"\g<a>  \g<b>\g<gap>\g<c>  \g<d>", text)


def without_furniture(text: str) -> str:
    """Drops a worked example, glosses, lines in Chinese, page numbers, rules and the spaces for a pupil's name."""
    text, examples = _EXAMPLE.subn(r"\1", text)
    text = re.sub(r"\(0\) *+(?:_++|\.{3,}+)?", "...", text) if examples else text
    lines = _FURNITURE.sub("", _GLOSS.sub("", text)).split("\n")
    return "\n".join("" if _mostly_chinese(line) else re.sub(rf"^\W*[{CHINESE}]+[\s:.\]]*", "", line) for line in lines)


def _mostly_chinese(line: str) -> bool:
    if line.isascii() or re.match(r"[\W\d]*[A-H][.)]", line):  # options may be glossed, or be 不填 (no word)
        return False
    return len(re.findall(f"[{CHINESE}]", line)) > len(re.findall("[A-Za-z]{2,}", line))


def body_start(text: str) -> int:
    """Where the passage begins, after any titles and instructions."""
    start, instructing, lines = 0, False, text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        instructing = bool(line.strip()) and (instructing or bool(_INSTRUCTION.match(line)))
        ended = bool(_SENTENCE_END.search(line))
        runs_on = following.lstrip()[:1].islower() or (len(line.split()) > 8 and not ended)
        if "_" in line or re.search(r"\S {3,}\d+ {2,}\S|\(\d+\)|/.*\)|\.{4}", line):
            break
        short = not following.strip() or len(line.strip()) < 0.7 * len(following.strip())
        title = short and not (ended or runs_on or line.rstrip().endswith(",") or re.match(r" *[_,.]", following))
        if line.strip() and not instructing and not title:
            break
        instructing = instructing and runs_on
        start += len(line) + 1
    return min(start, len(text))


def segments(pieces: list[str]) -> tuple[str, ...]:
    """The texts around the blanks, with hard wraps joined, and one space between a blank and a word."""
    tidied = []
    for number, piece in enumerate(pieces):
        lines = [" ".join(line.split()) for line in piece.split("\n") if line.strip()] or [""]
        text = lines[0]
        for previous, line in itertools.pairwise(lines):
            paragraph = _SENTENCE_END.search(previous[-9:]) and not line[0].islower()
            text += ("\n" if paragraph else "" if re.search(r"[a-z]-$", previous[-2:]) else " ") + line
        if number and not (piece[:1] == '"' or re.match(r"-\w", piece)):
            text = f" {text}"
        if number < len(pieces) - 1 and text.strip() and not re.search(r"""(?:[(“‘]|(?<!\S)["']|\w-)$""", piece[-2:]):
            text += " "
        text = _SPACE_BEFORE_MARK.sub("", text)
        tidied.append(text.rstrip() if number == len(pieces) - 1 else text)
    return tuple(tidied)
