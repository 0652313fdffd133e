"""How MVR scores an option, and how a saved one is opened."""

from typing import TYPE_CHECKING

from cloze.models.inference.exported import SavedNetwork
from cloze.models.interface import SavedModel
from cloze.models.mvr.settings import MVRSettings
from cloze.models.word_prediction.scorer import Scoring, WordScorer
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from cloze.models.inference.traced import Traced

WEIGHTS = (0.45, -0.15, 0.05, 0.65)  # scripts/fit_evidence_weights.py


def scoring(settings: MVRSettings) -> Scoring:
    """With the paper's left-only state, an option shows in the words after it."""
    window = settings.prediction.window
    return Scoring(reach=window, near=min(window, 28), weights=WEIGHTS, batch_size=64)


def load(saved: SavedModel[MVRSettings]) -> WordScorer:
    settings = saved.settings
    vectors = Vectors.load(saved.folder, mapped=True)

    def trace() -> Traced:
        from cloze.models.mvr.network import MVR

        return MVR(settings, vectors).trace(scoring(settings))

    return WordScorer(SavedNetwork(saved.folder, vectors, trace), Vocabulary(vectors.words), scoring(settings))
