"""A masked language model, or a pair of them, as a row of a table."""

from typing import Any

from cloze.training.recipes.pretrained import PretrainedRecipe


class Recipe(PretrainedRecipe):
    has_evidence = True

    def asked(self) -> dict[str, Any]:
        return self.settings.only("pretrained")
