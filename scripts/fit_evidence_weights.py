"""Fits the weights with which MVR, the two-sided GRU, PMI or LSA adds up its evidence for an option.

    python scripts/fit_evidence_weights.py runs/mvr-DIGEST data/msr data/CLOTH.zip

They are those that make the keys of the datasets' validation splits most probable, with each dataset counting alike.
"""

import sys
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.special

import cloze
from cloze.data.datasets import read_questions
from cloze.models.evidence import Evidence
from cloze.models.lsa import scorer as lsa
from cloze.models.pmi import scorer as pmi
from cloze.models.scorer import Scorer, by_blank
from cloze.passage import answers


def terms(scorer: Scorer, passages: list[cloze.Passage]) -> tuple[np.ndarray, list[float]]:
    """What the weights multiply, (options, weights), and their present values."""
    figures = Evidence.of(scorer, passages).of_options
    if isinstance(scorer, lsa.LSA):
        return figures / lsa.SHARPNESS, [lsa.SHARPNESS]
    if isinstance(scorer, pmi.PMI):
        near = figures[:, 1 : 1 + 2 * pmi.NEAR].mean(axis=1)
        far = figures[:, 2 + 2 * pmi.NEAR]
        return np.column_stack([near, far]), [pmi.NEAR_WEIGHT, pmi.FAR_WEIGHT]
    return figures[:, 1:], list(scorer.scoring.weights)


def main(model: str, *datasets: str) -> None:
    scorer = cloze.load(model).scorer
    tests = []
    for dataset in datasets:
        passages = [passage.single_gaps() for passage in read_questions(Path(dataset), "valid")]
        values, present = terms(scorer, passages)
        tests.append((np.stack(by_blank(values, passages)), np.array(answers(passages))))

    def loss(weights: np.ndarray) -> float:
        losses = []
        for values, keys in tests:
            log_probabilities = scipy.special.log_softmax(values @ weights, axis=1)
            losses.append(-log_probabilities[np.arange(len(keys)), keys].mean())
        return float(np.mean(losses))

    fitted = scipy.optimize.minimize(loss, np.zeros(len(present))).x
    for name, weights in (("present", np.array(present)), ("fitted", fitted)):
        accuracies = [f"{np.mean((values @ weights).argmax(axis=1) == keys):.1%}" for values, keys in tests]
        print(f"{name}: {weights.round(2).tolist()}, loss {loss(weights):.3f}, accuracy {', '.join(accuracies)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
