"""The Language Model's settings. flags/lstm_lm.flags has ours."""

import dataclasses
from typing import Any, ClassVar

from cloze.models.baselines.sizes import BaselineSizes
from cloze.models.data_settings import TRAINING_PASSAGES, Filtered, StartingWeights
from cloze.models.inputs import CorpusInput
from cloze.models.interface import KindSettings
from cloze.settings import setting
from cloze.training.settings import KernelSettings, Schedule


@dataclasses.dataclass(frozen=True)
class LanguageModelSettings(KindSettings):
    """Table 2's Language Model."""

    baseline_layers: int = setting(1, "LSTM layers.", least=1, shapes_weights=True)
    window: int = setting(80, "Tokens in a training example.", least=9, most=4096)
    hidden_share: float = setting(0.04, "Share of a window's words that are read as blanks.", least=0, most=0.9)
    sizes: BaselineSizes = dataclasses.field(default_factory=BaselineSizes)
    text: Filtered = dataclasses.field(default_factory=Filtered)
    start: StartingWeights = dataclasses.field(default_factory=StartingWeights)
    schedule: Schedule = dataclasses.field(default_factory=Schedule)
    hardware: KernelSettings = dataclasses.field(default_factory=KernelSettings)

    distributed: ClassVar[bool] = True
    trains_on_questions: ClassVar[bool] = True

    def inputs(self) -> dict[str, Any]:
        return super().inputs() | {"questions": CorpusInput(TRAINING_PASSAGES, 0, self.text.leak_filter)}
