"""The two-sided GRU's settings. flags/gru.flags has ours."""

import dataclasses
from typing import ClassVar

from cloze.models.data_settings import Background, StartingWeights, TrainingQuestions
from cloze.models.interface import KindSettings
from cloze.models.word_prediction.settings import Prediction
from cloze.settings import setting
from cloze.training.settings import KernelSettings, Schedule


@dataclasses.dataclass(frozen=True)
class GruSettings(KindSettings):
    """A two-sided GRU that predicts the words of unlabelled text."""

    tuned_words: int = setting(1000, "Words whose vectors are tuned: the commonest.", least=0, shapes_weights=True)
    hidden_units: int = setting(128, "Units of each direction.", least=1, shapes_weights=True)
    dropout: float = setting(0.5, "Dropout on the GRU's output.", least=0, most=0.99)
    prediction: Prediction = dataclasses.field(default_factory=Prediction)
    text: Background = dataclasses.field(default_factory=Background)
    questions: TrainingQuestions = dataclasses.field(default_factory=TrainingQuestions)
    """It counts their options, and never reads their text."""
    start: StartingWeights = dataclasses.field(default_factory=StartingWeights)
    schedule: Schedule = dataclasses.field(default_factory=Schedule)
    hardware: KernelSettings = dataclasses.field(default_factory=KernelSettings)

    distributed: ClassVar[bool] = True

    def check(self) -> None:
        self.text.require()
