"""Builds a language model as an ONNX graph whose matrix products are in 8-bit integers.

Weights have one scale for each output, and activations one for each token. A few activations are far larger than the
rest, and would leave those no precision. So both sides of each product are first rotated, block by block, with a
Hadamard matrix. That spreads large values out, leaves the product unchanged, and needs no sample text.
"""

import concurrent.futures
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import onnx
import scipy.linalg
from onnx import helper

from cloze import processor
from cloze.errors import ClozeError
from cloze.models.pretrained import hub, preparation
from cloze.models.pretrained.weights import Weights

_BLOCK = 32
_ROTATION = (scipy.linalg.hadamard(_BLOCK) / np.sqrt(_BLOCK)).astype(np.float32)
_ZERO = np.uint8(128)
_OUTPUTS_AT_ONCE = 256  # so that quantising a weight stays within the processor's cache
_OPSET = 20
_INLINE_BYTES = 1024
_PAGE_BYTES = 4096


class Graph:
    """Its inputs are the token "ids", and the "places" among them whose predictions are wanted."""

    def __init__(self, weights: Weights, data: IO[bytes]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self._weights = weights
        self._data = data
        self._names = (f"t{number}" for number in itertools.count())
        self.input("ids", np.int64)
        self.input("places", np.int64)

    def input(self, name: str, dtype: type) -> str:
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.inputs.append(helper.make_tensor_value_info(name, element_type, None))
        return name

    def has_weight(self, name: str) -> bool:
        return name in self._weights

    def weight(self, name: str) -> np.ndarray:
        """A published weight, in float32."""
        return self._weights.read(name)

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
        self._data.write(np.ascontiguousarray(value).data)
        self.constants.append(tensor)
        return name

    def product(self, inputs: str, weight: np.ndarray) -> str:
        """inputs @ weight.T, for inputs of shape (1, tokens, width)."""
        return self.products(inputs, [weight])[0]

    def products(self, inputs: str, weights: Sequence[np.ndarray]) -> list[str]:
        """The same for several weights, with the inputs quantised once."""
        op = self.op
        if weights[0].shape[1] % _BLOCK:
            raise ClozeError(f"{self._weights.model} has a layer whose width is not a multiple of {_BLOCK}")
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

    def as_texts(self, rows: str, width: int) -> str:
        """For "ids" of shape (texts, tokens): rows of shape (1, texts * tokens, width) as (texts, tokens, width)."""
        return self.op("Reshape", rows, self.op("Concat", self.op("Shape", "ids"), [width], axis=0))

    def as_rows(self, texts: str, width: int) -> str:
        return self.op("Reshape", texts, [1, -1, width])

    def rotary_tables(self, frequencies: np.ndarray, longest: int) -> list[str]:
        """The cosines and sines of rotary positions, each (longest, frequencies)."""
        angles = np.outer(np.arange(longest), frequencies)
        return [self.constant(function(angles).astype(np.float32)) for function in (np.cos, np.sin)]

    def layers(self, depth: int) -> Iterator[int]:
        """Counts the layers, and reports the progress."""
        name = hub.short_name(self._weights.model)
        with preparation.step(f"Preparing {name}, once", depth, "layer") as advance:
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
    integers = np.empty(weight.shape[::-1], np.int8)
    scales = np.empty(len(weight), np.float32)

    def quantise(start: int) -> None:
        outputs = slice(start, start + _OUTPUTS_AT_ONCE)
        columns = weight[outputs].T
        rotated = (_ROTATION @ columns.reshape(-1, _BLOCK, columns.shape[1])).reshape(columns.shape)
        # Without VNNI, x86 adds each two neighbouring products in 16 bits, so two weights may come to 128 at most.
        pair_sums = rotated[::2] + rotated[1::2]
        bounds = np.maximum(np.abs(rotated).max(axis=0), np.abs(pair_sums).max(axis=0))
        scales[outputs] = np.maximum(bounds, 1e-12) / 127
        rotated /= scales[outputs]
        integers[:, outputs] = np.rint(rotated, out=rotated)

    with concurrent.futures.ThreadPoolExecutor(processor.cores()) as pool:
        list(pool.map(quantise, range(0, len(weight), _OUTPUTS_AT_ONCE)))
    return integers, scales


def write_graph(build: Callable[[Graph], Mapping[str, str]], weights: Weights, path: Path) -> None:
    """`build` adds the nodes, and returns each float32 output's tensor under its name."""
    with path.with_suffix(".data").open("wb") as data:
        graph = Graph(weights, data)
        tensors = build(graph)
    graph.nodes += [helper.make_node("Identity", [tensor], [name]) for name, tensor in tensors.items()]
    outputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in tensors]
    versions = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
    whole = helper.make_graph(graph.nodes, "model", graph.inputs, outputs, graph.constants)
    path.write_bytes(helper.make_model(whole, opset_imports=versions, ir_version=10).SerializeToString())
