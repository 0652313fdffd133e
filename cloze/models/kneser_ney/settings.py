"""The n-gram language model's settings."""

import dataclasses
import importlib
from types import ModuleType
from typing import Any

from cloze.errors import ClozeError
from cloze.models.data_settings import NgramCorpus
from cloze.models.inputs import FileInput
from cloze.models.interface import KindSettings
from cloze.settings import setting


@dataclasses.dataclass(frozen=True)
class KneserNeySettings(KindSettings):
    """An n-gram language model with modified Kneser-Ney smoothing."""

    order: int = setting(4, "Words in its longest n-grams.", least=2, most=6)
    ngram_model: str = setting("", "An ARPA or KenLM binary file to use, in place of estimating one.")
    ngrams: NgramCorpus = dataclasses.field(default_factory=NgramCorpus)

    def unused(self) -> set[str]:
        return {"order", *self.ngrams.all_values()} if self.ngram_model else {"ngram_model"}

    def inputs(self) -> dict[str, Any]:
        if self.ngram_model:
            return {"ngram_model": FileInput(self.ngram_model)}
        return {"ngrams": self.ngrams.corpus(self.ngrams.ngram_corpus, indexed=False)}

    def check(self) -> None:
        import_kenlm()


def import_kenlm() -> ModuleType:
    try:
        return importlib.import_module("kenlm")
    except ImportError:
        raise ClozeError(
            "N-gram language models need kenlm. Run `cloze install_kenlm`, or leave their rows out with --rows."
        ) from None
