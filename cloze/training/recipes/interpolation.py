"""Eq 8 over two finished rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import storage
from cloze.models.interpolation.scorer import PARTS, interpolate
from cloze.passage import Passage
from cloze.settings import flatten
from cloze.training.recipes import BaseRecipe


class Recipe(BaseRecipe):
    def asked(self) -> dict[str, Any]:
        return flatten(self.settings.mixture)

    def inputs(self) -> dict[str, Any]:
        return {name: {"digest": part.key} for name, part in zip(PARTS, self.parts, strict=True)}

    def fit(self, run: Path) -> dict[str, Any]:
        return {"minutes": sum(part.minutes for part in self.parts)}

    def save(self, folder: Path) -> None:
        for name, part in zip(PARTS, self.parts, strict=True):
            storage.share(part.model, folder / name)

    def score(self, model: Path, passages: Sequence[Passage]) -> list[np.ndarray]:
        first, second = self.parts
        return interpolate(first.score(passages), second.score(passages), self.settings.mixture.beta)
