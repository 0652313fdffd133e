"""Scores options with a masked language model, and asks a second one, if it has one, about the doubtful blanks."""

import concurrent.futures
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from cloze import processor, progress
from cloze.errors import ClozeError
from cloze.models.evidence import Evidence
from cloze.models.interface import SavedModel
from cloze.models.pretrained.hub import members
from cloze.models.pretrained.masked.encoder import Encoder
from cloze.models.pretrained.masked.reader import Question, first_pass
from cloze.models.pretrained.masked.settings import MaskedSettings
from cloze.models.scorer import softmax
from cloze.passage import Passage, blanks_of

# Logits between a blank's two best options.
_TORN = 0.75  # one such blank is worth the second model's pass over a passage
_DOUBTFUL = 2.5  # and it is then asked about all of these
_PASSAGES = 24  # in hand at once, for each core


class MaskedLanguageModel:
    def __init__(self, model: Encoder, second: Encoder | None = None) -> None:
        self.model, self.second = model, second

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return [softmax([option.logit for option in question.options]) for question in self._read(passages)]

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        questions = list(self._read(passages))
        figures = [option.figures() for question in questions for option in question.options]
        return Evidence(np.array(figures), np.array([question.state for question in questions]))

    def _read(self, passages: Sequence[Passage]) -> Iterator[Question]:
        pool, flat = concurrent.futures.ThreadPoolExecutor(processor.cores()), itertools.chain.from_iterable
        size = _PASSAGES * processor.cores()
        bar = progress.bar("Answering", total=len(blanks_of(passages)), unit=" questions", delay=3, leave=False)
        try:
            for batch in (passages[start : start + size] for start in range(0, len(passages), size)):
                read = list(pool.map(lambda passage: first_pass(self.model, passage, {}), batch))
                list(pool.map(Question.read_phrases, flat(read)))
                list(pool.map(lambda pair: _consult(*pair), flat(pool.map(self._second_pass, batch, read))))
                list(pool.map(Question.read_pieces, flat(read)))
                yield from flat(read)
                bar.update(sum(map(len, read)))
        finally:
            bar.close()
            pool.shutdown(cancel_futures=True)

    def _second_pass(self, passage: Passage, questions: Sequence[Question]) -> list[tuple[Question, Question]]:
        """Each doubtful blank as both models see it. The second reads the first's answers in the other blanks."""
        if not self.second or all(len(each.within(_TORN)) == 1 for each in questions):
            return []
        settled = {at: each.choice for at, each in enumerate(questions) if len(each.within(_DOUBTFUL)) == 1}
        doubtful = [each for at, each in enumerate(questions) if at not in settled]
        return list(zip(doubtful, first_pass(self.second, passage, settled), strict=True))


def _consult(question: Question, other: Question) -> None:
    other.read_phrases()
    for option, second in zip(question.options, other.options, strict=True):
        option.second = second


def load(saved: SavedModel[MaskedSettings]) -> MaskedLanguageModel:
    if len(names := members(saved.settings.choice.pretrained)) > 2:
        raise ClozeError(f"{saved.settings.choice.pretrained} names {len(names)} models, but at most two work together")
    return MaskedLanguageModel(*(Encoder(name, saved.cache_dir) for name in names))
