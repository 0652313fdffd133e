"""Writes RoBERTa's published weights as an ONNX graph whose matrix products are in 8-bit integers.

Weights have one scale for each output, and activations one for each token. A few of RoBERTa's activations are far
larger than the rest, and would leave those no precision. So both sides of each product are first rotated, block by
block, with a Hadamard matrix. That spreads large values out, leaves the product unchanged, and needs no sample text.
"""

import itertools
from collections.abc import Mapping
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
_CONTRIBUTED = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}
_OUTPUTS = ("log_probabilities", "states")
_INLINE_BYTES = 1024


class _Graph:
    def __init__(self, weights: Any, data: IO[bytes], epsilon: float, signed: bool) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._weights, self._data, self._epsilon, self._signed = weights, data, epsilon, signed
        self._names = map("t{}".format, itertools.count())

    def weight(self, name: str) -> np.ndarray:
        return self._weights.get_tensor(name).astype(np.float32)

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Adds a node. An input is the name of a tensor, or a constant. Returns the names of the outputs."""
        names = [each if isinstance(each, str) else self._constant(np.asarray(each)) for each in inputs]
        results = list(itertools.islice(self._names, outputs))
        domain = "com.microsoft" if kind in _CONTRIBUTED else ""
        self.nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results if outputs > 1 else results[0]

    def _constant(self, value: np.ndarray) -> str:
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
        rotated = (weight.reshape(-1, _BLOCK) @ _ROTATION).reshape(weight.shape).T
        scales = np.maximum(np.abs(rotated).max(axis=0), 1e-12) / 127
        zero = np.int8(0) if self._signed else np.uint8(128)
        whole, middle = (np.rint(rotated / scales) + zero).astype(zero.dtype), np.uint8(128)
        blocks = self.op("MatMul", self.op("Reshape", inputs, [-1, _BLOCK]), _ROTATION)
        rows = self.op("Reshape", blocks, [-1, weight.shape[1]])
        largest = self.op("Max", self.op("ReduceMax", rows, [1]), self.op("Neg", self.op("ReduceMin", rows, [1])))
        steps = self.op("Div", self.op("Max", largest, np.float32(1e-12)), np.float32(127))
        quantised = self.op("QuantizeLinear", self.op("Div", rows, steps), np.float32(1), middle)
        result = self.op("MatMulIntegerToFloat", quantised, whole, np.float32(1), scales, middle, zero)
        return self.op("Unsqueeze", self.op("Mul", result, steps), [0])

    def norm(self, inputs: str, name: str) -> str:
        gamma, beta = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", inputs, gamma, beta, epsilon=self._epsilon)

    def widen(self, inputs: str, name: str) -> str:
        """A dense layer and GELU."""
        return self.op("BiasGelu", self.product(inputs, self.weight(f"{name}.weight")), self.weight(f"{name}.bias"))

    def rejoin(self, inputs: str, residual: str, name: str) -> str:
        """A dense layer, the residual and layer norm."""
        product = self.product(inputs, self.weight(f"{name}.dense.weight"))
        total = self.op("Add", self.op("Add", product, self.weight(f"{name}.dense.bias")), residual)
        return self.norm(total, f"{name}.LayerNorm")

    def attend(self, inputs: str, name: str, heads: int) -> str:
        weight, bias = (
            np.concatenate([self.weight(f"{name}.{part}.{kind}") for part in ("query", "key", "value")])
            for kind in ("weight", "bias")
        )
        parts = self.op("Split", self.product(inputs, weight), outputs=3, axis=2, num_outputs=3)
        return self.op("MultiHeadAttention", *parts, bias, num_heads=heads)


def write_graph(config: Mapping[str, Any], weights: Path, path: Path, signed: bool) -> None:
    """From "ids", (tokens,), and the "places" of masks among them, to the "log_probabilities" and "states" there.

    `signed` weights give the same products as unsigned ones, twice as fast, on processors that can take them.
    """
    with safetensors.safe_open(weights, "np") as opened, path.with_suffix(".data").open("wb") as data:
        graph = _Graph(opened, data, config["layer_norm_eps"], signed)
        words, places, kinds = (
            graph.weight(f"roberta.embeddings.{kind}_embeddings.weight") for kind in ("word", "position", "token_type")
        )
        positions = graph.op("Slice", places[config["pad_token_id"] + 1 :] + kinds[0], [0], graph.op("Shape", "ids"))
        embedded = graph.op("Unsqueeze", graph.op("Add", graph.op("Gather", words, "ids"), positions), [0])
        hidden, depth = graph.norm(embedded, "roberta.embeddings.LayerNorm"), config["num_hidden_layers"]
        for number in progress.bar("Converting the model, once", range(depth), unit="layer"):
            layer = f"roberta.encoder.layer.{number}"
            attended = graph.attend(hidden, f"{layer}.attention.self", config["num_attention_heads"])
            if number == depth - 1:  # from here on, only the masks matter
                attended, hidden = (graph.op("Gather", each, "places", axis=1) for each in (attended, hidden))
            hidden = graph.rejoin(attended, hidden, f"{layer}.attention.output")
            hidden = graph.rejoin(graph.widen(hidden, f"{layer}.intermediate.dense"), hidden, f"{layer}.output")
        final = graph.norm(graph.widen(hidden, "lm_head.dense"), "lm_head.layer_norm")
        states = graph.op("Squeeze", final, [0])
        logits = graph.op("Squeeze", graph.op("Add", graph.product(final, words), graph.weight("lm_head.bias")), [0])
    graph.nodes.append(helper.make_node("LogSoftmax", [logits], ["log_probabilities"]))
    graph.nodes.append(helper.make_node("Identity", [states], ["states"]))
    inputs = [helper.make_tensor_value_info(name, onnx.TensorProto.INT64, [name]) for name in ("ids", "places")]
    outputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in _OUTPUTS]
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    whole = helper.make_graph(graph.nodes, "roberta", inputs, outputs, graph.constants)
    path.write_bytes(helper.make_model(whole, opset_imports=versions, ir_version=10).SerializeToString())
