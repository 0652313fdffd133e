"""Checks an exam's key and options, and says what a teacher should look at again."""

from collections.abc import Sequence

from cloze.models.solver import Answer
from cloze.passage import LETTERS

REJECTED_BELOW = 0.15
"""A key with less probability than this is rejected."""

FITS_FROM = 0.47
"""Two options that both have this much probability both fit."""


def concerns(answer: Answer) -> list[str]:
    """None, for most blanks."""
    options, key, found = [option.casefold() for option in answer.blank.options], answer.blank.answer, []
    firsts = [options.index(option) for option in options]
    shares = [
        sum(p for p, first in zip(answer.probabilities, firsts, strict=True) if first == at)
        for at in range(len(options))
    ]

    def named(at: int) -> str:
        return f'{LETTERS[at]} "{answer.blank.options[at]}" ({shares[firsts[at]]:.0%})'

    best, second, *_ = sorted(range(len(options)), key=lambda at: -shares[at])
    if key is not None and firsts[key] != best and shares[firsts[key]] < REJECTED_BELOW * min(1, 4 / len(options)):
        found.append(f"The key says {named(key)}, but the model prefers {named(best)}.")
    if shares[second] >= FITS_FROM:
        found.append(f"Two options may fit: {named(best)} and {named(second)}.")
    repeats = ((first, at) for at, first in enumerate(firsts) if first != at)
    return found + [f"Options {LETTERS[first]} and {LETTERS[at]} are the same." for first, at in repeats]


def agrees(answer: Answer) -> bool | None:
    """Whether the model chose the key's option, or one with the same text. None without a key."""
    key = answer.blank.answer
    return None if key is None else answer.blank.options[key] == answer.text


def verdict(answers: Sequence[Answer]) -> str:
    """The score against the key, if there is one."""
    marked = [agreed for agreed in map(agrees, answers) if agreed is not None]
    if not marked:
        return ""
    unkeyed = f" The key has no answer for {len(answers) - len(marked)} more." if len(marked) < len(answers) else ""
    score = f"{sum(marked)} of {len(marked)} blanks ({sum(marked) / len(marked):.0%})"
    return f"The model agrees with the key on {score}.{unkeyed}"
