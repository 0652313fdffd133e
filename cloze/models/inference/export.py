"""Writes a trained network's graph beside its weights."""

import os
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze import progress, storage
from cloze.models.inference.exported import FROZEN_VECTORS, GRAPH, WEIGHT_PREFIX, ExportedGraph
from cloze.models.inference.traced import Traced
from cloze.text.vectors import Vectors
from cloze.training.weights import learned_weights, load_weights

_OPSET = 18
_TRIAL_SIZE = 3  # of each axis that has no fixed size
_TOLERANCE = 1e-3


def export(traced: Traced, folder: Path) -> None:
    """`traced` must be built with the stock kernels. The folder has the weights, and needs the graph only for speed."""
    load_weights(traced.network, folder)
    try:
        with storage.atomic(folder / GRAPH) as scratch:
            scratch.write_bytes(_convert(traced))
            _compare(traced, ExportedGraph(scratch, Vectors.load(folder)))
    except Exception as error:  # a converter's fault must not cost a model that has taken hours to train
        progress.say(f"This model will start more slowly, as its graph could not be exported: {error}")


def _convert(traced: Traced) -> bytes:
    os.environ.setdefault("TF2ONNX_CATCH_ERRORS", "false")  # or it copies the graph before each of its passes
    import tf2onnx

    variables = learned_weights(traced.network) | {FROZEN_VECTORS: traced.network.get_layer("embedding").vectors}
    weight_specs = [
        tf.TensorSpec(variable.shape, variable.dtype, WEIGHT_PREFIX + name) for name, variable in variables.items()
    ]
    input_specs = {
        name: tf.TensorSpec((None, *spec.shape[1:]), spec.dtype, name) for name, spec in traced.signature.items()
    }

    @tf.function(autograph=False)
    def function(inputs: dict[str, tf.Tensor], weights: list[tf.Tensor]) -> Any:
        with keras.StatelessScope(list(zip(variables.values(), weights, strict=True))):
            return traced.function(inputs)

    model, _ = tf2onnx.convert.from_function(function, [input_specs, weight_specs], opset=_OPSET)
    return model.SerializeToString()


def _compare(traced: Traced, graph: ExportedGraph) -> None:
    """On small whole numbers, which are words, positions and counts alike. Rows fall, so padding is on the right."""
    rng = np.random.default_rng(0)
    inputs = {}
    for name, spec in traced.signature.items():
        shape = [_TRIAL_SIZE, *(size or _TRIAL_SIZE for size in spec.shape[1:])]
        inputs[name] = -np.sort(-rng.integers(_TRIAL_SIZE + 1, size=shape)).astype(spec.dtype.as_numpy_dtype)
    for exported, expected in zip(graph.predict(inputs), traced.predictor(_TRIAL_SIZE)(inputs), strict=True):
        np.testing.assert_allclose(exported, expected, rtol=_TOLERANCE, atol=_TOLERANCE)
