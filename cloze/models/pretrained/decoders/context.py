"""How a decoder's graph is told what each token comes after."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from cloze.models.pretrained.graph import Graph


class Context:
    """Adds three inputs to a graph:

    positions        int64, (tokens,)
    attention_bias   (1, 1, tokens, earlier tokens + tokens)
    past             the keys and values of earlier tokens: (2 * layers, earlier tokens, width), or anything empty
    """

    def __init__(self, graph: Graph, layers: int, width: int) -> None:
        self.positions = graph.input("positions", np.int64)
        self.attention_bias = graph.input("attention_bias", np.float32)
        self._op = graph.op
        self._past = graph.op("Reshape", graph.input("past", np.float32), [2 * layers, -1, width])
        self._extended: list[str] = []

    def extend(self, tensor: str) -> str:
        """A layer's keys or values, (1, tokens, width), after those of the earlier tokens."""
        earlier = self._op("Gather", self._past, [len(self._extended)])
        self._extended.append(self._op("Concat", earlier, tensor, axis=1))
        return self._extended[-1]

    def present(self) -> str:
        """The "past" of the next pass."""
        return self._op("Concat", *self._extended, axis=0)
