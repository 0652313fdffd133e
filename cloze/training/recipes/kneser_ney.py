"""A Kneser-Ney language model of the n-gram corpus, or a user's own file."""

import shutil
from pathlib import Path
from typing import Any

from cloze import storage
from cloze.data import files
from cloze.models.kneser_ney.scorer import QUERIED, import_kenlm
from cloze.ngrams.arpa import write_arpa
from cloze.ngrams.kneser_ney import estimate
from cloze.ngrams.probing import write_probing
from cloze.text.corpus import Corpus
from cloze.training.recipes import BaseRecipe


class Recipe(BaseRecipe):
    @property
    def _given(self) -> Path | None:
        name = self.settings.smoothing.ngram_model
        return self.store.catalog.require(name) if name else None

    def asked(self) -> dict[str, Any]:
        if self.settings.smoothing.ngram_model:
            return self.settings.only("ngram_model")
        return self.settings.only("order", "ngram_corpus", "ngram_words", "leak_filter")

    def inputs(self) -> dict[str, Any]:
        import_kenlm()
        if self._given:
            return {"ngram_model": {"digest": storage.digest(files.stamp(self._given))}}
        return super().inputs()

    def save(self, folder: Path) -> None:
        if self._given:
            shutil.copyfile(self._given, folder / QUERIED)
        else:
            corpus = Corpus.load(self.store.ngram_corpus(self.settings.sources))
            model = estimate(corpus.sentences(), self.settings.smoothing.order)
            write_probing(model, folder / QUERIED)
            write_arpa(model, folder / "model.arpa")
