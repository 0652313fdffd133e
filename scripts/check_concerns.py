"""How far the default model's probabilities and concerns can be trusted.

    python scripts/check_concerns.py data/CLOTH.zip docs/reliability.png [CACHE_DIR]

It uses CLOTH's test split, and the held-out half of two_right_options.txt.
"""

import dataclasses
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import two_right_options
from matplotlib.figure import Figure

import cloze
from cloze import Answer, Blank, Passage
from cloze.data.datasets import read_questions
from cloze.reports import review

BINS = 10
LEAST_IN_A_SHOWN_BIN = 20
SYNONYM_PASSAGE_STEP = 20
SYNONYM_PAIRS = """
big large, begin start, began started, quickly rapidly, happy glad, afraid scared, difficult hard, finally eventually,
perhaps maybe, although though, almost nearly, gift present, shouted yelled, replied answered, choose pick,
chose picked, smart clever, sick ill, whole entire, immediately instantly, stay remain, stayed remained, buy purchase,
shop store, bought purchased, trip journey, children kids, huge enormous, strange odd, surprised amazed,
tired exhausted, until till, quiet silent, allowed permitted, chance opportunity, mistake error, rich wealthy,
frightened terrified, someone somebody, everyone everybody, often frequently, usually normally, wonderful fantastic,
terrible awful, beautiful lovely, repair fix, sad unhappy, important essential, tried attempted, seemed appeared,
happened occurred, helpful useful, certainly surely, finished completed, easy simple
"""
"""Model-written. One will not always stand for the other, so some of the items made from them are sound."""


def share_flagged(answers: Sequence[Answer], words: str = "") -> str:
    flagged = sum(any(words in concern for concern in review.concerns(answer)) for answer in answers)
    return f"{flagged / len(answers):.1%} ({flagged} of {len(answers)})"


def with_wrong_keys(answers: Sequence[Answer]) -> list[Answer]:
    """Each answer with each of its wrong options as the key."""
    changed = []
    for answer in answers:
        for option in set(range(len(answer.blank.options))) - {answer.blank.answer}:
            changed.append(dataclasses.replace(answer, blank=dataclasses.replace(answer.blank, answer=option)))
    return changed


def answers_with_synonyms(model: cloze.Model, passages: Sequence[Passage]) -> list[Answer]:
    """Those of the blanks in which a synonym of the key can take a wrong option's place."""
    synonyms = dict(pair.split() for pair in SYNONYM_PAIRS.split(","))
    synonyms |= {second: first for first, second in synonyms.items()}

    def with_synonym(blank: Blank) -> Blank:
        assert blank.answer is not None
        synonym = synonyms.get(blank.options[blank.answer])
        if not synonym or synonym in blank.options:
            return blank
        options = list(blank.options)
        options[blank.answer - 1] = synonym
        return dataclasses.replace(blank, options=tuple(options))

    changed = [dataclasses.replace(passage, blanks=tuple(map(with_synonym, passage.blanks))) for passage in passages]
    originals = {blank for passage in passages for blank in passage.blanks}
    answers = model.answer_all([passage for passage in changed if passage not in passages])
    return [answer for answer in answers if answer.blank not in originals]


def calibration(answers: Sequence[Answer], picture: str) -> float:
    """Draws the reliability diagram, and returns the expected calibration error."""
    confidence = np.array([max(answer.probabilities) for answer in answers])
    is_right = np.array([answer.choice == answer.blank.answer for answer in answers])
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    sizes = np.bincount(bins, minlength=BINS)
    claimed = np.bincount(bins, confidence, BINS)
    right = np.bincount(bins, is_right, BINS)
    shown = sizes >= LEAST_IN_A_SHOWN_BIN
    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0.25, 1], [0.25, 1], "k:")
    axes.plot(claimed[shown] / sizes[shown], right[shown] / sizes[shown], "o-")
    axes.set(xlabel="Probability given to the answer", ylabel="Share of answers that are right")
    figure.savefig(picture, dpi=110, metadata={"Software": None})
    return np.abs(claimed - right).sum() / len(answers)


def main(dataset: str, picture: str, cache_dir: str | None = None) -> None:
    model = cloze.load(cache_dir=cache_dir)
    passages = read_questions(Path(dataset), "test")
    answers = model.answer_all(passages)
    print(f"Expected calibration error: {calibration(answers, picture):.1%}")
    print(f"CLOTH's keys with any concern: {share_flagged(answers)}")
    print(f"Wrong keys with any concern: {share_flagged(with_wrong_keys(answers))}")
    flawed, sound = two_right_options.items(held_out=True)
    print(f"Short items with two right options, caught: {share_flagged(model.solve(flawed), 'may fit')}")
    print(f"Sound short items with any concern: {share_flagged(model.solve(sound))}")
    with_synonyms = answers_with_synonyms(model, passages[::SYNONYM_PASSAGE_STEP])
    print(f"Synonyms of the key in passages, caught: {share_flagged(with_synonyms, 'may fit')}")


if __name__ == "__main__":
    main(*sys.argv[1:])
