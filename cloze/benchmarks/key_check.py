"""How well the key check and the probabilities can be trusted, on CLOTH's validation split.

    python benchmarks/key_check.py runs/roberta-modernbert-*/valid.npy data/CLOTH.zip docs/reliability.png

The first file is written by `cloze train --flagfile=experiments/pretrained.flags --split=valid`.
"""

import dataclasses
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cloze import Answer
from cloze.data.datasets import read_questions
from cloze.reports import review

CHANGED, DRAWS, BINS = 0.05, 20, 10


def key_check(answers: list[Answer]) -> None:
    """Changes 5% of the keys to another option at random, several times over."""
    rng, caught, flagged = np.random.default_rng(0), [], []
    alarms = np.array([bool(review.concerns(answer)) for answer in answers])
    for _ in range(DRAWS):
        changed = rng.choice(len(answers), round(CHANGED * len(answers)), replace=False)
        flagged.append(np.delete(alarms, changed).mean())
        for answer in (answers[number] for number in changed):
            wrong = rng.choice([at for at in range(len(answer.blank.options)) if at != answer.blank.answer])
            blank = dataclasses.replace(answer.blank, answer=int(wrong))
            caught.append(bool(review.concerns(dataclasses.replace(answer, blank=blank))))
    print(f"Changed keys caught: {np.mean(caught):.1%}. Sound keys flagged: {np.mean(flagged):.1%}.")


def calibration(answers: list[Answer], picture: Path) -> None:
    confidence = np.array([max(answer.probabilities) for answer in answers])
    right = np.array([answer.choice == answer.blank.answer for answer in answers])
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    sizes, claimed, found = (np.bincount(bins, weights, BINS) for weights in (None, confidence, right))
    print(f"Expected calibration error: {np.abs(claimed - found).sum() / len(answers):.1%}.")
    figure, shown = Figure(figsize=(4.2, 4), layout="constrained"), sizes >= 20
    axes = figure.subplots()
    axes.plot([0.25, 1], [0.25, 1], "k:")
    axes.plot(claimed[shown] / sizes[shown], found[shown] / sizes[shown], "o-")
    axes.set(xlabel="Probability given to the answer", ylabel="Share of answers that are right")
    figure.savefig(picture, dpi=110)


def main(scores: Path, dataset: Path, picture: Path) -> None:
    values = iter(np.load(scores).tolist())
    answers = [
        Answer(passage, blank, tuple(next(values) for _ in blank.options))
        for passage in read_questions(dataset, "valid")
        for blank in passage.blanks
    ]
    key_check(answers)
    calibration(answers, picture)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
