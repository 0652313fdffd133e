"""A Kneser-Ney language model of the n-gram corpus."""

from pathlib import Path
from typing import Any

from cloze.data.corpus import Corpus
from cloze.data.store import describe_corpus
from cloze.models.kneser_ney import ARPA
from cloze.ngrams.kneser_ney import write_arpa
from cloze.training.recipes import BaseRecipe


class Recipe(BaseRecipe):
    def asked(self) -> dict[str, Any]:
        return self.settings.only("order", "ngram_corpus", "ngram_words", "leak_filter")

    def inputs(self) -> dict[str, Any]:
        return {"ngrams": describe_corpus(self.store.ngram_corpus(self.settings.sources))}

    def save(self, folder: Path) -> None:
        corpus = Corpus.load(self.store.ngram_corpus(self.settings.sources))
        write_arpa(corpus, self.settings.smoothing.order, folder / ARPA)
