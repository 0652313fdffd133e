"""Builds a language model as an ONNX graph whose matrix products are in 8-bit integers.

Weights have one scale for each output, and activations one for each token. A few activations are far larger than the
rest, and would leave those no precision. So both sides of each product are first rotated, block by block, with a
Hadamard matrix. That spreads large values out, leaves the product unchanged, and needs no sample text.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import onnx
import safetensors
import scipy.linalg
from onnx import helper

from cloze import storage
from cloze.errors import ClozeError
from cloze.models.pretrained import preparation

_BLOCK = 32
_ROTATION = (scipy.linalg.hadamard(_BLOCK) / np.sqrt(_BLOCK)).astype(np.float32)
_ZERO = np.uint8(128)
_OPSET = 20
_INLINE_BYTES = 1024
_PAGE_BYTES = 4096


class Graph:
    """Its inputs are the token "ids", and the "places" among them whose predictions are wanted."""

    def __init__(self, model: str, files_of_weights: Mapping[str, Any], data: IO[bytes]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self._model = model
        self._files_of_weights = files_of_weights
        self._data = data
        self._names = (f"t{number}" for number in itertools.count())
        self.input("ids", np.int64)
        self.input("places", np.int64)

    def input(self, name: str, dtype: type) -> str:
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.inputs.append(helper.make_tensor_value_info(name, element_type, None))
        return name

    def has_weight(self, name: str) -> bool:
        return name in self._files_of_weights

    def weight(self, name: str) -> np.ndarray:
        """A published weight, in float32."""
        if not self.has_weight(name):
            raise ClozeError(f"{self._model} has no weight {name}. It must be a language model, with its head.")
        return self._files_of_weights[name].get_tensor(name).astype(np.float32, copy=False)

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Adds a node. An input is the name of a tensor, or a constant. Returns the names of the outputs."""
        names = [value if isinstance(value, str) else self.constant(np.asarray(value)) for value in inputs]
        results = list(itertools.islice(self._names, outputs))
        is_standard = onnx.defs.has(kind, _OPSET) or kind == "SimplifiedLayerNormalization"
        domain = "" if is_standard else "com.microsoft"
        self.nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results if outputs > 1 else results[0]

    def constant(self, value: np.ndarray) -> str:
        name = next(self._names)
        if value.nbytes < _INLINE_BYTES:
            self.constants.append(onnx.numpy_helper.from_array(value, name))
            return name
        self._data.write(bytes(-self._data.tell() % _PAGE_BYTES))  # aligned, so that it can be memory-mapped
        tensor = onnx.TensorProto(name=name, dims=value.shape, data_location=onnx.TensorProto.EXTERNAL)
        tensor.data_type = helper.np_dtype_to_tensor_dtype(value.dtype)
        place = {"location": Path(self._data.name).name, "offset": self._data.tell(), "length": value.nbytes}
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._data.write(value.tobytes())
        self.constants.append(tensor)
        return name

    def product(self, inputs: str, weight: np.ndarray) -> str:
        """inputs @ weight.T, for inputs of shape (1, tokens, width)."""
        return self.products(inputs, [weight])[0]

    def products(self, inputs: str, weights: Sequence[np.ndarray]) -> list[str]:
        """The same for several weights, with the inputs quantised once."""
        op = self.op
        blocks = op("MatMul", op("Reshape", inputs, [-1, _BLOCK]), _ROTATION)
        rows = op("Reshape", blocks, [1, -1, weights[0].shape[1]])
        largest = op("Max", op("ReduceMax", rows, [2]), op("Neg", op("ReduceMin", rows, [2])))
        steps = op("Div", op("Max", largest, np.float32(1e-12)), np.float32(127))
        flat_steps = op("Reshape", steps, [-1])
        zeros = op("Expand", _ZERO, op("Shape", flat_steps))
        quantised = op("QuantizeLinear", rows, flat_steps, zeros, axis=1)
        results = []
        for weight in weights:
            integers, scales = _quantised(weight)
            result = op("MatMulIntegerToFloat", quantised, integers, np.float32(1), scales, _ZERO, np.int8(0))
            results.append(op("Mul", result, steps))
        return results

    def rotary_tables(self, frequencies: np.ndarray, longest: int) -> list[str]:
        """The cosines and sines of rotary positions, each (longest, frequencies)."""
        angles = np.outer(np.arange(longest), frequencies)
        return [self.constant(function(angles).astype(np.float32)) for function in (np.cos, np.sin)]

    def layers(self, depth: int) -> Iterator[int]:
        """Counts the layers, and reports the progress."""
        with preparation.step(f"Preparing {self._model}, once", depth, "layer") as advance:
            for number in range(depth):
                yield number
                advance(1)

    def at_masks(self, *tensors: str) -> list[str]:
        """After the last attention, only the "places" matter."""
        return [self.op("Gather", tensor, "places", axis=1) for tensor in tensors]


def rotary_frequencies(theta: float, head_width: int) -> np.ndarray:
    return theta ** -(np.arange(0, head_width, 2) / head_width)


def _quantised(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A weight (outputs, inputs), rotated, as integers (inputs, outputs) and a scale for each output."""
    rotated = (weight.reshape(-1, _BLOCK) @ _ROTATION).reshape(weight.shape)
    # Without VNNI, x86 adds each two neighbouring products in 16 bits, so two weights may come to 128 at most.
    pair_sums = rotated[:, ::2] + rotated[:, 1::2]
    bounds = np.maximum(np.abs(rotated).max(axis=1), np.abs(pair_sums).max(axis=1))
    scales = np.maximum(bounds, 1e-12) / 127
    integers = np.rint(rotated / scales[:, None]).astype(np.int8)
    return integers.T, scales


def write_graph(build: Callable[[Graph], Mapping[str, str]], model: str, weights: Sequence[Path], path: Path) -> None:
    """`build` adds the nodes, and returns each float32 output's tensor under its name."""
    with contextlib.ExitStack() as stack:
        files_of_weights = {}
        for file in weights:
            with storage.reading(file):
                opened = stack.enter_context(safetensors.safe_open(file, "np"))
            files_of_weights |= dict.fromkeys(opened.keys(), opened)
        graph = Graph(model, files_of_weights, stack.enter_context(path.with_suffix(".data").open("wb")))
        tensors = build(graph)
    graph.nodes += [helper.make_node("Identity", [tensor], [name]) for name, tensor in tensors.items()]
    outputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in tensors]
    versions = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
    whole = helper.make_graph(graph.nodes, "model", graph.inputs, outputs, graph.constants)
    path.write_bytes(helper.make_model(whole, opset_imports=versions, ir_version=10).SerializeToString())
