"""Shares out the probability of a blank's leading options anew, by how well the text goes on after each."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from cloze.models.interface import SavedModel
from cloze.models.parallel import side_by_side
from cloze.models.pretrained.decoders.decoder import Decoder
from cloze.models.pretrained.masked.layout import Layout
from cloze.models.pretrained.masked.options import credit
from cloze.models.rereading.settings import RereadingSettings
from cloze.models.scorer import Scorer, softmax
from cloze.passage import Passage

WEIGHTS = (0.15, 0.24, 0.29, 0.3)
"""Of a Doubt's features. scripts/fit_rereading.py fits them to the keys of CLOTH's validation split."""

_ODDS = 5.0  # an option contends unless the leader is this many times as probable
_MOST_CONTENDERS = 4
_NEXT_TOKENS = 3
_TOKENS_AFTER = 32
_LONGEST_OPTION = 24  # tokens that are read
_BLANKS_IN_A_PASS = 8


@dataclasses.dataclass(frozen=True)
class Rereading:
    part: Scorer
    decoder: Decoder

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return reread(self.decoder, passages, self.part.score(passages))


@dataclasses.dataclass(frozen=True)
class Doubt:
    """What the decoder says of a blank that has several contenders."""

    blank: int
    """Its index among the blanks of all the passages."""
    contenders: list[int]
    features: np.ndarray
    """(contenders, 4): the log-probabilities of the option, of the next tokens and of the later ones; its credit."""


def reread(decoder: Decoder, passages: Sequence[Passage], probabilities: Sequence[np.ndarray]) -> list[np.ndarray]:
    revised = [np.copy(row) for row in probabilities]
    for doubt in doubts(decoder, passages, probabilities):
        shares = revised[doubt.blank][doubt.contenders]
        logits = np.log(shares) + doubt.features @ WEIGHTS
        revised[doubt.blank][doubt.contenders] = shares.sum() * softmax(logits)
    return revised


def doubts(decoder: Decoder, passages: Sequence[Passage], probabilities: Sequence[np.ndarray]) -> list[Doubt]:
    first_blanks = [0, *itertools.accumulate(len(passage.blanks) for passage in passages)]

    def read(number: int) -> list[Doubt]:
        first, last = first_blanks[number : number + 2]
        contenders = [_contenders(row) for row in probabilities[first:last]]
        features = _features(decoder, passages[number], contenders)
        return [Doubt(first + blank, contenders[blank], rows) for blank, rows in features]

    by_passage = side_by_side("Rereading", read, range(len(passages)), "passages")
    return list(itertools.chain.from_iterable(by_passage))


def _contenders(probabilities: np.ndarray) -> list[int]:
    """The leader first."""
    leaders = np.argsort(-probabilities, kind="stable")[:_MOST_CONTENDERS]
    return [int(option) for option in leaders if _ODDS * probabilities[option] > probabilities.max()]


def _features(decoder: Decoder, passage: Passage, contenders: Sequence[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
    """Each doubtful blank of a passage, and its contenders' features. The other blanks hold their leaders."""
    article = decoder.encode(" the")[0]  # stands for "a(n)"
    layout = Layout.of(passage, decoder.encode, article)
    leaders = {blank: options[0] for blank, options in enumerate(contenders)}
    text = layout.filled(leaders).ids
    lengths = np.array([len(layout.options[blank][leader]) for blank, leader in leaders.items()], int)
    ends = np.cumsum(lengths - 1) + layout.places + 1
    starts = ends - lengths
    room = decoder.longest - _LONGEST_OPTION - _TOKENS_AFTER

    doubtful = [blank for blank, options in enumerate(contenders) if len(options) > 1]
    while doubtful:
        first_token = max(0, starts[doubtful[0]] - room // 2)
        group = [blank for blank in doubtful[:_BLANKS_IN_A_PASS] if starts[blank] - first_token <= room]
        doubtful = doubtful[len(group) :]
        options = {}
        requests = []
        for blank in group:
            before = text[first_token : starts[blank]]
            after = text[ends[blank] : ends[blank] + _TOKENS_AFTER]
            options[blank] = [layout.options[blank][option][:_LONGEST_OPTION] for option in contenders[blank]]
            requests += [(before, [*tokens, *after]) for tokens in options[blank]]
        results = iter(decoder.log_probabilities(requests))
        for blank in group:
            yield blank, np.array([_summarise(tokens, next(results)) for tokens in options[blank]])


def _summarise(option: Sequence[int], log_probabilities: np.ndarray) -> list[float]:
    stretches = np.split(log_probabilities, [len(option), len(option) + _NEXT_TOKENS])
    return [*(stretch.sum() for stretch in stretches), credit(option)]


def load(saved: SavedModel[RereadingSettings]) -> Rereading:
    return Rereading(saved.parts[0], Decoder(saved.settings.choice.pretrained, saved.cache_dir))
