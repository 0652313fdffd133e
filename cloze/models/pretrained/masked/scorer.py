"""Scores options with a masked language model, and asks a second one, if it has one, about the close calls."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from cloze import processor, progress
from cloze.errors import ClozeError
from cloze.models.evidence import Evidence
from cloze.models.interface import SavedModel
from cloze.models.judgement import Judgement
from cloze.models.pretrained.hub import members
from cloze.models.pretrained.masked import fits, reader
from cloze.models.pretrained.masked.encoder import Encoder
from cloze.models.pretrained.masked.reader import Question
from cloze.models.pretrained.masked.settings import MaskedSettings
from cloze.models.scorer import softmax
from cloze.passage import Passage, blanks_of

# Distances between a blank's two best logits.
_TORN = 0.33  # one such blank is worth the second model's pass over a passage
_DOUBTFUL = 2.5  # and it is then asked about all of these

_BLANKS_IN_HAND = 500  # at once, for each core
_MANY_PASSAGES = 4  # for each core


class MaskedLanguageModel:
    def __init__(self, model: Encoder, second: Encoder | None = None) -> None:
        self.model = model
        self.second = second

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return [_probabilities(question) for question in self.read(passages)]

    def judge(self, passages: Sequence[Passage]) -> list[Judgement]:
        judgements: list[Judgement] = []
        for questions in self._read_in_groups(passages):
            probabilities = map(_probabilities, questions)
            judgements += map(Judgement, probabilities, fits.of_options(self.model, questions), strict=True)
        return judgements

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        of_options = []
        states = []
        for question in self.read(passages):
            of_options += [option.evidence() for option in question.options]
            states.append(question.state)
        return Evidence(np.array(of_options), np.array(states))

    def read(self, passages: Sequence[Passage]) -> Iterator[Question]:
        """What the models say of each blank, in order."""
        return itertools.chain.from_iterable(self._read_in_groups(passages))

    def _read_in_groups(self, passages: Sequence[Passage]) -> Iterator[list[Question]]:
        if len(passages) >= _MANY_PASSAGES * processor.cores():
            for model in filter(None, [self.model, self.second]):
                model.keep_each_pass_on_one_core()
        with progress.bar("Answering", total=len(blanks_of(passages)), unit=" questions", delay=3, leave=False) as bar:
            for group in _groups(passages):
                questions = self._read_group(group)
                yield questions
                bar.update(len(questions))

    def _read_group(self, passages: Sequence[Passage]) -> list[Question]:
        by_passage = reader.read_passages(self.model, passages, [{}] * len(passages))
        questions = list(itertools.chain.from_iterable(by_passage))
        reader.read_phrases(self.model, questions)
        if self.second:
            _consult(self.second, passages, by_passage)
        reader.read_pieces(self.model, questions)
        return questions


def _groups(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """The passages that have blanks, a few hundred blanks at a time."""
    group: list[Passage] = []
    blank_count = 0
    for passage in filter(lambda passage: passage.blanks, passages):
        group.append(passage)
        blank_count += len(passage.blanks)
        if blank_count >= _BLANKS_IN_HAND * processor.cores():
            yield group
            group = []
            blank_count = 0
    if group:
        yield group


def _consult(second: Encoder, passages: Sequence[Passage], by_passage: Sequence[Sequence[Question]]) -> None:
    """The second model reads each passage that has a close call, with the first's sure answers filled in."""
    torn_passages = []
    settled: list[dict[int, int]] = []
    doubtful = []
    for passage, questions in zip(passages, by_passage, strict=True):
        if any(len(question.within(_TORN)) > 1 for question in questions):
            torn_passages.append(passage)
            settled.append({})
            for place, question in enumerate(questions):
                if len(question.within(_DOUBTFUL)) > 1:
                    doubtful.append(question)
                else:
                    settled[-1][place] = question.choice
    opinions = list(itertools.chain.from_iterable(reader.read_passages(second, torn_passages, settled)))
    reader.read_phrases(second, opinions)
    for question, opinion in zip(doubtful, opinions, strict=True):
        for option, second_option in zip(question.options, opinion.options, strict=True):
            option.second = second_option


def _probabilities(question: Question) -> np.ndarray:
    return softmax([option.logit for option in question.options])


def load(saved: SavedModel[MaskedSettings]) -> MaskedLanguageModel:
    if len(names := members(saved.settings.choice.pretrained)) > 2:
        raise ClozeError(f"{saved.settings.choice.pretrained} names {len(names)} models, but at most two work together")
    return MaskedLanguageModel(*(Encoder(name, saved.cache_dir) for name in names))
