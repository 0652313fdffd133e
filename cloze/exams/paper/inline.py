"""Options in the sentence: "she felt (nervous / proud)"."""

import re
from collections.abc import Iterator

from cloze.exams.blanks import Mark
from cloze.exams.characters import has_foreign
from cloze.exams.paper import lists

_MOST_OPTIONS = 8
_CHOICE = re.compile(
    r"(?:(?:(?<!_)_++ ?|(?<!\.)\.{3,}+ ?)?[(\[]?(?<!\d)(?P<number>\d{1,3})(?: ?\.{3,}+|[)\].]|(?= ?_))(?: ?_++)? ?"
    r"|(?<!_)_++ ?|(?<!\.)\.{4,}+ ?)?"
    r"[(\[{](?P<list>[^()\[\]{}_]{3,300})[)\]}]"
)
_NOT_A_CHOICE = re.compile(r"\d/\d|\d/[a-z]+$|\band/or\b|://|www\.|^(?:km|m|mg|g)/[a-z]{1,2}$")
_CUE_WORDS = {"not", "never", "ever", "just", "already", "always", "still"}
_SUBJECTS = {"i", "you", "he", "she", "it", "we", "they"}
_PRONOUN = re.compile(
    r"(?:i|me|my|mine|you|your|he|him|his|she|her|it|its|we|us|our|they|them|their|there|this|that|these|those|one|what"
    r"|which|who|where|here)(?:s|self|selves|['’]\w+)?"
)


def has_choice(text: str) -> bool:
    return "/" in text and any(choices(text, is_lettered_paper=True))


def choices(text: str, *, is_lettered_paper: bool) -> Iterator[tuple[Mark, tuple[str, ...]]]:
    """Each blank and its options. In a paper whose options have letters, "(and/or)" is only a remark."""
    for match in _CHOICE.finditer(text):
        listed = " ".join(match["list"].split())
        options = lists.split(listed)
        if len(options) == 1 and listed.count(",") > 1 and ("_" in match[0] or _is_after_sentence(text, match)):
            options = [option.strip() for option in listed.split(",")]
        fewest = 3 if is_lettered_paper and " / " not in listed and not match["number"] and "_" not in match[0] else 2
        if not fewest <= len(options) <= _MOST_OPTIONS or not all(options):
            continue
        if _NOT_A_CHOICE.search(listed) or has_foreign(listed.replace("不填", "")):
            continue
        has_rule = "_" in match[0] or "...." in match[0]
        if not (has_rule and _is_cue(options)):
            number = int(match["number"]) if match["number"] else None
            yield Mark(*match.span(), number), tuple(options)


def _is_after_sentence(text: str, match: re.Match[str]) -> bool:
    """As in "She ____ home. (go, went, gone)". Elsewhere, commas part options only just after their blank."""
    before = text[max(0, match.start() - 200) : match.start()]
    return "__" in before and before.rstrip().endswith((".", "?", "!")) and not text[match.end() :].strip()


def _is_cue(options: list[str]) -> bool:
    """Whether the words are all to be used, as in "She ____ (not / go)" or "____ (you / see) it?"."""
    words = [option.lower() for option in options]
    if words[0] == "not" and words[1] not in ("no", "none", "never", "nor"):
        return True
    if words[0] in _CUE_WORDS and words[1] not in _CUE_WORDS | {"yet", "often", "sometimes", "usually", "no"}:
        return True
    return words[0] in _SUBJECTS and not _PRONOUN.fullmatch(words[1])
