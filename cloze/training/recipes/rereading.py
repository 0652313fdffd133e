"""A pretrained Llama decoder over one finished row."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import storage
from cloze.models.pretrained.decoders.decoder import Decoder
from cloze.models.rereading.scorer import PART, reread
from cloze.passage import Passage
from cloze.training.recipes.pretrained import PretrainedRecipe


class Recipe(PretrainedRecipe):
    def asked(self) -> dict[str, Any]:
        return self.settings.only("parts", "pretrained")

    def inputs(self) -> dict[str, Any]:
        return super().inputs() | {PART: {"digest": self.parts[0].key}}

    def fit(self, run: Path) -> dict[str, Any]:
        return {"minutes": self.parts[0].minutes}

    def save(self, folder: Path) -> None:
        storage.share(self.parts[0].model, folder / PART)

    def score(self, model: Path, passages: Sequence[Passage]) -> list[np.ndarray]:
        return reread(Decoder(self.resolved()["pretrained"]), passages, self.parts[0].score(passages))
