"""Several texts as one sequence, in which whatever they begin with in common stands once."""

from collections.abc import Sequence

import numpy as np

_BARRED = -1e9


class PrefixTree:
    """Each node is a token that sees only its ancestors, so it gets the state that it would have in its own text."""

    def __init__(self, first_token: int) -> None:
        self.ids = [first_token]
        self.positions = [0]
        self._parents = [0]
        self._children: dict[tuple[int, int], int] = {}

    def add(self, tokens: Sequence[int]) -> list[int]:
        """Adds a text that follows the first token. Returns the node of that token, and of each of these."""
        path = [0]
        for token in tokens:
            parent = path[-1]
            if (parent, token) not in self._children:
                self._children[parent, token] = len(self.ids)
                self.ids.append(token)
                self.positions.append(len(path))
                self._parents.append(parent)
            path.append(self._children[parent, token])
        return path

    def attention_bias(self) -> np.ndarray:
        """float32, (nodes, nodes): zero where the row's node may attend to the column's."""
        bias = np.full((len(self.ids), len(self.ids)), _BARRED, np.float32)
        for node, parent in enumerate(self._parents):
            bias[node] = bias[parent]
            bias[node, node] = 0
        return bias
