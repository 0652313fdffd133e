"""What the recipes that learn from unlabelled text alone share."""

from typing import Any

import tensorflow as tf

from cloze.errors import ClozeError
from cloze.models.mpnet.stream import stream
from cloze.models.word_prediction.windows import Text
from cloze.training.recipes import BaseRecipe


class TextRecipe(BaseRecipe):
    def asked(self) -> dict[str, Any]:
        if not self.settings.sources.background:
            raise ClozeError("This kind of model learns from unlabelled text. Name some with --background")
        return self.settings.only("background", "background_words", "leak_filter")

    def batches(self, text: Text, rows: int, numbers: range) -> tf.data.Dataset:
        return stream(text.draw, rows, self.settings.schedule.seed, numbers)
