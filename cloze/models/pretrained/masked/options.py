"""What a masked language model has said of one option, and the logit that follows from it.

The logit is a weighted sum of `Option.features`. scripts/fit_default_model.py fits the weights in constants.json.
"""

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

CONSTANTS_FILE = Path(__file__).with_name("constants.json")
CONSTANTS: dict[str, dict[str, float]] = json.loads(CONSTANTS_FILE.read_bytes())

_ROBERTAS_THE = 5
_COMMONEST_RANK = 15


def weighted(features: Mapping[str, float], group: str) -> float:
    weights = CONSTANTS[group]
    return sum(weights[name] * value for name, value in features.items())


def rarity(tokens: Sequence[int], the: int = _ROBERTAS_THE) -> float:
    """Vocabularies list their words from the commonest, "the", so the log of a token's rank says how rare it is."""
    return sum(math.log(max(token - the, -_ROBERTAS_THE) + _COMMONEST_RANK) for token in tokens)


def credit(tokens: Sequence[int]) -> float:
    """A teacher's wrong options are as rare as the right ones, so being rare is no evidence against an option."""
    return weighted({"rarity": rarity(tokens), "token": len(tokens)}, "option")


@dataclasses.dataclass
class Option:
    tokens: tuple[int, ...]
    rarity: float
    at_mask: float | None
    """The mean log-probability of a word's tokens at the blank's one mask. None for a phrase."""
    chain: float = 0.0
    """The log-probability of the first `read` tokens, by the chain rule, with a mask for each token."""
    read: int = 0
    second: Option | None = None
    """What a second model has said of it."""

    @property
    def is_phrase(self) -> bool:
        return self.at_mask is None

    @property
    def is_in_pieces(self) -> bool:
        """Whether it is one word of several tokens."""
        return not self.is_phrase and len(self.tokens) > 1

    @property
    def unread(self) -> int:
        return len(self.tokens) - self.read

    def features(self) -> dict[str, float]:
        """The model expects a whole word at a mask, so the chain rule alone would undersell a word in pieces."""
        credit = {"rarity": self.rarity, "token": len(self.tokens)}
        if self.at_mask is None:
            return credit | {"sharpness": self.chain}
        if not self.is_in_pieces:
            return credit | {"sharpness": self.at_mask}
        if self.unread:
            return credit | {"guess": 1, "guess_at_mask": self.at_mask}
        return credit | {"pieces": 1, "pieces_at_mask": self.at_mask, "pieces_chain": self.chain}

    @property
    def logit_alone(self) -> float:
        """This model's logit. For a phrase that is not yet read to its end, this is an upper bound."""
        return weighted(self.features(), "option")

    @property
    def logit(self) -> float:
        if self.second is None:
            return self.logit_alone
        return weighted({"first": self.logit_alone, "second": self.second.logit_alone}, "opinions")

    def evidence(self) -> list[float]:
        """For a stack. Those that users have saved rely on this order."""
        second_logit = self.second.logit_alone if self.second else 0.0
        logits = [self.logit, second_logit, self.logit_alone]
        return [*logits, self.at_mask or 0.0, self.chain, credit(self.tokens), len(self.tokens), self.is_in_pieces]
