"""What a masked language model has said of one option, and the logit that follows from it.

The numbers here maximise the likelihood of the keys on CLOTH's validation split.
"""

import dataclasses
import math
from collections.abc import Sequence

SHARPNESS = 0.64
# Each token earns a credit that grows with its rarity, which its id gives away. A teacher's wrong options are as rare
# as the right ones, so being rare is no evidence against an option.
RARITY, PER_TOKEN = 0.35, -0.76
# The model expects a whole word at a mask, so the chain rule alone undersells a word of several pieces.
GUESS = (2.3, 0.56)  # a constant, and the weight of `at_mask`
PIECES = (1.7, 0.36, 0.25)  # the same, and the weight of `chain`
OPINIONS = (0.6, 0.7)  # the weights of the two models' logits


def credit(tokens: Sequence[int]) -> float:
    return sum(RARITY * math.log(token + 10) + PER_TOKEN for token in tokens)


@dataclasses.dataclass
class Option:
    tokens: tuple[int, ...]
    at_mask: float | None
    """The mean log-probability of a word's tokens at the blank's one mask. None for a phrase."""
    chain: float = 0.0
    """The log-probability of the first `read` tokens, by the chain rule, with a mask for each token."""
    read: int = 0
    second: "Option | None" = None
    """What a second model has said of it."""

    @property
    def in_pieces(self) -> bool:
        return self.at_mask is not None and len(self.tokens) > 1

    @property
    def unread(self) -> int:
        return len(self.tokens) - self.read

    @property
    def credit(self) -> float:
        return credit(self.tokens)

    @property
    def logit(self) -> float:
        return self.own if self.second is None else OPINIONS[0] * self.own + OPINIONS[1] * self.second.own

    @property
    def own(self) -> float:
        """This model's logit. For a phrase that is not yet read to its end, this is an upper bound."""
        if self.at_mask is None:
            return self.credit + SHARPNESS * self.chain
        if not self.in_pieces:
            return self.credit + SHARPNESS * self.at_mask
        if not self.read:
            return self.credit + GUESS[0] + GUESS[1] * self.at_mask
        return self.credit + PIECES[0] + PIECES[1] * self.at_mask + PIECES[2] * self.chain

    def figures(self) -> list[float]:
        first = [self.own, self.at_mask or 0.0, self.chain, self.credit, len(self.tokens), self.in_pieces]
        return [self.logit, self.second.own if self.second else 0.0, *first]
