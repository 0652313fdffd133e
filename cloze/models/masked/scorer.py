"""Scores options with a masked language model.

One pass, with every blank masked, scores the options that are a single token. An option of k tokens needs k masks, so
it is scored in a short window of its own, token by token, and only for as long as it can still matter.
"""

import concurrent.futures
import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import processor, progress
from cloze.errors import ClozeError
from cloze.models.masked.layout import Layout
from cloze.models.masked.runtime import Roberta
from cloze.models.scorer import softmax
from cloze.passage import Passage

# An option's logit is SHARPNESS * its log-probability, plus a credit for each token. These three numbers maximise the
# likelihood of the keys on a third of CLOTH's validation split. The credit grows with a token's rarity, which its id
# gives away: a teacher's wrong options are as rare as the right ones, so being rare is no evidence against an option.
SHARPNESS, RARITY, PER_TOKEN = 0.62, 0.30, -0.46

_HOPELESS = 5.0  # an option this far below the best logit has under 1% of the probability
_BEFORE, _AFTER = 40, 24  # tokens in the window of an option of several
_MARGIN = 64  # tokens of context on each side of a part of a long passage
_LONGEST_OPTION = 100  # tokens
_PASSAGES = 64  # in hand at once

Tokens = tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class _Question:
    options: list[Tokens]
    known: dict[Tokens, float]
    """The log-probability of each option that the first pass has settled."""
    before: list[int]
    after: list[int]


class MaskedLanguageModel:
    def __init__(self, model: Roberta) -> None:
        self.model = model

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        scores: list[np.ndarray] = []
        pool = concurrent.futures.ThreadPoolExecutor(processor.cores())
        total = sum(len(passage.blanks) for passage in passages)
        try:
            with progress.bar("Answering", total=total, unit=" questions", delay=3, leave=False) as bar:
                for start in range(0, len(passages), _PASSAGES):
                    questions = [
                        q for own in pool.map(self._first_pass, passages[start : start + _PASSAGES]) for q in own
                    ]
                    scores += pool.map(self._finish, questions)
                    bar.update(len(questions))
        finally:
            pool.shutdown(cancel_futures=True)
        return scores

    def _first_pass(self, passage: Passage) -> list[_Question]:
        layout = Layout.of(passage, self.model.encode, self.model.mask)
        for blank, options in zip(passage.blanks, layout.options, strict=True):
            if max(map(len, options)) > _LONGEST_OPTION:
                raise ClozeError(f"{passage.name}: blank {blank.number} has an option of over {_LONGEST_OPTION} tokens")
        known: list[dict[Tokens, float]] = [
            {option: float(row[option[0]]) for option in options if len(option) == 1}
            for options, row in zip(layout.options, self._predictions(layout), strict=True)
        ]
        text = [*layout.ids, self.model.end]
        for at, own in zip(layout.places, known, strict=True):
            text[at : at + 1] = max(own, key=own.__getitem__, default=[self.model.mask])
        questions = []
        for at, options, own in zip(layout.places, layout.options, known, strict=True):
            before, after = text[max(0, at - _BEFORE) : at], text[at + 1 : min(at + 1 + _AFTER, len(layout.ids))]
            if not all(options):  # "no word" has nothing to mask, so every option is scored with the next token
                options, own, after = [(*option, text[at + 1]) for option in options], {}, after[1:]
            questions.append(_Question(options, own, before, after))
        return questions

    def _predictions(self, layout: Layout) -> Iterator[np.ndarray]:
        """Log-probabilities at each blank. A passage that is too long is read in overlapping parts."""
        size, longest = len(layout.ids), self.model.longest
        margin = min(_MARGIN, longest // 4)
        parts = 1 if size <= longest else math.ceil(size / (longest - 2 * margin))
        for part in range(parts):
            start, end = size * part // parts, size * (part + 1) // parts
            first = max(0, start - margin)
            if places := [at - first for at in layout.places if start <= at < end]:
                yield from self.model.predict(layout.ids[first : end + margin], places)

    def _finish(self, question: _Question) -> np.ndarray:
        """The chain rule, best first. An unfinished option's logit is an upper bound: a token can only lower it."""
        logits = {o: _credit(o) + SHARPNESS * question.known.get(o, 0) for o in question.options}
        scored = {option: 0 for option in question.options if option not in question.known}
        rows: dict[tuple[int, Tokens], np.ndarray] = {}
        while scored:
            option = max(scored, key=logits.__getitem__)
            if logits[option] < max(logits.values()) - _HOPELESS:
                break
            done = scored.pop(option)
            shown = option[:done]
            if (len(option), shown) not in rows:
                ids = [*question.before, *shown, *[self.model.mask] * (len(option) - done), *question.after]
                rows[len(option), shown] = self.model.predict(ids, [len(question.before) + done])[0]
            logits[option] += SHARPNESS * float(rows[len(option), shown][option[done]])
            if done + 1 < len(option):
                scored[option] = done + 1
        return softmax([logits[option] for option in question.options])


def _credit(option: Tokens) -> float:
    return sum(RARITY * math.log(token + 10) + PER_TOKEN for token in option)


def load(folder: Path, settings: Mapping[str, Any]) -> MaskedLanguageModel:
    return MaskedLanguageModel(Roberta(settings["pretrained"]))
