"""A saved network, which answers without importing TensorFlow if its graph was exported."""

import functools
import math
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cloze import storage
from cloze.models.inference import Predict
from cloze.models.onnx_session import open_session
from cloze.tensorflow_setup import import_tensorflow
from cloze.text.vectors import Vectors
from cloze.training.weights import WEIGHTS, load_weights, require_fit

if TYPE_CHECKING:
    import keras

    from cloze.models.inference.traced import Traced

GRAPH = "network.onnx"
"""It holds no weights. They are inputs, so that they are stored only once."""

WEIGHT_PREFIX = "weight."
FROZEN_VECTORS = "vectors"


class SavedNetwork:
    def __init__(
        self, folder: Path, vectors: Vectors, trace: Callable[[], Traced], most_questions: float = math.inf
    ) -> None:
        """`trace` builds the network anew, for a folder that has no graph or a call of over `most_questions`."""
        self._folder = folder
        self._trace = trace
        self._most_questions = most_questions
        self._graph = ExportedGraph(folder / GRAPH, vectors) if (folder / GRAPH).exists() else None
        if not self._graph:
            self.predictor(1)  # so that weights that do not fit are reported now

    @property
    def network(self) -> keras.Model:
        return self._traced.network

    def predictor(self, questions: int) -> Predict:
        if self._graph and questions <= self._most_questions:
            return self._graph.predict
        return self._traced.predictor(questions)

    @functools.cached_property
    def _traced(self) -> Traced:
        import_tensorflow()
        traced = self._trace()
        load_weights(traced.network, self._folder)
        return traced


class ExportedGraph:
    """Runs on ONNX Runtime, with the weights that lie beside it."""

    def __init__(self, path: Path, vectors: Vectors) -> None:
        self._session = open_session(path, threads=1)  # callers run batches side by side
        stored = storage.read_arrays(path.with_name(WEIGHTS)) | {FROZEN_VECTORS: vectors.matrix}
        self._input_names = []
        wanted = {}
        for graph_input in self._session.get_inputs():
            if graph_input.name.startswith(WEIGHT_PREFIX):
                wanted[graph_input.name.removeprefix(WEIGHT_PREFIX)] = types.SimpleNamespace(shape=graph_input.shape)
            else:
                self._input_names.append(graph_input.name)
        require_fit(wanted, stored, path.with_name(WEIGHTS))
        self._weights = {WEIGHT_PREFIX + name: stored[name] for name in wanted}

    def predict(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        arrays = {name: _widened(inputs[name]) for name in self._input_names}
        return self._session.run(None, self._weights | arrays)


def _widened(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32 if values.dtype.kind == "f" else np.int32, copy=False)
