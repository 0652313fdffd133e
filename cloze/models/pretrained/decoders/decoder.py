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

_FULL_TREE = 1024  # tokens; a tree that has this many takes no more requests


class Decoder(Pretrained):
    def __init__(self, name: str, cache_dir: Path | None = None) -> None:
        model_type = model_config(name).get("model_type")
        if model_type not in ARCHITECTURES:
            raise ClozeError(f"{name} is a {model_type} model, and a decoder is needed: {', '.join(ARCHITECTURES)}")
        super().__init__(name, ARCHITECTURES[model_type], cache_dir)
        self.keep_each_pass_on_one_core()
        if self.config.get("bos_token_id") is None:  # what ended the last text then starts this one
            self.start = int(np.ravel(self.end)[0])

    def log_probabilities(self, requests: Iterable[Request]) -> list[np.ndarray]:
        """For each request, the log-probability of each token of its continuation.

        What requests begin with in common is computed once. A context loses its start if the request has more than
        `longest` tokens.
        """
        return Session(self).log_probabilities(requests)


class Session:
    """Remembers what a decoder has computed, so that later requests cost only the tokens that are new in them."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._forget()

    def log_probabilities(self, requests: Iterable[Request]) -> list[np.ndarray]:
        longest = self._decoder.longest
        results: list[np.ndarray] = []
        pending: list[tuple[list[int], Sequence[int]]] = []
        for context, continuation in requests:
            if len(continuation) > longest:
                raise ClozeError(
                    f"An option and the words after it make {len(continuation)} tokens. "
                    f"This model reads at most {longest}."
                )
            if len(self._tree.ids) >= _FULL_TREE:
                results += self._look_up(pending)
                pending = []
                self._forget()
            tokens = [*context, *continuation][-longest:]
            path = self._tree.add(tokens[:-1])  # the last token predicts nothing
            pending.append((path[len(path) - len(continuation) :], continuation))
        return results + self._look_up(pending)

    def _forget(self) -> None:
        self._tree = PrefixTree(self._decoder.start)
        self._past = np.zeros((0, 0, 0), np.float32)
        self._predictions: dict[int, np.ndarray] = {}

    def _look_up(self, pending: Sequence[tuple[list[int], Sequence[int]]]) -> list[np.ndarray]:
        """For each (nodes, tokens): the log-probability that each token follows its node."""
        wanted = {node for nodes, _ in pending for node in nodes}
        if missing := sorted(wanted - self._predictions.keys()):
            self._predict(missing)
        return [
            np.array([self._predictions[node][token] for node, token in zip(nodes, tokens, strict=True)], np.float32)
            for nodes, tokens in pending
        ]

    def _predict(self, nodes: list[int]) -> None:
        """One pass, from the first node that is new or wanted."""
        first = min(self._past.shape[1], nodes[0])
        inputs = {
            "ids": np.array(self._tree.ids[first:], np.int64),
            "positions": np.array(self._tree.positions[first:], np.int64),
            "attention_bias": self._tree.attention_bias()[None, None, first:],
            "places": np.array(nodes, np.int64) - first,
            "past": np.ascontiguousarray(self._past[:, :first]),
        }
        log_probabilities, self._past = self._decoder.run(inputs)
        self._predictions.update(zip(nodes, log_probabilities[0], strict=True))
