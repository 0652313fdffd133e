"""A masked language model, ready to predict."""

import collections
import functools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from cloze import processor
from cloze.errors import ClozeError
from cloze.models.parallel import side_by_side
from cloze.models.pretrained import hub
from cloze.models.pretrained.masked import bert, modernbert
from cloze.models.pretrained.runtime import Pretrained

if TYPE_CHECKING:
    from cloze.models.pretrained.weights import Weights

ARCHITECTURES = dict.fromkeys(bert.NAMES, bert) | {"modernbert": modernbert}
_SPECIAL_TOKENS = (("<s>", "</s>", "<mask>"), ("[CLS]", "[SEP]", "[MASK]"))
_MARGIN = 64  # tokens of context on each side of a part of a long text
_BATCH_TOKENS = 512
_SAMPLED_TOKENS = 200
_KEPT_TEXTS = 3


class Query(NamedTuple):
    ids: Sequence[int]
    places: Sequence[int]
    """Where predictions are wanted: at least one place, in order."""
    tokens: Sequence[int] | None = None
    """Those whose log-probabilities are wanted, if not the whole vocabulary's."""


class Prediction(NamedTuple):
    log_probabilities: np.ndarray
    """(places, tokens)"""
    states: np.ndarray
    """(places, width)"""

    def of_tokens(self, tokens: Sequence[int] | None) -> Prediction:
        """From one for the whole vocabulary."""
        return self if tokens is None else Prediction(self.log_probabilities[:, tokens], self.states)


class Encoder(Pretrained):
    def __init__(self, name: str, cache_dir: Path | None = None) -> None:
        model_type = hub.model_config(name).get("model_type")
        if model_type not in ARCHITECTURES:
            known = ", ".join(ARCHITECTURES)
            raise ClozeError(f"{name} is a {model_type} model. The masked models that cloze runs are {known}.")
        self._architecture = ARCHITECTURES[model_type]
        super().__init__(name, self._architecture, cache_dir)
        self.start, self.end, self.mask = self._special_tokens()
        self._bare_the = super().encode("the")
        self.the = super().encode(" the")[0]
        self._kept: collections.deque[tuple[Query, Prediction]] = collections.deque(maxlen=_KEPT_TEXTS)

    def _special_tokens(self) -> list[int]:
        for names in _SPECIAL_TOKENS:
            ids = [self.tokenizer.token_to_id(name) for name in names]
            if None not in ids:
                return cast(list[int], ids)
        raise ClozeError(f"The tokenizer of {self.name} lacks the tokens for a text's start, its end or a mask")

    def encode(self, text: str) -> list[int]:
        """Text that starts with a mark follows a word with no space, though XLM-R's tokenizer would put one there."""
        if text and not (text[0].isalnum() or text[0].isspace()):
            ids = super().encode(f"the{text}")
            if ids[: len(self._bare_the)] == self._bare_the and len(ids) > len(self._bare_the):
                return ids[len(self._bare_the) :]
        return super().encode(text)

    def embeddings(self, tokens: list[int] | None = None) -> np.ndarray:
        """The vectors of these tokens, or of all: (tokens, width)."""
        return self._weights.read(self._architecture.word_embeddings(self.config), tokens)

    @functools.cached_property
    def mean_embedding(self) -> np.ndarray:
        """What all the tokens' vectors share, estimated from evenly spaced ones."""
        size = self.config["vocab_size"]
        return self.embeddings(list(range(0, size, math.ceil(size / _SAMPLED_TOKENS)))).mean(axis=0)

    @functools.cached_property
    def _weights(self) -> Weights:
        from cloze.models.pretrained.weights import Weights

        return Weights(self.name)

    def predict(self, ids: Sequence[int], places: Sequence[int]) -> Prediction:
        return self.predict_many([Query(ids, places)])[0]

    def predict_and_keep(self, ids: Sequence[int], places: Sequence[int]) -> Prediction:
        """For a text that will be asked about again, as a draft is. The last few then need no pass."""
        prediction = self.predict(ids, places)
        self._kept.append((Query(ids, places), prediction))
        return prediction

    def predict_many(self, queries: Sequence[Query]) -> list[Prediction]:
        """A text of over `longest` tokens is read in overlapping parts.

        Texts of one length share a pass. As nothing is padded, and each token is quantised by itself, no prediction
        depends on the other texts.
        """
        if len(queries) == 1 and (kept := self._kept_prediction(queries[0])):
            return [kept]
        parts_of_queries = [list(self._parts(query)) for query in queries]
        parts = [part for query_parts in parts_of_queries for part in query_parts]
        batches = _batches(parts)
        texts = [[parts[number] for number in batch] for batch in batches]
        results = side_by_side(None, self._predict_batch, texts, "passes")
        by_number: dict[int, Prediction] = {}
        for batch, predictions in zip(batches, results, strict=True):
            by_number.update(zip(batch, predictions, strict=True))
        in_order = (by_number.pop(number) for number in range(len(parts)))
        return [_joined([next(in_order) for _ in query_parts]) for query_parts in parts_of_queries]

    def _kept_prediction(self, query: Query) -> Prediction | None:
        for text, prediction in self._kept.copy():  # another thread may add to it
            if text == Query(query.ids, query.places):
                return prediction.of_tokens(query.tokens)
        return None

    def _parts(self, query: Query) -> Iterator[Query]:
        size = len(query.ids)
        margin = min(_MARGIN, self.longest // 4)
        count = 1 if size <= self.longest else math.ceil(size / (self.longest - 2 * margin))
        for part in range(count):
            start = size * part // count
            end = size * (part + 1) // count
            first = max(0, start - margin)
            if places := [place - first for place in query.places if start <= place < end]:
                yield Query(query.ids[first : end + margin], places, query.tokens)

    def _predict_batch(self, queries: Sequence[Query]) -> list[Prediction]:
        ids = np.array([[self.start, *query.ids, self.end] for query in queries], np.int64)
        places = [row * ids.shape[1] + 1 + place for row, query in enumerate(queries) for place in query.places]
        log_probabilities, states = self.run({"ids": ids, "places": np.array(places, np.int64)})
        predictions = []
        end = 0
        for query in queries:
            start, end = end, end + len(query.places)
            whole = Prediction(log_probabilities[0, start:end], states[0, start:end])
            predictions.append(whole.of_tokens(query.tokens))
        return predictions


def _batches(queries: Sequence[Query]) -> list[list[int]]:
    """The numbers of texts that have one length. The largest batches come first, so that the cores end together."""
    by_length = collections.defaultdict(list)
    for number, query in enumerate(queries):
        by_length[len(query.ids)].append(number)
    token_count = sum(len(query.ids) for query in queries)
    most_tokens = min(_BATCH_TOKENS, max(_BATCH_TOKENS // 4, token_count // processor.cores()))
    batches = []
    for length, numbers in by_length.items():
        count = math.ceil(len(numbers) / max(1, most_tokens // length))
        batches += [numbers[first::count] for first in range(count)]
    return sorted(batches, key=lambda batch: -len(batch) * len(queries[batch[0]].ids))


def _joined(parts: Sequence[Prediction]) -> Prediction:
    return parts[0] if len(parts) == 1 else Prediction(*map(np.concatenate, zip(*parts, strict=True)))
