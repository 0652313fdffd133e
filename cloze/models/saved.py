"""A saved model is one folder. Its model.json names the kind, whose module opens the rest."""

import importlib
from pathlib import Path

from cloze import storage
from cloze.errors import require_known
from cloze.models.pretrained.hub import members, model_config
from cloze.models.scorer import Scorer
from cloze.tensorflow_setup import import_tensorflow

DESCRIPTION = "model.json"
KINDS = {
    "mpnet": "mpnet.scorer",
    "masked": "pretrained.masked.scorer",
    "gpt2": "pretrained.decoders.scorer",
    "kneser_ney": "kneser_ney.scorer",
    "mvr": "mvr.scorer",
    "gru_predictor": "gru_predictor.scorer",
    "stack": "stack.scorer",
    "lsa": "lsa.scorer",
    "pmi": "pmi.scorer",
    "interpolation": "interpolation.scorer",
    "rereading": "rereading.scorer",
    "random": "baselines.chance",
    "reader": "baselines.reader",
    "lstm_lm": "baselines.language_model",
}
"""The module of cloze.models that has each kind's `load`. They are slow to import, so only one is."""

_ON_TENSORFLOW = ("mpnet", "gpt2", "reader", "lstm_lm", "mvr", "gru_predictor", "stack")


def load(name: str | Path) -> Scorer:
    """Opens a saved model, the run that holds one, an n-gram model's file, or a pretrained model."""
    folder = Path(name).expanduser()
    with storage.reading(f"the model {name}"):
        if folder.is_file():
            return _load("kneser_ney", folder, {})
        for place in (folder, folder / "model"):
            if (place / DESCRIPTION).exists():
                description = storage.read_record(place / DESCRIPTION)
                return _load(description["kind"], place, description["settings"])
        first, *others = members(str(name))
        kind = "gpt2" if model_config(first)["model_type"] == "gpt2" and not others else "masked"
        return _load(kind, folder, {"pretrained": "+".join([first, *others])})


def _load(kind: str, folder: Path, settings: dict) -> Scorer:
    require_known("kind of model", kind, KINDS)
    if kind in _ON_TENSORFLOW:
        import_tensorflow()
    return importlib.import_module(f"cloze.models.{KINDS[kind]}").load(folder, settings)
