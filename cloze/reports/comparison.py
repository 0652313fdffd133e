"""Foster et al.'s error analysis: where models fail, beside each other and beside people. Figures are in percent."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special

from cloze.passage import LETTERS, Blank, Passage, answers, blanks_of
from cloze.reports.metrics import Marker, percent


def compare(passages: Sequence[Passage], predictions: Mapping[str, str]) -> dict[str, Any]:
    """`predictions` has each model's letters, by its name."""
    marker, blanks = Marker(passages), blanks_of(passages)
    wrong = {name: ~marker.correct(letters) for name, letters in predictions.items()}
    failures = np.sum(list(wrong.values()), axis=0)
    people = np.array([blank.shares[key] for blank, key in zip(blanks, answers(passages), strict=True) if blank.shares])
    models = [
        {"name": name, **marker.summary(letters), "wrong_alone": int((wrong[name] & (failures == 1)).sum())}
        | (_beside_people(blanks, people, letters, wrong[name]) if len(people) else {})
        for name, letters in predictions.items()
    ]
    pairs = [
        {"first": first, "second": second, **marker.difference(predictions[first], predictions[second])}
        | _overlap(wrong[first], wrong[second], np.equal(list(predictions[first]), list(predictions[second])))
        for first, second in itertools.combinations(predictions, 2)
    ]
    places = [number for number, passage in enumerate(passages, 1) for _ in passage.blanks]
    questions = [
        {"passage": place, "blank": blank.number, "options": blank.options, "key": LETTERS[key]}
        | {"answers": {name: letters[at] for name, letters in predictions.items()}}
        | ({"shares": blank.shares, "difficulty": percent(1 - blank.shares[key])} if blank.shares else {})
        for at, (place, blank, key) in enumerate(zip(places, blanks, answers(passages), strict=True))
    ]
    everyone = {"people": percent(people), "all_wrong": int((failures == len(wrong)).sum())}
    return everyone | {"models": models, "pairs": pairs, "questions": questions}


def mcnemar(first: np.ndarray, second: np.ndarray) -> float:
    """The exact two-sided p-value that two models are wrong equally often."""
    sides = int((first & ~second).sum()), int((second & ~first).sum())
    return min(1.0, 2 * float(special.bdtr(min(sides), sum(sides), 0.5)))


def _overlap(first: np.ndarray, second: np.ndarray, agree: np.ndarray) -> dict[str, Any]:
    """Of the questions that either gets wrong, the share that both do; and that share for independent errors."""
    both, by_chance = first & second, first.mean() * second.mean()
    return {
        "p_value": mcnemar(first, second),
        "both_wrong": int(both.sum()),
        "overlap": percent(both[first | second]),
        "overlap_by_chance": percent(by_chance / (first.mean() + second.mean() - by_chance)) if by_chance else None,
        "same_wrong_option": percent(agree[both]),
    }


def _beside_people(blanks: Sequence[Blank], people: np.ndarray, letters: str, wrong: np.ndarray) -> dict[str, Any]:
    """`people` is the share who got each question right. Their wrong option is the one that most chose."""
    hits, chances = [], []
    for at in np.flatnonzero(wrong).tolist():
        others = {option: share for option, share in enumerate(blanks[at].shares or ()) if option != blanks[at].answer}
        if most := max(others.values()):
            hits.append(others[LETTERS.index(letters[at])] == most)
            chances.append(list(others.values()).count(most) / len(others))
    varies = np.ptp(people) and wrong.any() and not wrong.all()
    return {
        "people_where_right": percent(people[~wrong]),
        "people_where_wrong": percent(people[wrong]),
        "correlation": round(float(np.corrcoef(people, ~wrong)[0, 1]), 3) if varies else None,
        "peoples_wrong_option": percent(np.array(hits)),
        "peoples_wrong_option_by_chance": percent(np.array(chances)),
    }
