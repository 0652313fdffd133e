"""A model's published weights, which are read only when they are asked for."""

import ml_dtypes  # noqa: F401 (it gives NumPy the bfloat16 that many models are stored in)
import numpy as np
import safetensors

from cloze import storage
from cloze.errors import ClozeError
from cloze.models.pretrained import hub


class Weights:
    def __init__(self, model: str) -> None:
        self.model = model
        self._places = {}
        for file in hub.weight_files(model):
            with storage.reading(file), safetensors.safe_open(file, "np") as opened:
                stored_names = opened.keys()
            for stored in stored_names:
                name = stored.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
                self._places[name] = (file, stored)

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def read(self, name: str, rows: list[int] | None = None) -> np.ndarray:
        """A weight, or some of its rows, in float32. The file is closed again, so that its pages leave memory."""
        if name not in self:
            raise ClozeError(f"{self.model} has no weight {name}. It must be a language model, with its head.")
        file, stored = self._places[name]
        with storage.reading(file), safetensors.safe_open(file, "np") as opened:
            if rows is None:
                weight = opened.get_tensor(stored)
            else:
                matrix = opened.get_slice(stored)
                weight = np.concatenate([matrix[row : row + 1] for row in rows])
        return weight.astype(np.float32, copy=False)
