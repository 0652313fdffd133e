"""Whether an option fits by itself, whatever share of the probability the commonest word takes.

The evidence is the option's own logit, which no other option enters, and its likeness to the best option. In a
sentence that stands alone, a wrong option is impossible, and the logit says nearly all. In a long passage it often
reads well, and only the story rules it out. So the bar rises with the text's length, and likeness counts for more.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cloze.models.pretrained.masked.encoder import Encoder
from cloze.models.pretrained.masked.options import CONSTANTS, Option
from cloze.models.pretrained.masked.reader import Question

_SHORT_TEXT = 50  # tokens
_LONG_TEXT = 120
_LEAST_RARITY = 6.0  # that of the 400th word


@dataclasses.dataclass(frozen=True)
class Signs:
    """Of one blank's options."""

    logits: np.ndarray
    """Minus infinity for a phrase that was given up."""
    likenesses: np.ndarray
    """The cosine between each option's word vector and the best option's."""
    text_length: int | np.ndarray

    def fits(self, constants: dict[str, float]) -> np.ndarray:
        lengths = (_SHORT_TEXT, _LONG_TEXT)
        weight = np.interp(self.text_length, lengths, (constants["short_likeness"], constants["long_likeness"]))
        bar = np.interp(self.text_length, lengths, (constants["short_bar"], constants["long_bar"]))
        return self.logits + weight * self.likenesses >= bar


def signs(model: Encoder, questions: Sequence[Question]) -> list[Signs]:
    tokens = sorted({token for question in questions for option in question.options for token in option.tokens})
    vectors = dict(zip(tokens, model.embeddings(tokens) - model.mean_embedding, strict=True))
    results = []
    for question in questions:
        options = question.options
        logits = [_logit(option) for option in options]
        sums = np.array([sum(vectors[token] for token in option.tokens) for option in options])
        directions = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        results.append(Signs(np.array(logits), directions @ directions[question.choice], question.text_length))
    return results


def _logit(option: Option) -> float:
    """A logit handicaps the commonest words, to make the contest fair. That would hide "that" beside "who"."""
    if option.is_phrase and option.unread:
        return -np.inf
    return dataclasses.replace(option, rarity=max(option.rarity, _LEAST_RARITY)).logit_alone


def of_options(model: Encoder, questions: Sequence[Question]) -> list[np.ndarray]:
    """For each blank, whether each of its options fits."""
    return [blank.fits(CONSTANTS["fit"]) for blank in signs(model, questions)]
