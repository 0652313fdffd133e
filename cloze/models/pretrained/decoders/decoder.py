"""Scores several continuations of one text in a single pass."""

from collections.abc import Sequence

import numpy as np

from cloze.models.pretrained.decoders import llama
from cloze.models.pretrained.runtime import Pretrained

Branch = tuple[int, Sequence[int]]
"""How many tokens of the text it follows, and its own tokens."""


class Decoder(Pretrained):
    def __init__(self, name: str) -> None:
        super().__init__(name, llama)

    def continuations(self, text: Sequence[int], branches: Sequence[Branch]) -> list[np.ndarray]:
        """The log-probability of each token of each branch. None may end past token `longest`."""
        ids = [self.start, *text[: max(fork for fork, _ in branches)]]
        positions, sources, unseen = list(range(len(ids))), [], []
        for fork, tokens in branches:
            first = len(ids)
            ids += tokens[:-1]
            positions += range(fork + 1, fork + len(tokens))
            sources += [fork, *range(first, len(ids))][: len(tokens)]
            unseen.append(np.s_[first : len(ids), fork + 1 : first])
        barred = np.triu(np.full((len(ids),) * 2, -1e9, np.float32), 1)
        for block in unseen:
            barred[block] = -1e9
        inputs = {"ids": np.array(ids), "places": np.array(sources, np.int64), "positions": np.array(positions)}
        rows = self.run(inputs | {"barred": barred[None, None]})[0][0]
        found = rows[np.arange(len(rows)), [token for _, tokens in branches for token in tokens]]
        return np.split(found, np.cumsum([len(tokens) for _, tokens in branches])[:-1])
