"""Tiny seeded transformers. Their tokens are <s>, <pad>, </s>, <unk> and the mask, and then a (5) to h (12)."""

import json
import runpy
import types
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import tokenizers

MAKERS = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "makers_logits.py"))


@pytest.fixture
def tiny_model(tmp_path_factory, monkeypatch):
    """Writes one of makers_logits.py's models to a folder, and gives what its makers' code predicts for some ids."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "tiny_models"))

    def write(name, mask="<mask>"):
        record = json.loads((MAKERS["FOLDER"] / f"{name}.json").read_bytes())
        folder = tmp_path_factory.mktemp(name)
        weights = MAKERS["draw_weights"](record["shapes"])
        safetensors.numpy.save_file(weights, folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps(record["config"]))
        words = ["<s>", "<pad>", "</s>", "<unk>", mask, *"abcdefgh"]
        vocabulary = {word: number for number, word in enumerate(words)}
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="<unk>"))
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        tokenizer.save(str(folder / "tokenizer.json"))
        return types.SimpleNamespace(
            name=str(folder),
            folder=folder,
            config=record["config"],
            weights=weights,
            ids=record["ids"],
            log_probabilities=np.array(record["log_probabilities"]),
        )

    return write
