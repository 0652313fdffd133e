"""Checks an exam's key and options, and says what a teacher should look at again."""

from collections.abc import Sequence

from cloze.models.solver import Answer
from cloze.passage import LETTERS

REJECTED_BELOW = 0.15
"""A key with less probability than this is rejected, unless it fits too. With over four options the bar is lower."""

TIED_FROM = 0.47
"""For a model that cannot tell what fits by itself: two options that each have this much probability both fit."""


def concerns(answer: Answer) -> list[str]:
    """Sentences for the teacher. There are none for most blanks, nor for one that the model has not judged."""
    if answer.unjudged:
        return []
    options = answer.blank.options
    firsts = _first_with_same_text(options)
    shares = [0.0] * len(options)
    for first, probability in zip(firsts, answer.probabilities, strict=True):
        shares[first] += probability

    def named(option: int) -> str:
        return f'{LETTERS[option]} "{options[option]}"'

    def with_share(option: int) -> str:
        return f"{named(option)} ({shares[firsts[option]]:.0%})"

    best = max(range(len(options)), key=shares.__getitem__) if answer.assigned is None else firsts[answer.assigned]
    fits = answer.fits or [share >= TIED_FROM for share in shares]
    rivals = [option for option in set(firsts) if option != best and fits[option]]
    rivals.sort(key=lambda option: -shares[option])

    sentences = []
    key = answer.blank.answer
    least_share = REJECTED_BELOW * min(1, 4 / len(options))
    if key is not None and firsts[key] not in (best, *rivals) and shares[firsts[key]] < least_share:
        sentences.append(f"The key says {with_share(key)}, but the model prefers {with_share(best)}.")
    if rivals:
        *others, last = map(named, [best, *rivals])
        count = "Two" if len(rivals) == 1 else "Several"
        sentences.append(f"{count} options may fit: {', '.join(others)} and {last}.")
    for option, first in enumerate(firsts):
        if first != option:
            sentences.append(f"Options {LETTERS[first]} and {LETTERS[option]} are the same.")
    return sentences


def _first_with_same_text(options: Sequence[str]) -> list[int]:
    """Case counts, as `may` and `May` are different words."""
    return [options.index(option) for option in options]


def agrees(answer: Answer) -> bool | None:
    """Whether the model chose the key's option, or one with the same text. None without a key or a verdict."""
    key = answer.blank.answer
    if key is None or answer.unjudged:
        return None
    return answer.blank.options[key] == answer.text


def verdict(answers: Sequence[Answer]) -> str:
    """The score against the key, if there is one."""
    judged = [answer for answer in answers if not answer.unjudged]
    marks = [agreed for agreed in map(agrees, judged) if agreed is not None]
    if not marks:
        return ""
    sentence = f"The model agrees with the key on {sum(marks)} of {len(marks)} blanks ({sum(marks) / len(marks):.0%})."
    if len(marks) < len(judged):
        sentence += f" The key has no answer for {len(judged) - len(marks)} more."
    return sentence
