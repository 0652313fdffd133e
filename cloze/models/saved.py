"""A saved model is one folder. Its model.json names the kind, and the module of that name opens the rest."""

import importlib
from pathlib import Path

from cloze import storage
from cloze.errors import require_known
from cloze.models.scorer import Scorer

DESCRIPTION = "model.json"
KINDS = ("mpnet", "gpt2", "kneser_ney", "interpolation")


def load(name: str | Path) -> Scorer:
    """Opens a saved model, the run that holds one, or a pretrained model by its folder or its name on the hub."""
    for folder in (Path(name), Path(name) / "model"):
        if (folder / DESCRIPTION).exists():
            description = storage.read_record(folder / DESCRIPTION)
            with storage.reading(folder):
                require_known("kind of model", description["kind"], KINDS)
                return importlib.import_module(f"cloze.models.{description['kind']}").load(folder, description["settings"])
    return importlib.import_module("cloze.models.gpt2").load(Path(), {"pretrained": str(name)})
