"""Why MPNet gave the answer that it did."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Support:
    """What one option's perspectives saw. Each list is empty if the model lacks that perspective."""

    attention: list[tuple[str, float]]
    """Each word of the window, with the attentive reader's weight on it (alpha of Eq 2)."""
    ngrams: list[tuple[str, int]]
    """Each n-gram that covers the option, shortest first, with its count."""

    def most_attended(self) -> list[tuple[str, float]]:
        return sorted(self.attention, key=lambda pair: -pair[1])[:5]

    def longest_ngrams(self) -> list[tuple[str, int]]:
        """The longest three that occur; or the option alone, if none does."""
        return [pair for pair in self.ngrams if pair[1]][:-4:-1] or self.ngrams[:1]


@dataclasses.dataclass(frozen=True)
class Explanation:
    options: list[Support]
