"""A decoder as a scorer: the option that makes the words around its blank most probable wins."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze.models.pretrained.decoders.decoder import Decoder
from cloze.models.pretrained.parallel import side_by_side
from cloze.models.scorer import SPACE_BEFORE_MARK, softmax
from cloze.passage import Passage, spoken
from cloze.settings import Reading


@dataclasses.dataclass(frozen=True)
class DecoderScorer:
    """Each question is a pass of its own, so its score depends on nothing else in the call."""

    decoder: Decoder
    words_before: int
    words_after: int

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = [texts for passage in passages for texts in self._filled_texts(passage)]
        return side_by_side("Answering", self._probabilities, questions, "questions")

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

    def _probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """The tokens that all the texts begin with are as probable in each, so only the rest are scored."""
        encoded = [self.decoder.encode(text) for text in texts]
        context = _common_beginning(encoded)
        requests = [(context, tokens[len(context) :]) for tokens in encoded]
        return softmax([values.sum() for values in self.decoder.log_probabilities(requests)])


def _common_beginning(texts: Sequence[list[int]]) -> list[int]:
    columns = zip(*texts, strict=False)
    return [column[0] for column in itertools.takewhile(lambda column: len(set(column)) == 1, columns)]


def load(folder: Path, settings: Mapping[str, Any]) -> DecoderScorer:
    reading = Reading.pick(settings)
    return DecoderScorer(Decoder(reading.pretrained), reading.words_before, reading.words_after)
