"""Runs a pretrained language model on ONNX Runtime."""

import functools
import importlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import tokenizers

from cloze import processor, storage
from cloze.data import files
from cloze.errors import ClozeError
from cloze.models.pretrained.hub import model_config, model_file
from cloze.models.pretrained.masked import modernbert, roberta

_GRAPH = "model.onnx"
_ARCHITECTURES = {"roberta": roberta, "modernbert": modernbert}
_SLOWER_FUSED = ["SkipLayerNormFusion"]


class Pretrained:
    """Every call is one sequence, with no padding, so a result cannot depend on any other."""

    def __init__(self, name: str, architecture: ModuleType) -> None:
        config = model_config(name, tie_word_embeddings=True, **architecture.EXPECTED)
        weights = model_file(name, "model.safetensors")
        self._tokenizer = tokenizers.Tokenizer.from_file(str(model_file(name, "tokenizer.json"))).compile()
        self.start, self.end = config["bos_token_id"], config["eos_token_id"]
        self.longest: int = architecture.longest(config) - 2

        def convert(folder: Path) -> None:
            build = functools.partial(architecture.build, config)
            importlib.import_module("cloze.models.pretrained.masked.graph").write_graph(build, weights, folder / _GRAPH)

        folder = storage.Cache(storage.default_cache_dir()).entry("masked", [files.stamp(weights), config], convert)
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # otherwise ONNX Runtime reports to its makers, from its import on
        onnxruntime = importlib.import_module("onnxruntime")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = processor.cores(), 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # callers run sequences side by side
        with storage.reading(folder):
            self._session = onnxruntime.InferenceSession(
                folder / _GRAPH, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
            )

    def encode(self, text: str) -> list[int]:
        """A mask in the text is only text."""
        return list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def run(self, inputs: Mapping[str, Any]) -> list[np.ndarray]:
        return self._session.run(None, inputs)


class Encoder(Pretrained):
    def __init__(self, name: str) -> None:
        if (kind := model_config(name)["model_type"]) not in _ARCHITECTURES:
            raise ClozeError(f"{name} is a {kind} model. cloze runs RoBERTa and ModernBERT, and GPT-2 on its own.")
        super().__init__(name, architecture := _ARCHITECTURES[kind])
        if (mask := self._tokenizer.token_to_id(architecture.MASK)) is None:
            raise ClozeError(f"The tokenizer of {name} has no {architecture.MASK}")
        self.mask = mask

    def predict(self, ids: Sequence[int], places: Sequence[int]) -> list[np.ndarray]:
        """Log-probabilities, (places, vocabulary), and the last states, in a text of at most `longest` tokens."""
        inputs = {"ids": np.array([self.start, *ids, self.end], np.int64), "places": np.array(places, np.int64) + 1}
        return self.run(inputs)
