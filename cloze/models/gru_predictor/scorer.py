"""How the two-sided GRU scores an option, and how a saved one is opened."""

from typing import TYPE_CHECKING

from cloze.models.gru_predictor.settings import GruSettings
from cloze.models.inference.exported import SavedNetwork
from cloze.models.interface import SavedModel
from cloze.models.word_prediction.scorer import Scoring, WordScorer
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from cloze.models.inference.traced import Traced

WEIGHTS = (0.6, 0.05, 0.05, 0.1)  # scripts/fit_evidence_weights.py
SCORING = Scoring(reach=24, near=4, weights=WEIGHTS, batch_size=128)
_MOST_EXPORTED_QUESTIONS = 2000  # for more, the tuned kernels are worth the wait for TensorFlow


def load(saved: SavedModel[GruSettings]) -> WordScorer:
    settings = saved.settings
    vectors = Vectors.load(saved.folder, mapped=True)

    def trace() -> Traced:
        from cloze.models.gru_predictor.network import GruPredictor

        return GruPredictor(settings, settings.hardware.for_answering().choose(), vectors).trace(SCORING)

    inference = SavedNetwork(saved.folder, vectors, trace, _MOST_EXPORTED_QUESTIONS)
    return WordScorer(inference, Vocabulary(vectors.words), SCORING)
