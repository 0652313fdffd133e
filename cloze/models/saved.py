"""A saved model is one folder. Its model.json names the kind, whose module opens the rest."""

import importlib
from pathlib import Path

from cloze import storage
from cloze.errors import require_known
from cloze.models.scorer import Scorer

DESCRIPTION = "model.json"
KINDS = {
    "mpnet": "mpnet.scorer",
    "gpt2": "gpt2",
    "kneser_ney": "kneser_ney",
    "interpolation": "interpolation",
    "random": "baselines.chance",
    "reader": "baselines.reader",
    "lstm_lm": "baselines.language_model",
}
"""The module of cloze.models that has each kind's `load`. They are slow to import, so only one is."""


def load(name: str | Path) -> Scorer:
    """Opens a saved model, the run that holds one, or a pretrained model by its folder or its name on the hub."""
    for folder in (Path(name), Path(name) / "model"):
        if (folder / DESCRIPTION).exists():
            description = storage.read_record(folder / DESCRIPTION)
            with storage.reading(folder):
                return _load(description["kind"], folder, description["settings"])
    return _load("gpt2", Path(), {"pretrained": str(name)})


def _load(kind: str, folder: Path, settings: dict) -> Scorer:
    require_known("kind of model", kind, KINDS)
    return importlib.import_module(f"cloze.models.{KINDS[kind]}").load(folder, settings)
