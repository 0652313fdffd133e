"""Variant characters, and text in scripts other than English's."""

import re
import unicodedata

from cloze.errors import ClozeError

WIDE_GAP = "    "
"""What a tab, or the edge of a cell, becomes."""
EAST_ASIAN = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
FOREIGN = EAST_ASIAN + "\u0400-\u04ff\u0590-\u06ff\u0e00-\u0e7f"
"""Also Cyrillic, Hebrew, Arabic and Thai."""

_BEFORE_NFKC = str.maketrans(
    {"\u3000": "   ", "\t": WIDE_GAP, "，": ", ", "；": "; ", "。": ". ", "、": ". ", "【": "[", "】": "]", "´": "'"}
    | {"〖": "[", "〗": "]", "〔": "[", "〕": "]", "‐": "-", "‑": "-", "−": "-", "―": "—", "─": "—", "⋯": "..."}
    | {chr(0x2460 + index): f"({index + 1})" for index in range(20)}  # circled numbers
    | {chr(first + index): f"({index + 1})" for first in (0x2776, 0x2780) for index in range(10)}
    | {chr(0x24B6 + index): f"({chr(ord('A') + index)})" for index in range(26)}  # circled letters
    | dict.fromkeys(["\u00ad", "\u200b", "\u200c", "\u200e", "\u200f", "\u2060", "\ufeff", "\ufe0f", "\x7f"], "")
    | {chr(code): " " for code in (*range(9), *range(11, 32), *range(128, 160), 0x2028, 0x2029)}
)
_CYRILLIC_LABEL = re.compile(r"(?<!\w)[АВСЕасе](?=[.)])")
_LATIN_TWINS = dict(zip("АВСЕасе", "ABCEace", strict=True))
_LONG_NUMBER = re.compile(r"(?<!\d)\d{1001}")
_LONG_SPACE = re.compile(" {100,}")
_FOREIGN_LETTER = re.compile(f"[{FOREIGN}]")
_VIETNAMESE_LETTER = re.compile("[\u1ea0-\u1ef9ơưđƠƯĐăĂ]")
_ENGLISH_WORD = re.compile(r"\b[A-Za-z]{2,}\b", re.ASCII)
_GLOSS = re.compile(rf" ?[(\[](?=[^()\[\]\n]{{0,30}}[{FOREIGN}])[^()\[\]\n_]{{1,60}}[)\]]")
_BRACKETS = re.compile(r" ?\(([^()_\n]{1,200})\)")
_TRANSLATION = re.compile(rf"(?<![-—])[-—]*+[{FOREIGN}](?:[{FOREIGN}\d ,.?!:;“”]*[{FOREIGN}])?[,.?!:”]*+")


def normalise(text: str) -> str:
    """Full-width and other variant characters become plain ones. Wide spaces stay wide, as they may be blanks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", text.translate(_BEFORE_NFKC))
        text = _CYRILLIC_LABEL.sub(lambda label: _LATIN_TWINS[label[0]], text)
    if len(text) <= 1000:
        return text
    if _LONG_NUMBER.search(text):
        raise ClozeError("a number is over the limit of 1,000 digits")
    return _LONG_SPACE.sub(WIDE_GAP, text)


def has_foreign(text: str) -> bool:
    """Whether there is more of another language than a gloss or a name."""
    if text.isascii():
        return False
    return bool(_FOREIGN_LETTER.search(without_glosses(text))) or is_foreign(text)


def is_foreign(text: str) -> bool:
    """Whether a line is mostly in Vietnamese, or in another script."""
    if text.isascii():
        return False
    words = text.split()
    vietnamese_words = [word for word in words if _VIETNAMESE_LETTER.search(word)]
    has_common_word = any(word[0].islower() or word.isupper() for word in vietnamese_words)  # not only names
    if has_common_word and 4 * len(vietnamese_words) >= len(words):
        return True
    if not _ENGLISH_WORD.search(text):
        return bool(_FOREIGN_LETTER.search(text))
    text = without_glosses(text)
    return len(_FOREIGN_LETTER.findall(text)) > len(_ENGLISH_WORD.findall(text))


def without_glosses(text: str) -> str:
    """Drops brackets that hold another script: "dawn(黎明)came" becomes "dawn came"."""

    def replacement(gloss: re.Match[str]) -> str:
        return " " if text[gloss.end() : gloss.end() + 1].isalnum() else ""

    return text if text.isascii() else _GLOSS.sub(replacement, text)


def english_only(text: str) -> str:
    """Drops glosses, and translations that stand beside the text."""
    if text.isascii():
        return text
    text = _BRACKETS.sub(lambda brackets: "" if is_foreign(brackets[1]) else brackets[0], without_glosses(text))
    lines = []
    for line in text.split("\n"):
        english, count = _TRANSLATION.subn(" ", line)
        lines.append(english.rstrip() if count else english)
    return "\n".join(lines)


def one_line(text: str) -> str:
    return " ".join(text.split())
