"""Scores an option by how well a word predictor foresees it, and the words around it."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cloze.models.evidence import Evidence
from cloze.models.inference import Inference, Predict
from cloze.models.parallel import side_by_side
from cloze.passage import Passage
from cloze.text.questions import Questions
from cloze.text.vocabulary import UNKNOWN, Vocabulary

_RARE = 1000  # a neighbour counts in full from this rank on
_LONGEST = 8  # words of an option that are read


@dataclasses.dataclass(frozen=True)
class Scoring:
    reach: int
    """Tokens that are read on each side of an option."""
    near: int
    """The nearest of those, which are scored too."""
    weights: tuple[float, ...]
    """Of the logits of the option's own words, of those next to it, of those two away, and of its rare neighbours."""
    batch_size: int
    """In options."""

    @property
    def window(self) -> int:
        return 2 * self.reach + _LONGEST

    @property
    def offsets(self) -> np.ndarray:
        """Of the scored words from the option's first, which comes first."""
        return np.roll(np.arange(-self.near, self.near + _LONGEST), -self.near)


class _Filling(NamedTuple):
    """An option in its blank, as word ids."""

    before: np.ndarray
    option: np.ndarray
    after: np.ndarray
    is_first_option: bool


@dataclasses.dataclass(frozen=True)
class WordScorer:
    inference: Inference
    """What `WordPredictor.trace` gives, or the same once saved."""
    vocabulary: Vocabulary
    scoring: Scoring

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return self.evidence(passages).probabilities(passages)

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        """For each option, its logit and the sums that the weights weigh; for each blank, the predicted vector."""
        scoring = self.scoring
        questions = Questions.encode(passages)
        rows = self.vocabulary.rows(questions.corpus.words)
        fillings = []
        for before, options, after in questions.fillings(scoring.reach, scoring.reach):
            for number, option in enumerate(options):
                fillings.append(_Filling(before, option[:_LONGEST], after, number == 0))
        if not fillings:
            return Evidence(np.zeros((0, 1 + len(scoring.weights))), np.zeros((0, 0)))

        predict = self.inference.predictor(len(questions.answers))
        size = scoring.batch_size
        batches = [fillings[start : start + size] for start in range(0, len(fillings), size)]
        results = side_by_side("Answering", lambda batch: self._read(predict, batch, rows), batches, "batches")
        sums = np.concatenate([sums for sums, _ in results])
        states = np.concatenate([states for _, states in results])
        return Evidence(np.column_stack([sums @ scoring.weights, sums]), states)

    def _read(self, predict: Predict, fillings: Sequence[_Filling], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each option's sums, and each blank's state."""
        words = np.zeros((len(fillings), self.scoring.window), np.int32)
        for row, filling in zip(words, fillings, strict=True):
            text = np.concatenate([filling.before, filling.option, filling.after])
            row[: len(text)] = rows[text]
        starts = np.array([[len(filling.before)] for filling in fillings])
        lengths = np.array([[len(filling.option)] for filling in fillings])

        offsets = self.scoring.offsets
        is_in_text = starts + offsets >= 0
        positions = (starts + offsets).clip(0).astype(np.int32)
        logits, states = predict({"words": words, "positions": positions})

        distances = np.maximum(-offsets, offsets - lengths + 1).clip(0)  # from the option
        scored_words = np.take_along_axis(words, positions, 1)
        is_neighbour = is_in_text & (scored_words > UNKNOWN) & (distances > 0) & (distances <= self.scoring.near)
        rarity = np.sqrt(scored_words / _RARE).clip(max=1)
        terms = [
            distances == 0,
            is_neighbour & (distances == 1),
            is_neighbour & (distances == 2),
            is_neighbour * rarity,
        ]
        sums = np.column_stack([(logits * term).sum(axis=1, dtype=np.float64) for term in terms])
        is_first_option = [filling.is_first_option for filling in fillings]
        return sums, states[is_first_option].astype(np.float16)
