"""Shares out the probability of a blank's leading options anew, by how well the text goes on after each.

The numbers here maximise the likelihood of the keys on CLOTH's validation split.
"""

import concurrent.futures
import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import processor, progress
from cloze.models import saved
from cloze.models.pretrained.decoders.decoder import Decoder
from cloze.models.pretrained.masked.layout import Layout
from cloze.models.pretrained.masked.options import credit
from cloze.models.scorer import Scorer, softmax
from cloze.passage import Passage

PART = "part"
WEIGHTS = (0.15, 0.24, 0.29, 0.3)  # of `figures`
_ODDS = 5.0  # an option contends unless the leader is this many times as probable
_CONTENDERS = 4
_NEXT, _AFTER = 3, 32  # tokens
_LONGEST_OPTION = 24  # tokens that are read
_BLANKS = 8  # in one pass


@dataclasses.dataclass(frozen=True)
class Rereading:
    part: Scorer
    decoder: Decoder

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        return reread(self.decoder, passages, self.part.score(passages))


def reread(decoder: Decoder, passages: Sequence[Passage], probabilities: Sequence[np.ndarray]) -> list[np.ndarray]:
    def revise(passage: Passage, own: list[np.ndarray]) -> list[np.ndarray]:
        for blank, options, values in figures(decoder, passage, own):
            shares = own[blank][options]
            own[blank][options] = shares.sum() * softmax(np.log(shares) + values @ WEIGHTS)
        return own

    rows, pool = map(np.copy, probabilities), concurrent.futures.ThreadPoolExecutor(processor.cores())
    try:
        revised = pool.map(revise, passages, (list(itertools.islice(rows, len(each.blanks))) for each in passages))
        bar = progress.bar("Rereading", revised, total=len(passages), unit=" passages", delay=3, leave=False)
        return list(itertools.chain.from_iterable(bar))
    finally:
        pool.shutdown(cancel_futures=True)


def figures(
    decoder: Decoder, passage: Passage, probabilities: Sequence[np.ndarray]
) -> Iterator[tuple[int, list[int], np.ndarray]]:
    """Each doubtful blank, its contenders, and a row for each of those. The other blanks hold their leaders.

    A row has the log-probabilities of the option, of the next tokens and of the later ones, and the option's credit.
    """
    contenders = [_contenders(row) for row in probabilities]
    layout = Layout.of(passage, decoder.encode, decoder.encode(" the")[0])  # that stands for "a(n)"
    text = layout.filled({blank: options[0] for blank, options in enumerate(contenders)}).ids
    lengths = np.array([len(own[options[0]]) for own, options in zip(layout.options, contenders, strict=True)], int)
    ends = np.cumsum(lengths - 1) + layout.places + 1
    starts, room = ends - lengths, decoder.longest - _LONGEST_OPTION - _AFTER
    doubtful = [blank for blank, options in enumerate(contenders) if len(options) > 1]
    while doubtful:
        first = max(0, starts[doubtful[0]] - room // 2)
        group = [blank for blank in doubtful[:_BLANKS] if starts[blank] - first <= room]
        doubtful = doubtful[len(group) :]
        words = {blank: [layout.options[blank][at][:_LONGEST_OPTION] for at in contenders[blank]] for blank in group}
        branches = [
            (starts[blank] - first, [*tokens, *text[ends[blank] : ends[blank] + _AFTER]])
            for blank in group
            for tokens in words[blank]
        ]
        read = iter(decoder.continuations(text[first : first + room], branches))
        for blank, own in words.items():
            yield blank, contenders[blank], np.array([_sums(tokens, next(read)) for tokens in own])


def _contenders(probabilities: np.ndarray) -> list[int]:
    leaders = np.argsort(-probabilities, kind="stable")[:_CONTENDERS]
    return [int(option) for option in leaders if _ODDS * probabilities[option] > probabilities.max()]


def _sums(option: Sequence[int], log_probabilities: np.ndarray) -> list[float]:
    return [*map(np.sum, np.split(log_probabilities, [len(option), len(option) + _NEXT])), credit(option)]


def load(folder: Path, settings: Mapping[str, Any]) -> Rereading:
    return Rereading(saved.load(folder / PART), Decoder(settings["pretrained"]))
