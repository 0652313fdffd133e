"""A decoder as a scorer: the option that makes the words around its blank most probable wins."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from cloze.models.interface import SavedModel
from cloze.models.parallel import side_by_side
from cloze.models.pretrained.decoders.decoder import Decoder, Request, Session
from cloze.models.pretrained.decoders.settings import DecoderSettings
from cloze.models.scorer import SPACE_BEFORE_MARK, softmax
from cloze.passage import Passage, spoken

_NEXT_TOKENS = 3
_ODDS = 150.0  # after those, an option contends unless the leader is this many times as probable
_BLANKS_IN_A_PASS = 4  # each pass reads all the weights from memory, but attention grows with its square


@dataclasses.dataclass(frozen=True)
class DecoderScorer:
    """Each option is first read with the next few tokens. Only the contenders are then read to the end."""

    decoder: Decoder
    words_before: int
    words_after: int

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        groups = []
        for passage in passages:  # a pass keeps to one passage, so that no other can change its rounding
            blanks = list(self._filled_texts(passage))
            groups += [blanks[start : start + _BLANKS_IN_A_PASS] for start in range(0, len(blanks), _BLANKS_IN_A_PASS)]
        by_group = side_by_side("Answering", self._probabilities, groups, "passes")
        return list(itertools.chain.from_iterable(by_group))

    def _filled_texts(self, passage: Passage) -> Iterator[list[str]]:
        """For each blank, the words around it with each option in its place. Other blanks are shown as _."""
        words = passage.segments[0].split()
        places = []
        for segment in passage.segments[1:]:
            places.append(len(words))
            words += ["_", *segment.split()]
        for blank, place in zip(passage.blanks, places, strict=True):
            before = words[max(0, place - self.words_before) : place]
            after = words[place + 1 : place + 1 + self.words_after]
            texts = [" ".join([*before, *spoken(option).split(), *after]) for option in blank.options]
            yield [SPACE_BEFORE_MARK.sub("", text) for text in texts]

    def _probabilities(self, blanks: Sequence[Sequence[str]]) -> list[np.ndarray]:
        session = Session(self.decoder)
        requests = [self._requests(texts) for texts in blanks]
        probabilities = _shares(session, [_shortened(options) for options in requests])

        contenders = [np.flatnonzero(_ODDS * row > row.max()) for row in probabilities]
        doubtful = [blank for blank, options in enumerate(contenders) if len(options) > 1]
        in_full = [[requests[blank][option] for option in contenders[blank]] for blank in doubtful]
        for blank, shares in zip(doubtful, _shares(session, in_full), strict=True):
            row, options = probabilities[blank], contenders[blank]
            row[options] = row[options].sum() * shares
        return probabilities

    def _requests(self, texts: Sequence[str]) -> list[Request]:
        """What all the texts begin with is as probable in one as in another, so it is only context."""
        encoded = [self.decoder.encode(text) for text in texts]
        shared = _common_length(encoded)
        return [(tokens[:shared], tokens[shared:]) for tokens in encoded]


def _shortened(requests: Sequence[Request]) -> list[Request]:
    """With only the first few of the tokens that come after the options."""
    tokens_after = _common_length([tokens[::-1] for _, tokens in requests])
    dropped = max(0, tokens_after - _NEXT_TOKENS)
    return [(context, tokens[: len(tokens) - dropped]) for context, tokens in requests]


def _shares(session: Session, blanks: Sequence[Sequence[Request]]) -> list[np.ndarray]:
    """For each blank, its requests' probabilities, scaled to sum to 1."""
    results = iter(session.log_probabilities(itertools.chain.from_iterable(blanks)))
    return [softmax([next(results).sum() for _ in requests]) for requests in blanks]


def _common_length(texts: Sequence[Sequence[int]]) -> int:
    """How many tokens all the texts begin with."""
    columns = zip(*texts, strict=False)
    return len(list(itertools.takewhile(lambda column: len(set(column)) == 1, columns)))


def load(saved: SavedModel[DecoderSettings]) -> DecoderScorer:
    settings = saved.settings
    decoder = Decoder(settings.choice.pretrained, saved.cache_dir)
    return DecoderScorer(decoder, settings.words_before, settings.words_after)
