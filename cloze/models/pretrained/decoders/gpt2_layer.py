"""GPT-2 (Radford et al. 2019) as a Keras layer over the makers' published weights."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import ops


class GPT2(keras.layers.Layer):
    """Takes explicit positions and an attention mask, so that several continuations can share one prefix."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        super().__init__()
        self.depth, self.heads, self.epsilon = config["n_layer"], config["n_head"], config["layer_norm_epsilon"]
        self.tensors = {
            name.removeprefix("transformer."): keras.Variable(value, dtype="float32", trainable=False)
            for name, value in weights.items()
            if not name.endswith((".attn.bias", ".attn.masked_bias"))  # stored causal masks
        }
        self.built = True

    def call(self, ids: Any, positions: Any, visible: Any, sources: Any, targets: Any) -> Any:
        """The log-probability of each of `targets`, as the token that follows the one at `sources`.

        Args:
            ids: int32, (batch, length).
            positions: int32, (batch, length).
            visible: bool, (batch, length, length): what each token attends to.
            sources: int32, (n,): indices into the flattened batch.
            targets: int32, (n,).
        """
        table = self.tensors["wte.weight"]
        hidden = ops.take(table, ids, axis=0) + ops.take(self.tensors["wpe.weight"], positions, axis=0)
        bias = ops.where(visible[:, None], 0.0, -1e9)
        for block in (f"h.{number}" for number in range(self.depth)):
            attended = self._attend(self._dense(self._norm(hidden, f"{block}.ln_1"), f"{block}.attn.c_attn"), bias)
            hidden += self._dense(attended, f"{block}.attn.c_proj")
            wide = self._dense(self._norm(hidden, f"{block}.ln_2"), f"{block}.mlp.c_fc")
            hidden += self._dense(ops.gelu(wide, approximate=True), f"{block}.mlp.c_proj")
        final = self._norm(ops.take(ops.reshape(hidden, (-1, table.shape[1])), sources, axis=0), "ln_f")
        logits = ops.einsum("nd,vd->nv", final, table)
        return ops.take_along_axis(logits, targets[:, None], axis=1)[:, 0] - ops.logsumexp(logits, axis=1)

    def _norm(self, inputs: Any, name: str) -> Any:
        scale, shift = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        return ops.layer_normalization(inputs, scale, shift, epsilon=self.epsilon)

    def _dense(self, inputs: Any, name: str) -> Any:
        return ops.matmul(inputs, self.tensors[f"{name}.weight"]) + self.tensors[f"{name}.bias"]

    def _attend(self, projected: Any, bias: Any) -> Any:
        batch, length = ops.shape(projected)[:2]
        width = projected.shape[-1] // 3
        split = ops.reshape(projected, (batch, length, 3, self.heads, width // self.heads))
        query, key, value = ops.unstack(ops.transpose(split, (2, 0, 3, 1, 4)), 3)
        weights = ops.softmax(ops.matmul(query * (width // self.heads) ** -0.5, ops.swapaxes(key, 2, 3)) + bias)
        return ops.reshape(ops.swapaxes(ops.matmul(weights, value), 1, 2), (batch, length, width))
