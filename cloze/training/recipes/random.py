"""Random guesses need only a seed."""

from typing import Any

from cloze.training.recipes import BaseRecipe


class Recipe(BaseRecipe):
    def asked(self) -> dict[str, Any]:
        return self.settings.only("seed")
