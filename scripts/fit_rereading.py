"""Fits WEIGHTS in cloze/models/rereading/scorer.py: those that make the keys of a validation split most probable.

python scripts/fit_rereading.py runs/STACKED_RUN HuggingFaceTB/SmolLM2-360M data/CLOTH.zip
"""

import sys
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.special

import cloze
from cloze.data.datasets import read_questions
from cloze.models.pretrained.decoders.decoder import Decoder
from cloze.models.rereading.scorer import WEIGHTS, doubts
from cloze.passage import blanks_of


def fit(
    decoder: Decoder, passages: list[cloze.Passage], probabilities: list[np.ndarray]
) -> tuple[np.ndarray, dict[str, float]]:
    """The best weights, and the mean loss on the doubtful blanks with none, the present ones and those."""
    blanks = blanks_of(passages)
    examples = []
    for doubt in doubts(decoder, passages, probabilities):
        key = blanks[doubt.blank].answer
        if key in doubt.contenders:  # otherwise no weights change its probability
            logits = np.log(probabilities[doubt.blank][doubt.contenders])
            examples.append((logits, doubt.features, doubt.contenders.index(key)))

    def loss(weights: np.ndarray) -> float:
        values = [scipy.special.log_softmax(logits + features @ weights)[key] for logits, features, key in examples]
        return -float(np.mean(values))

    unweighted = np.zeros(len(WEIGHTS))
    fitted = scipy.optimize.minimize(loss, unweighted).x
    return fitted, {"none": loss(unweighted), "present": loss(np.array(WEIGHTS)), "fitted": loss(fitted)}


def main(model: str, decoder: str, dataset: str) -> None:
    passages = read_questions(Path(dataset), "valid")
    weights, losses = fit(Decoder(decoder), passages, cloze.load(model).score(passages))
    print(f"WEIGHTS = {tuple(weights.round(2).tolist())}")
    for name, value in losses.items():
        print(f"Loss with weights {name}: {value:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
