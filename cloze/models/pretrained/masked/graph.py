"""Builds a language model as an ONNX graph whose matrix products are in 8-bit integers.

Weights have one scale for each output, and activations one for each token. A few activations are far larger than the
rest, and would leave those no precision. So both sides of each product are first rotated, block by block, with a
Hadamard matrix. That spreads large values out, leaves the product unchanged, and needs no sample text.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import onnx
import safetensors
import scipy.linalg
from onnx import helper

from cloze import progress

_BLOCK = 32
_ROTATION = (scipy.linalg.hadamard(_BLOCK) / np.sqrt(_BLOCK)).astype(np.float32)
_CONTRIBUTED = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu", "RotaryEmbedding"}
_OUTPUTS = ("log_probabilities", "states")
_INLINE_BYTES = 1024


class Graph:
    """Its inputs are "ids", (tokens,), and the "places" of masks among them."""

    def __init__(self, weights: Any, data: IO[bytes]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs = [
            helper.make_tensor_value_info(name, onnx.TensorProto.INT64, [name]) for name in ("ids", "places")
        ]
        self._weights, self._data = weights, data
        self._names = map("t{}".format, itertools.count())

    def input(self, name: str, dtype: type) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None))
        return name

    def weight(self, name: str) -> np.ndarray:
        return self._weights.get_tensor(name).astype(np.float32)

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Adds a node. An input is the name of a tensor, or a constant. Returns the names of the outputs."""
        names = [each if isinstance(each, str) else self.constant(np.asarray(each)) for each in inputs]
        results = list(itertools.islice(self._names, outputs))
        domain = "com.microsoft" if kind in _CONTRIBUTED else ""
        self.nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results if outputs > 1 else results[0]

    def constant(self, value: np.ndarray) -> str:
        name = next(self._names)
        if value.nbytes < _INLINE_BYTES:
            tensor = onnx.numpy_helper.from_array(value, name)
        else:
            kind, place = helper.np_dtype_to_tensor_dtype(value.dtype), onnx.TensorProto.EXTERNAL
            tensor = onnx.TensorProto(name=name, dims=value.shape, data_type=kind, data_location=place)
            self._data.write(bytes(-self._data.tell() % 4096))  # aligned, so that it can be memory-mapped
            about = {"location": Path(self._data.name).name, "offset": self._data.tell(), "length": value.nbytes}
            tensor.external_data.extend(onnx.StringStringEntryProto(key=k, value=str(v)) for k, v in about.items())
            self._data.write(value.tobytes())
        self.constants.append(tensor)
        return name

    def product(self, inputs: str, weight: np.ndarray) -> str:
        """inputs @ weight.T, for inputs of shape (1, tokens, width)."""
        return self.products(inputs, [weight])[0]

    def products(self, inputs: str, weights: Sequence[np.ndarray]) -> list[str]:
        """The same for several weights, with the inputs quantised once."""
        blocks = self.op("MatMul", self.op("Reshape", inputs, [-1, _BLOCK]), _ROTATION)
        rows, middle = self.op("Reshape", blocks, [1, -1, weights[0].shape[1]]), np.uint8(128)
        largest = self.op("Max", self.op("ReduceMax", rows, [2]), self.op("Neg", self.op("ReduceMin", rows, [2])))
        steps = self.op("Div", self.op("Max", largest, np.float32(1e-12)), np.float32(127))
        quantised = self.op("QuantizeLinear", self.op("Div", rows, steps), np.float32(1), middle)
        results = []
        for weight in weights:
            rotated = (weight.reshape(-1, _BLOCK) @ _ROTATION).reshape(weight.shape).T
            # Without VNNI, x86 adds each two neighbouring products in 16 bits, so two weights may come to 128 at most.
            bounds = np.maximum(np.abs(rotated).max(axis=0), np.abs(rotated[::2] + rotated[1::2]).max(axis=0))
            scales = np.maximum(bounds, 1e-12) / 127
            whole = np.rint(rotated / scales).astype(np.int8)
            result = self.op("MatMulIntegerToFloat", quantised, whole, np.float32(1), scales, middle, np.int8(0))
            results.append(self.op("Mul", result, steps))
        return results

    def layers(self, depth: int) -> Iterable[int]:
        return progress.bar("Converting the model, once", range(depth), unit="layer")

    def at_masks(self, *tensors: str) -> list[str]:
        """After the last attention, only the masks matter."""
        return [self.op("Gather", each, "places", axis=1) for each in tensors]


def write_graph(build: Callable[[Graph], tuple[str, str]], weights: Path, path: Path) -> None:
    """`build` gives the logits and the last states at the masks, which become "log_probabilities" and "states"."""
    with safetensors.safe_open(weights, "np") as opened, path.with_suffix(".data").open("wb") as data:
        graph = Graph(opened, data)
        logits, states = (graph.op("Squeeze", each, [0]) for each in build(graph))
    graph.nodes.append(helper.make_node("LogSoftmax", [logits], ["log_probabilities"]))
    graph.nodes.append(helper.make_node("Identity", [states], ["states"]))
    outputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in _OUTPUTS]
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    whole = helper.make_graph(graph.nodes, "masked", graph.inputs, outputs, graph.constants)
    path.write_bytes(helper.make_model(whole, opset_imports=versions, ir_version=10).SerializeToString())
