"""A left-to-right language model, ready to say how probable a text's continuations are."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from cloze.errors import ClozeError
from cloze.models.pretrained.decoders import gpt2, llama
from cloze.models.pretrained.decoders.tree import PrefixTree
from cloze.models.pretrained.hub import model_config
from cloze.models.pretrained.runtime import Pretrained

ARCHITECTURES = {"gpt2": gpt2, "llama": llama, "mistral": llama, "qwen2": llama}
"""By the `model_type` of config.json."""

Request = tuple[Sequence[int], Sequence[int]]
"""The tokens of a context, and those of a continuation."""

_FULL_PASS = 1024  # tokens; a pass that has this many takes no more requests


class Decoder(Pretrained):
    def __init__(self, name: str, cache_dir: Path | None = None) -> None:
        model_type = model_config(name).get("model_type")
        if model_type not in ARCHITECTURES:
            raise ClozeError(f"{name} is a {model_type} model, and a decoder is needed: {', '.join(ARCHITECTURES)}")
        super().__init__(name, ARCHITECTURES[model_type], cache_dir)
        if self.config.get("bos_token_id") is None:  # what ended the last text then starts this one
            self.start = int(np.ravel(self.end)[0])

    def log_probabilities(self, requests: Iterable[Request]) -> list[np.ndarray]:
        """For each request, the log-probability of each token of its continuation.

        What requests begin with in common is computed once. A context loses its start if the request has more than
        `longest` tokens.
        """
        results: list[np.ndarray] = []
        tree = PrefixTree(self.start)
        wanted: list[tuple[list[int], Sequence[int]]] = []
        for context, continuation in requests:
            if len(continuation) > self.longest:
                raise ClozeError(
                    f"An option and the words after it make {len(continuation)} tokens. "
                    f"This model reads at most {self.longest}."
                )
            if len(tree.ids) >= _FULL_PASS:
                results += self._predict(tree, wanted)
                tree, wanted = PrefixTree(self.start), []
            tokens = [*context, *continuation][-self.longest :]
            path = tree.add(tokens[:-1])  # the last token predicts nothing
            wanted.append((path[len(path) - len(continuation) :], continuation))
        return results + self._predict(tree, wanted)

    def _predict(self, tree: PrefixTree, wanted: Sequence[tuple[list[int], Sequence[int]]]) -> list[np.ndarray]:
        """One pass. For each (nodes, tokens): the log-probability that each token follows its node."""
        places = sorted({node for nodes, _ in wanted for node in nodes})
        if not places:
            return [np.zeros(0, np.float32) for _ in wanted]
        inputs = {
            "ids": np.array(tree.ids, np.int64),
            "positions": np.array(tree.positions, np.int64),
            "attention_bias": tree.attention_bias()[None, None],
            "places": np.array(places, np.int64),
        }
        rows = self.run(inputs)[0][0]
        return [rows[np.searchsorted(places, nodes), list(tokens)] for nodes, tokens in wanted]
