"""A model as programs and commands use it."""

import dataclasses
import os
from collections.abc import Iterator, Sequence

import numpy as np

from cloze.models import saved
from cloze.models.scorer import Scorer
from cloze.passage import LETTERS, Blank, Passage, blanks_of

DEFAULT_MODEL = "FacebookAI/roberta-large+answerdotai/ModernBERT-large"


@dataclasses.dataclass(frozen=True)
class Answer:
    """What a model makes of one blank."""

    passage: Passage = dataclasses.field(repr=False)
    blank: Blank
    probabilities: tuple[float, ...]
    """One for each option. They sum to 1."""

    @property
    def choice(self) -> int:
        """The index of the most probable option."""
        return self.probabilities.index(max(self.probabilities))

    @property
    def letter(self) -> str:
        return LETTERS[self.choice]

    @property
    def text(self) -> str:
        return self.blank.options[self.choice]


@dataclasses.dataclass(frozen=True)
class Model:
    scorer: Scorer

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """For each blank of each passage, in order: the probabilities of its options, which sum to 1.

        An option that fills several gaps gets the product of its parts' probabilities.
        """
        gaps = iter(self.scorer.score([passage.single_gaps() for passage in passages]))
        products = (np.prod([next(gaps) for _ in range(blank.gaps)], axis=0) for blank in blanks_of(passages))
        return [product / product.sum() for product in products]

    def solve(self, passages: Sequence[Passage]) -> list[Answer]:
        """An Answer for each blank of each passage, in order."""
        scores: Iterator[np.ndarray] = iter(self.score(passages))
        return [
            Answer(passage, blank, tuple(next(scores).tolist())) for passage in passages for blank in passage.blanks
        ]


def load(model: str | os.PathLike[str] = DEFAULT_MODEL) -> Model:
    """Opens a model: a folder that `cloze train` saved, or a pretrained one by its folder or its name on the hub.

    That may be RoBERTa, ModernBERT or GPT-2. In `FIRST+SECOND`, the second is asked where the first is in doubt.
    A model from the hub is downloaded once, and then works offline.

    Raises:
        ClozeError: if it cannot be found or read.
    """
    return Model(saved.load(os.fspath(model)))
