"""Groups of settings that name data, which several kinds share."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from cloze.errors import ClozeError
from cloze.models.inputs import CorpusInput, FileInput, TrainingQuestionsInput, VectorsInput
from cloze.models.interface import DESCRIPTION
from cloze.settings import Settings, setting

if TYPE_CHECKING:
    from cloze.data.store import Store
    from cloze.text.corpus import Corpus

RANDOM_VECTORS = "random"
TRAINING_PASSAGES = "train"


@dataclasses.dataclass(frozen=True)
class Filtered(Settings):
    leak_filter: str = setting(
        "strict",
        "How copies of held-out passages are kept out of training text.",
        choices=("strict", "paper", "disjoint"),
    )


@dataclasses.dataclass(frozen=True)
class TrainingQuestions(Filtered):
    def inputs(self) -> dict[str, Any]:
        return {"questions": TrainingQuestionsInput(self.leak_filter)}


@dataclasses.dataclass(frozen=True)
class Background(Filtered):
    background: tuple[str, ...] = setting((), "Unlabelled corpora; 'train' is the filled-in training passages.")
    background_words: int = setting(0, "Tokens to read from each background corpus; 0 for all.", least=0)

    def unused(self) -> set[str]:
        return set() if self.background else {"background_words"}

    def inputs(self) -> dict[str, Any]:
        words = self.background_words
        return {f"background {name}": CorpusInput(name, words, self.leak_filter) for name in self.background}

    def require(self) -> None:
        if not self.background:
            raise ClozeError("This kind of model learns from unlabelled text. Name some with --background")

    def corpora(self, store: Store) -> list[Corpus]:
        from cloze.text.corpus import Corpus

        return [Corpus.load(corpus.folder(store)) for corpus in self.inputs().values()]


@dataclasses.dataclass(frozen=True)
class NgramWords(Filtered):
    ngram_words: int = setting(0, "Tokens to count of an n-gram corpus; 0 for all.", least=0)

    def corpus(self, name: str, *, indexed: bool) -> CorpusInput:
        return CorpusInput(name, self.ngram_words, self.leak_filter, indexed)


@dataclasses.dataclass(frozen=True)
class NgramCorpus(NgramWords):
    ngram_corpus: str = setting("wikipedia", "The corpus whose n-grams are counted. A+B is two as one.")


@dataclasses.dataclass(frozen=True)
class StartingWeights(Settings):
    vectors: str = setting("glove.840B.300d", "Word vectors in GloVe's text format, or 'random'.", shapes_weights=True)
    vocabulary_size: int = setting(
        200_000, "Lower-case vectors to read from the top of the file.", least=1, shapes_weights=True
    )
    init_from: str = setting("", "A finished run, whose words and weights this one starts from.")

    def unused(self) -> set[str]:
        return set() if self.init_from else {"init_from"}

    def resolved(self) -> Self:
        return self.replace(init_from=str(finished_model(self.init_from))) if self.init_from else self

    def inputs(self) -> dict[str, Any]:
        if self.init_from:
            folder = finished_model(self.init_from)
            return {f"starting {name}": FileInput(str(folder / name)) for name in ("weights.npz", "matrix.npy")}
        return {} if self.vectors == RANDOM_VECTORS else {"vectors": VectorsInput(self.vectors, self.vocabulary_size)}


def finished_model(run: str) -> Path:
    """The model of a run, which may be named by either folder."""
    folder = Path(run).expanduser().resolve()
    for place in (folder, folder / "model"):
        if (place / DESCRIPTION).exists():
            return place
    raise ClozeError(f"--init_from={run} is not a finished run: it has no model/{DESCRIPTION}")
