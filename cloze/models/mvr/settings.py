"""MVR's settings. flags/mvr.flags has ours."""

import dataclasses

from cloze.errors import ClozeError
from cloze.models.data_settings import Background
from cloze.models.interface import KindSettings
from cloze.models.word_prediction.settings import Prediction
from cloze.settings import setting
from cloze.training.settings import Schedule


@dataclasses.dataclass(frozen=True)
class MVRSettings(KindSettings):
    """Multi-View Regression."""

    known_words: int = setting(60_000, "Words that it knows: the commonest.", least=1)
    dimensions: int = setting(300, "k, the width of the dictionary.", least=1)
    smoothing_rates: tuple[float, ...] = setting((1.0, 0.3, 0.05), "One smooth for each.", least=1e-4, most=1)
    directions: int = setting(450, "Canonical directions that the state keeps of each side.", least=1)
    sides: str = setting("both", "What the state is made of. The paper's is left.", choices=("both", "left"))
    rounds: int = setting(4, "Times that CCA replaces the dictionary.", least=0)
    round_steps: int = setting(2000, "Batches in a round.", least=1)
    prediction: Prediction = dataclasses.field(default_factory=Prediction)
    text: Background = dataclasses.field(default_factory=Background)
    schedule: Schedule = dataclasses.field(default_factory=Schedule)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.smoothing_rates:
            raise ClozeError("--smoothing_rates needs at least one rate")

    def unused(self) -> set[str]:
        return super().unused() | {"clip_norm"}  # its optimizer does not clip

    def check(self) -> None:
        self.text.require()
