"""A model as programs and commands use it."""

import dataclasses
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cloze.errors import ClozeError
from cloze.models import capitals, saved, word_bank
from cloze.models.judgement import Judgement, judge
from cloze.models.pretrained import preparation
from cloze.models.scorer import Scorer
from cloze.passage import LETTERS, Blank, Passage
from cloze.text.english import is_english_passage

DEFAULT_MODEL = "FacebookAI/roberta-large+answerdotai/ModernBERT-large"
NOT_ENGLISH = "The text is not English, which is the only language that cloze can judge."


@dataclasses.dataclass(frozen=True)
class Answer:
    """What a model makes of one blank."""

    passage: Passage = dataclasses.field(repr=False)
    blank: Blank
    probabilities: tuple[float, ...]
    """One for each option. They sum to 1."""
    fits: tuple[bool, ...] | None = None
    """Whether each option fits by itself. None if the model cannot tell."""
    assigned: int | None = None
    """With a word bank: this blank's word, when no word is used twice."""
    unjudged: str | None = None
    """Why the model gives no verdict, as a sentence. The probabilities are then equal, and there is no choice."""

    @property
    def choice(self) -> int:
        """The index of the chosen option."""
        if self.unjudged:
            raise ClozeError(f"{self.passage.name}: blank {self.blank.number} has no answer. {self.unjudged}")
        if self.assigned is not None:
            return self.assigned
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
        """For each blank of each passage, in order: the probabilities of its options, which sum to 1."""
        return [np.array(answer.probabilities) for answer in self.answer_all(passages)]

    def answer_all(self, passages: Sequence[Passage]) -> list[Answer]:
        """As `solve`, for measuring a model: it answers every passage, whatever its language."""
        return list(self._answers(passages))

    def solve(self, passages: Sequence[Passage]) -> list[Answer]:
        """An Answer for each blank of each passage, in order."""
        is_english = [is_english_passage(passage) for passage in passages]
        judged = self._answers(list(itertools.compress(passages, is_english)))
        answers: list[Answer] = []
        for passage, is_judged in zip(passages, is_english, strict=True):
            answers += itertools.islice(judged, len(passage.blanks)) if is_judged else _unjudged(passage)
        return answers

    def _answers(self, passages: Sequence[Passage]) -> Iterator[Answer]:
        spelt = [capitals.with_all_spellings(passage.single_gaps()) for passage in passages]
        gaps = iter(judge(self.scorer, spelt) if spelt else [])
        for passage in passages:
            answers = [_answer(passage, blank, list(itertools.islice(gaps, blank.gaps))) for blank in passage.blanks]
            yield from _without_repeats(answers) if passage.word_bank else answers


def _answer(passage: Passage, blank: Blank, gaps: Sequence[Judgement]) -> Answer:
    """An option that fills several gaps gets the product of its parts' probabilities, and fits if they all do."""
    gaps = [_in_best_spelling(gap, len(blank.options)) for gap in gaps]
    product = np.prod([gap.probabilities for gap in gaps], axis=0)
    probabilities = tuple((product / product.sum()).tolist())
    known_fits = [gap.fits for gap in gaps if gap.fits is not None]
    fits = tuple(np.all(known_fits, axis=0).tolist()) if known_fits else None
    return Answer(passage, blank, probabilities, fits)


def _in_best_spelling(judgement: Judgement, option_count: int) -> Judgement:
    if len(judgement.probabilities) == option_count:
        return judgement
    rows = judgement.probabilities.reshape(-1, option_count)
    best = rows.sum(axis=1).argmax()
    fits = None if judgement.fits is None else judgement.fits.reshape(rows.shape)[best]
    return Judgement(rows[best], fits)


def _without_repeats(answers: Sequence[Answer]) -> Iterator[Answer]:
    """A word that fits by itself may be needed elsewhere, so only the joint probabilities say what else fits."""
    marginals, choices = word_bank.solve([np.array(answer.probabilities) for answer in answers])
    for answer, probabilities, choice in zip(answers, marginals, choices, strict=True):
        yield Answer(answer.passage, answer.blank, tuple(probabilities.tolist()), assigned=choice)


def _unjudged(passage: Passage) -> Iterator[Answer]:
    for blank in passage.blanks:
        equal = (1 / len(blank.options),) * len(blank.options)
        yield Answer(passage, blank, equal, unjudged=NOT_ENGLISH)


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    cache_dir: str | os.PathLike[str] | None = None,
    trust_code: bool = False,
    progress: preparation.Watcher | None = None,
) -> Model:
    """Opens a model: a folder that `cloze train` saved, or a pretrained one by its folder or its name on the hub.

    In `FIRST+SECOND`, the second is asked where the first is in doubt. A model from the hub is downloaded once, and
    then works offline. Meanwhile `progress` is called with the step, how much of it is done, and its total.
    It is converted for this machine in `cache_dir`. A saved model that needs a user's own code opens only with
    `trust_code`.

    Raises:
        ClozeError: if it cannot be found or read.
    """
    with preparation.watched_by(progress):
        return Model(saved.load(os.fspath(model), Path(cache_dir) if cache_dir else None, trust_code=trust_code))
