"""A pretrained model is used as published: its saved model is only a name and a few settings."""

from pathlib import Path
from typing import Any

from cloze import storage
from cloze.data import files
from cloze.models.pretrained.hub import members
from cloze.training.recipes import BaseRecipe


class PretrainedRecipe(BaseRecipe):
    def resolved(self) -> dict[str, Any]:
        return self.asked() | {"pretrained": "+".join(members(self.settings.reading.pretrained))}

    def inputs(self) -> dict[str, Any]:
        stamps = [files.stamp(Path(name)) for name in members(self.settings.reading.pretrained) if Path(name).is_dir()]
        return {"pretrained": {"digest": storage.digest(stamps)}} if stamps else {}
