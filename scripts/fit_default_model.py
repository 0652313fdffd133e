"""Fits the default model's constants, and prints them as cloze/models/pretrained/masked/constants.json holds them.

    python scripts/fit_default_model.py data/CLOTH.zip [CACHE_DIR]

"option" and "opinions" make the keys of CLOTH's validation split most probable. They also decide which passes are
made, so each fit starts from the present ones. "fit" catches the most items of two_right_options.txt's fitting half,
within two limits on false alarms. It is fitted under the present "option" and "opinions", so copy those in first.
"""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.special
import two_right_options

import cloze
from cloze.data.datasets import read_questions
from cloze.models.capitals import with_all_spellings
from cloze.models.pretrained.masked import fits
from cloze.models.pretrained.masked.options import CONSTANTS, Option
from cloze.models.pretrained.masked.reader import Question
from cloze.models.scorer import softmax
from cloze.passage import blanks_of
from cloze.reports.review import REJECTED_BELOW

MOST_FLAGGED_OF_CLOTH = 0.053  # by a rejected key or a second option; other exams are harder, and must stay under 6%
MOST_FLAGGED_OF_SOUND_ITEMS = 5 / 80
SHORT_LIKENESS_WEIGHTS = (0.5, 1.0, 2.0)
LONG_LIKENESS_WEIGHTS = (4.0, 5.0, 6.0)  # less misses most synonyms in passages, which check_concerns.py counts
BARS = np.arange(-2, 6, 0.05).round(2).tolist()


def most_likely(
    group: str, features: Callable[[Option], dict[str, float]], questions: Sequence[Question], keys: np.ndarray
) -> dict[str, float]:
    names = list(CONSTANTS[group])
    values = [[features(option) for option in question.options] for question in questions]
    table = np.array([[[option.get(name, 0) for name in names] for option in options] for options in values])

    def loss(weights: np.ndarray) -> float:
        return -scipy.special.log_softmax(table @ weights, axis=1)[np.arange(len(keys)), keys].mean()

    present = np.array(list(CONSTANTS[group].values()))
    result = scipy.optimize.minimize(loss, present)
    print(f"{group}: the loss is {loss(present):.4f} now, and {result.fun:.4f} when fitted", file=sys.stderr)
    return dict(zip(names, result.x.round(2).tolist(), strict=True))


def both_logits(option: Option) -> dict[str, float]:
    assert option.second
    return {"first": option.logit_alone, "second": option.second.logit_alone}


class Rivals:
    """Whether any option but the best fits, for many blanks at once."""

    def __init__(self, model: cloze.Model, questions: Sequence[Question]) -> None:
        signs = fits.signs(model.scorer.model, questions)
        logits = np.array([blank.logits for blank in signs])
        logits[np.arange(len(signs)), [question.choice for question in questions]] = -np.inf
        likenesses = np.array([blank.likenesses for blank in signs])
        self.signs = fits.Signs(logits, likenesses, np.array([[blank.text_length] for blank in signs]))

    def fit(self, constants: dict[str, float]) -> np.ndarray:
        return self.signs.fits(constants).any(axis=1)


def best_rule(
    weights: Sequence[float],
    constants_of: Callable[[float, float], dict[str, float]],
    is_allowed: Callable[[dict[str, float]], bool],
    flawed: Rivals,
) -> tuple[float, float]:
    """The weight of likeness that catches the most at its lowest allowed bar, and that bar."""

    def caught(rule: tuple[float, float]) -> float:
        return flawed.fit(for_any_length(*rule)).mean()

    rules = []
    for weight in weights:
        rules.append((weight, next(bar for bar in BARS if is_allowed(constants_of(weight, bar)))))
    return max(rules, key=caught)


def for_any_length(weight: float, bar: float) -> dict[str, float]:
    return {"short_likeness": weight, "short_bar": bar, "long_likeness": weight, "long_bar": bar}


def fit_bars(model: cloze.Model, questions: Sequence[Question], keys: np.ndarray) -> dict[str, float]:
    flawed, sound = (Rivals(model, list(model.scorer.read(items))) for items in two_right_options.items(held_out=False))
    cloth = Rivals(model, questions)
    probabilities = np.array([softmax([option.logit for option in question.options]) for question in questions])
    is_rejected = probabilities[np.arange(len(keys)), keys] < REJECTED_BELOW

    def spares_sound_items(constants: dict[str, float]) -> bool:
        return sound.fit(constants).mean() <= MOST_FLAGGED_OF_SOUND_ITEMS

    def spares_cloth(constants: dict[str, float]) -> bool:
        return (cloth.fit(constants) | is_rejected).mean() <= MOST_FLAGGED_OF_CLOTH

    short = for_any_length(*best_rule(SHORT_LIKENESS_WEIGHTS, for_any_length, spares_sound_items, flawed))

    def with_long_rule(weight: float, bar: float) -> dict[str, float]:
        return short | {"long_likeness": weight, "long_bar": bar}

    return with_long_rule(*best_rule(LONG_LIKENESS_WEIGHTS, with_long_rule, spares_cloth, flawed))


def main(dataset: str, cache_dir: str | None = None) -> None:
    passages = read_questions(Path(dataset), "valid")
    model = cloze.load(cache_dir=cache_dir)
    read = model.scorer.read([with_all_spellings(passage) for passage in passages])
    pairs = zip(read, blanks_of(passages), strict=True)
    in_one_spelling = [(question, blank) for question, blank in pairs if len(question.options) == len(blank.options)]
    questions = [question for question, _ in in_one_spelling]
    keys = np.array([blank.answer for _, blank in in_one_spelling])
    has_second = np.array([question.options[0].second is not None for question in questions])
    consulted = [question for question in questions if question.options[0].second]
    constants = {
        "option": most_likely("option", Option.features, questions, keys),
        "opinions": most_likely("opinions", both_logits, consulted, keys[has_second]),
        "fit": fit_bars(model, questions, keys),
    }
    print(json.dumps(constants, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
