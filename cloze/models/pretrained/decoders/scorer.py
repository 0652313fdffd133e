"""GPT-2 as a scorer: the option that makes the surrounding text most probable wins."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import tensorflow as tf
import tokenizers

from cloze import progress
from cloze.errors import ClozeError
from cloze.models.pretrained.decoders.gpt2_layer import GPT2
from cloze.models.pretrained.hub import model_config, model_file
from cloze.models.scorer import SPACE_BEFORE_MARK, softmax
from cloze.passage import Passage, spoken
from cloze.settings import Reading

_BATCH = 8
_ARCHITECTURE = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}


@dataclasses.dataclass(frozen=True)
class _Tree:
    """The filled-in texts of one question, with their common prefix stored once. Its tokens have owner -1."""

    ids: np.ndarray
    positions: np.ndarray
    owners: np.ndarray
    parents: np.ndarray

    @classmethod
    def grow(cls, texts: Sequence[list[int]]) -> "_Tree":
        shortest = min(map(len, texts))
        shared = next((at for at in range(shortest) if len({text[at] for text in texts}) > 1), shortest)
        nodes = [(token, at, -1, at - 1) for at, token in enumerate(texts[0][:shared])]
        for owner, text in enumerate(texts):
            for at in range(shared, len(text)):
                nodes.append((text[at], at, owner, shared - 1 if at == shared else len(nodes) - 1))
        return cls(*np.array(nodes, np.int32).T)


class GPT2Scorer:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._config = model_config(reading.pretrained, **_ARCHITECTURE)
        tokenizer = tokenizers.Tokenizer.from_file(str(model_file(reading.pretrained, "tokenizer.json")))
        self._tokenizer = tokenizer.compile()
        weights = safetensors.numpy.load_file(model_file(reading.pretrained, "model.safetensors"))
        shapes = [((None, None), "int32")] * 2 + [((None,) * 3, "bool")] + [((None,), "int32")] * 2
        self._network = GPT2(self._config, weights)
        self._call = tf.function(self._network.call, input_signature=[tf.TensorSpec(*shape) for shape in shapes])

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = [list(map(self._encode, texts)) for passage in passages for texts in self._filled(passage)]
        trees = list(map(_Tree.grow, questions))
        order = sorted(range(len(trees)), key=lambda number: len(trees[number].ids))
        scores = {}
        for start in progress.bar("GPT-2", range(0, len(order), _BATCH), unit=" questions", unit_scale=_BATCH):
            batch = order[start : start + _BATCH]
            for number, values in zip(batch, self._log_probabilities([trees[n] for n in batch]), strict=True):
                owners = trees[number].owners
                scores[number] = softmax(np.bincount(owners[owners >= 0], values, len(questions[number])))
        return [scores[number] for number in range(len(trees))]

    def _filled(self, passage: Passage) -> Iterator[list[str]]:
        """For each blank, the text around it with each option in its place. Other blanks are shown as _."""
        words, places = passage.segments[0].split(), []
        for segment in passage.segments[1:]:
            places.append(len(words))
            words += ["_", *segment.split()]
        for blank, at in zip(passage.blanks, places, strict=True):
            before = words[max(0, at - self._reading.words_before) : at]
            after = words[at + 1 : at + 1 + self._reading.words_after]
            texts = (" ".join([*before, *spoken(option).split(), *after]) for option in blank.options)
            yield [SPACE_BEFORE_MARK.sub("", text) for text in texts]

    def _encode(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids
        if len(ids) >= self._config["n_positions"]:
            raise ClozeError(f"The words around a blank make {len(ids)} tokens, more than GPT-2 reads: {text[:60]}...")
        return [self._config["bos_token_id"], *ids]

    def _log_probabilities(self, trees: Sequence[_Tree]) -> list[np.ndarray]:
        """For each tree, the log-probability of each token outside its common prefix."""
        length = max(len(tree.ids) for tree in trees)
        ids, positions, owners, parents = (
            np.stack([np.pad(getattr(tree, name), (0, length - len(tree.ids)), constant_values=fill) for tree in trees])
            for name, fill in (("ids", 0), ("positions", 0), ("owners", -2), ("parents", 0))
        )
        related = (owners[:, None, :] == -1) | (owners[:, None, :] == owners[:, :, None])
        scored = owners >= 0
        sources = (parents + length * np.arange(len(trees), dtype=np.int32)[:, None])[scored]
        values = self._call(ids, positions, related & np.tri(length, dtype=bool), sources, ids[scored]).numpy()
        return np.split(values, scored.sum(axis=1).cumsum()[:-1])


def load(folder: Path, settings: Mapping[str, Any]) -> GPT2Scorer:
    return GPT2Scorer(Reading.pick(settings))
