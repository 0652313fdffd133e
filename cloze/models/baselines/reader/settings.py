"""The readers' settings. flags/baselines.flags has Xie et al.'s values."""

import dataclasses
from typing import ClassVar, Self

from cloze.errors import ClozeError
from cloze.models.baselines.sizes import BaselineSizes
from cloze.models.data_settings import StartingWeights, TrainingQuestions
from cloze.models.interface import KindSettings
from cloze.settings import setting
from cloze.training.settings import KernelSettings, Schedule


@dataclasses.dataclass(frozen=True)
class ReaderSettings(KindSettings):
    """Table 2's LSTM, Stanford Attention Reader and Representativeness."""

    summary: str = setting(
        "state", "What options are scored against.", choices=("state", "attention"), shapes_weights=True
    )
    losses: tuple[str, ...] = setting(("labelled",), "J_H and J_R.", choices=("labelled", "representative"))
    temperature: float = setting(2.0, "Softens the weights of J_R.", least=1e-3)
    tagger_units: int = setting(128, "Units of the tagger that gives those weights.", least=1)
    tagger_steps: int = setting(1100, "Steps to train the tagger, at most.", least=1)
    sizes: BaselineSizes = dataclasses.field(default_factory=BaselineSizes)
    questions: TrainingQuestions = dataclasses.field(default_factory=TrainingQuestions)
    start: StartingWeights = dataclasses.field(default_factory=StartingWeights)
    schedule: Schedule = dataclasses.field(default_factory=Schedule)
    hardware: KernelSettings = dataclasses.field(default_factory=KernelSettings)

    distributed: ClassVar[bool] = True
    trains_on_questions: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.losses:
            raise ClozeError("--losses must name at least one loss")

    @property
    def has_tagger(self) -> bool:
        return "representative" in self.losses

    def cut_short(self, steps: int) -> Self | None:
        stops_the_tagger = self.has_tagger and steps < min(self.tagger_steps, self.schedule.max_steps)
        return None if stops_the_tagger else super().cut_short(steps)
