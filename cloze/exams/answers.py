"""Turns a key as it was typed (a letter, an index or the word itself) into an option."""

import dataclasses
import re
from collections.abc import Sequence

from cloze.exams.characters import has_foreign, one_line, without_glosses
from cloze.exams.drafts import Question
from cloze.passage import LETTERS

_LABEL_WORD = re.compile(r"(?:option|choice|answer|opt|letter)[ _-]?(?=\(?(?:[A-Z]|\d)\b)", re.IGNORECASE)
_LETTER = re.compile(r"(?P<open>[(\[])? ?(?P<letter>[A-Za-zアイウエオ])(?![A-Za-z'’]|-\w) ?(?P<close>[.):\]])?")
_INDEX = re.compile(r"[(\[]?(?P<index>\d{1,2})(?:\.0)?[).\]]?(?: +(?P<rest>\D.*))?")
_SEVERAL = re.compile(r"(?:[A-H]|\d)(?: ?(?:[,;/&|]|and|or) ?(?:[A-H]|\d))+\.?|[A-H]{2,4}")
_AFTER_LETTER = re.compile(r"[-–—,;]|(?:because|since|as|is)\b")
_OTHER_LABELS = {label: index for labels in ("FGHJK", "アイウエオ") for index, label in enumerate(labels)}


@dataclasses.dataclass(frozen=True, slots=True)
class _Reading:
    """What a key could mean."""

    by_letter: int | None = None
    by_text: int | None = None
    index: int | None = None
    """As typed: it may count from 0 or from 1."""


def resolve(questions: Sequence[Question], *, is_paper: bool, usual_base: int | None = None) -> None:
    """Sets each question's answer or fault. Where a key could mean two things, the file's other keys decide.

    Args:
        questions: all those of one file.
        is_paper: whether options are printed with labels, so that a letter in another case is not a label.
        usual_base: what indexes count from if the keys do not show it.
    """
    keyed = [(question, _reading(question)) for question in questions if question.key and question.options]
    has_words = any(reading == _Reading(by_text=reading.by_text) != _Reading() for _, reading in keyed)
    letter_cases = {
        question.key.islower()
        for question, reading in keyed
        if reading.by_letter is not None and reading.by_text is None
    }
    indexed = [(question, reading.index) for question, reading in keyed if reading.by_text is None]
    indexes = [(index, len(question.options)) for question, index in indexed if index is not None]
    base = _base(indexes, usual_base)

    for question, reading in keyed:
        if reading.by_letter is not None:
            has_letters = question.key.islower() in letter_cases
            _take_letter(question, reading, has_letters, has_words, is_paper)
        elif reading.index is not None and (reading.by_text is None or (indexes and not has_words)):
            _take_index(question, reading.index, base)
        elif reading.by_text is not None:
            _take_text(question, reading, has_words)
        elif _SEVERAL.fullmatch(question.key):
            question.fault = f"the key gives several answers, {question.key!r}"
        else:
            last_letter = LETTERS[min(len(question.options), len(LETTERS)) - 1]
            question.fault = (
                f"the answer {question.key[:40]!r} is neither an option nor a letter from A to {last_letter}"
            )


def could_answer(key: str, question: Question) -> bool:
    return _reading(dataclasses.replace(question, key=key)) != _Reading()


def _reading(question: Question) -> _Reading:
    key = one_line(question.key)
    options = question.options
    by_text = _option_with_text(key, options)
    if by_text is None and _SEVERAL.fullmatch(key):
        return _Reading()
    if label_word := _LABEL_WORD.match(key):
        key = key[label_word.end() :]

    if index := _INDEX.fullmatch(key):
        named = _option_with_text(index["rest"] or "", options)
        return _Reading(by_text=named) if named is not None else _Reading(None, by_text, int(index["index"]))

    letter = _LETTER.match(key)
    rest = key[letter.end() :].strip(" ,;:-–—") if letter else key
    if not letter or (rest and by_text is not None):
        return _Reading(by_text=by_text if by_text is not None else _option_at_start(key, options))
    by_letter = _position(letter["letter"], len(options))
    named = _option_with_text(rest, options)
    if named is not None:  # "B (went)": a letter and a word that disagree are no answer
        return _Reading(by_letter) if _plain(options[named]) == _plain_option(options, by_letter) else _Reading()
    is_marked = bool(letter["open"] or letter["close"] or _AFTER_LETTER.match(key, letter.end()) or has_foreign(rest))
    is_a_word = not is_marked and letter["letter"] in "AaI" and re.match(r"[a-z]", rest)
    if is_a_word and not _plain(rest).startswith(_plain_option(options, by_letter) or "\n"):
        return _Reading(by_text=_option_at_start(key, options))
    return _Reading(by_letter, None if letter["open"] or rest else by_text)


def _position(letter: str, option_count: int) -> int:
    if letter in _OTHER_LABELS and (option_count <= 5 or not letter.isascii()):  # the ACT's even questions: F G H J
        return _OTHER_LABELS[letter]
    return LETTERS.index(letter.upper())


def _plain(text: str) -> str:
    return one_line(without_glosses(text).replace("’", "'").casefold().strip(' .,;:()[]"“”'))


def _plain_option(options: Sequence[str], index: int) -> str | None:
    return _plain(options[index]) if index < len(options) else None


def _option_with_text(text: str, options: Sequence[str]) -> int | None:
    if text in options:
        return options.index(text)
    if len(text) == 1 and text.isupper():  # a capital is a label, unless an option is that very capital
        return None
    plain = _plain(text)
    matches = [index for index, option in enumerate(options) if plain and _plain(option) == plain]
    return matches[0] if len(matches) == 1 else None


def _option_at_start(text: str, options: Sequence[str]) -> int | None:
    """A word that is followed by its letter or an explanation: "went (B)", "went - the past tense"."""
    return _option_with_text(re.split(r" [-–—(\[]|[.:] ", text, maxsplit=1)[0], options)


def _base(indexes: Sequence[tuple[int, int]], usual_base: int | None) -> int | None:
    has_zero = any(index == 0 for index, _ in indexes)
    has_last = any(index == option_count for index, option_count in indexes)
    if has_zero and has_last:
        return None
    return 0 if has_zero else 1 if has_last else usual_base


def _take_letter(question: Question, reading: _Reading, has_letters: bool, has_words: bool, is_paper: bool) -> None:
    key = question.key
    is_valid = reading.by_letter is not None and reading.by_letter < len(question.options)
    if reading.by_text in (None, reading.by_letter):
        question.answer = reading.by_letter
    elif not is_valid:
        question.answer = reading.by_text
    elif has_letters != has_words:
        question.answer = reading.by_letter if has_letters else reading.by_text
    elif is_paper and question.first_label == "A":
        question.answer = reading.by_letter if key.isupper() else reading.by_text
    else:
        question.fault = (
            f"the answer {key!r} could be a letter or an option's text. Write ({key.upper()}) for the letter"
        )


def _take_index(question: Question, index: int, base: int | None) -> None:
    if base is None:
        question.fault = (
            f"the answer {question.key!r} could count from 0 or from 1, and the other answers do not settle it. "
            "Give the letter or the option's text"
        )
    else:
        question.answer = index - base


def _take_text(question: Question, reading: _Reading, has_words: bool) -> None:
    could_be_index = reading.index is not None and reading.index <= len(question.options)
    if could_be_index and not has_words:
        question.fault = f"the answer {question.key!r} could be an option's number or its text. Give the letter"
    else:
        question.answer = reading.by_text
