"""A pretrained model is used as published: its saved model is only a name and a few settings."""

from pathlib import Path
from typing import Any

from cloze import storage
from cloze.data import files
from cloze.training.recipes import BaseRecipe


class PretrainedRecipe(BaseRecipe):
    def resolved(self) -> dict[str, Any]:
        folder = Path(self.settings.reading.pretrained)
        return self.asked() | ({"pretrained": str(folder.resolve())} if folder.is_dir() else {})

    def inputs(self) -> dict[str, Any]:
        folder = Path(self.settings.reading.pretrained)
        return {"pretrained": {"digest": storage.digest(files.stamp(folder))}} if folder.is_dir() else {}
