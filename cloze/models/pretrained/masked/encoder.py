"""A masked language model, ready to predict."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cloze.errors import ClozeError
from cloze.models.pretrained.hub import model_config
from cloze.models.pretrained.masked import modernbert, roberta
from cloze.models.pretrained.runtime import Pretrained

_ARCHITECTURES = {"roberta": roberta, "modernbert": modernbert}


class Encoder(Pretrained):
    def __init__(self, name: str, cache_dir: Path | None = None) -> None:
        if (kind := model_config(name, tie_word_embeddings=True)["model_type"]) not in _ARCHITECTURES:
            raise ClozeError(f"{name} is a {kind} model. cloze runs RoBERTa and ModernBERT, and GPT-2 on its own.")
        super().__init__(name, architecture := _ARCHITECTURES[kind], cache_dir)
        if (mask := self.tokenizer.token_to_id(architecture.MASK)) is None:
            raise ClozeError(f"The tokenizer of {name} has no {architecture.MASK}")
        self.mask = mask

    def predict(self, ids: Sequence[int], places: Sequence[int]) -> list[np.ndarray]:
        """Log-probabilities, (places, vocabulary), and the last states, in a text of at most `longest` tokens."""
        inputs = {"ids": np.array([self.start, *ids, self.end], np.int64), "places": np.array(places, np.int64) + 1}
        return [output[0] for output in self.run(inputs)]
