"""GPT-2 as a row of a table."""

from typing import Any

from cloze.settings import flatten
from cloze.training.recipes.pretrained import PretrainedRecipe


class Recipe(PretrainedRecipe):
    def asked(self) -> dict[str, Any]:
        return flatten(self.settings.reading)
