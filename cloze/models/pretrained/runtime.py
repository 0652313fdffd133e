"""Runs a pretrained language model on ONNX Runtime."""

import functools
import threading
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import tokenizers

from cloze import processor, storage
from cloze.models.onnx_session import open_session
from cloze.models.pretrained import hub

_GRAPH = "model.onnx"


class Pretrained:
    """A tokenizer and a graph. The graph is made at the model's first use, and kept in the cache.

    `architecture` is a module with `EXPECTED` settings, `longest(config)` and `build(config, graph)`. Its `HELPERS`
    are the files beside it that `build` also uses, if any.
    """

    def __init__(self, name: str, architecture: ModuleType, cache_dir: Path | None = None) -> None:
        self.name = name
        self.cache_dir = cache_dir or storage.default_cache_dir()
        self.config = hub.model_config(name, **architecture.EXPECTED)
        self.start: int = self.config.get("bos_token_id", 0)
        self.end: int = self.config.get("eos_token_id", 0)
        self.longest: int = architecture.longest(self.config) - 2
        tokenizer_file = hub.model_file(name, "tokenizer.json")
        with storage.reading(tokenizer_file):
            self.tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_file)).compile()

        def convert(folder: Path) -> None:
            from cloze.models.pretrained.graph import write_graph
            from cloze.models.pretrained.weights import Weights

            build = functools.partial(architecture.build, self.config)
            write_graph(build, Weights(name), folder / _GRAPH)

        sources = [Path(__file__).with_name("graph.py"), Path(str(architecture.__file__))]
        sources += [sources[-1].with_name(helper) for helper in getattr(architecture, "HELPERS", ())]
        key = [name, hub.revision(name), [source.read_text(encoding="utf-8") for source in sources]]
        folder = storage.Cache(self.cache_dir).entry("pretrained", key, convert)
        self._graph_file = folder / _GRAPH
        self._threads = processor.cores()
        self._session: Any = None
        self._opening = threading.Lock()

    def encode(self, text: str) -> list[int]:
        """All of the text's tokens and no others, whatever tokenizer.json asks for. A mask in the text is only text."""
        encoding = self.tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        return list(encoding.ids)

    def keep_each_pass_on_one_core(self) -> None:
        """Quicker for many passes side by side, and slower for a single one."""
        with self._opening:
            if self._threads > 1:
                self._threads = 1
                self._session = None

    def run(self, inputs: Mapping[str, Any]) -> list[np.ndarray]:
        """The outputs, in the order in which `build` named them. The first call loads the graph."""
        with self._opening:
            if self._session is None:
                self._session = open_session(self._graph_file, self._threads)
            session = self._session
        return session.run(None, inputs)
