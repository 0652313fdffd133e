"""The stack's settings. flags/stack.flags has ours."""

import dataclasses
from typing import Any, ClassVar

from cloze.models.data_settings import NgramWords, StartingWeights, TrainingQuestions
from cloze.models.inputs import CorpusInput
from cloze.models.interface import KindSettings
from cloze.settings import setting
from cloze.training.settings import Schedule


@dataclasses.dataclass(frozen=True)
class StackSettings(KindSettings):
    """The pointer layer over earlier rows, n-gram counts and repetition."""

    parts: tuple[str, ...] = setting((), "The earlier rows whose scores it is given.", shapes_weights=True)
    counted: tuple[str, ...] = setting((), "Corpora whose n-gram counts it is given.", shapes_weights=True)
    extras: tuple[str, ...] = setting(
        ("repetition", "word", "states"),
        "Its other perspectives.",
        choices=("repetition", "likeness", "echo", "record", "totals", "word", "states"),
        shapes_weights=True,
    )
    hidden_units: int = setting(128, "Units of its hidden layer.", least=1, shapes_weights=True)
    output_layer: str = setting(
        "pointer",
        "Eq 3 and 4; or linear, which has no gate and overfits less.",
        choices=("pointer", "linear"),
        shapes_weights=True,
    )
    dropout: float = setting(0.5, "Dropout on the parts' states; less on its other inputs.", least=0, most=0.99)
    weight_decay: float = setting(0.3, "Decoupled weight decay.", least=0)
    passage_step: int = setting(1, "It trains on every Nth labelled passage.", least=1)
    ngrams: NgramWords = dataclasses.field(default_factory=NgramWords)
    questions: TrainingQuestions = dataclasses.field(default_factory=TrainingQuestions)
    start: StartingWeights = dataclasses.field(default_factory=StartingWeights)
    schedule: Schedule = dataclasses.field(default_factory=Schedule)

    trains_on_questions: ClassVar[bool] = True
    learns_from_parts: ClassVar[bool] = True

    def part_rows(self) -> dict[str, str]:
        return {f"part-{number}": name for number, name in enumerate(self.parts)}

    def counted_corpora(self) -> list[CorpusInput]:
        return [self.ngrams.corpus(name, indexed=True) for name in self.counted]

    def inputs(self) -> dict[str, Any]:
        return super().inputs() | {f"ngrams {corpus.name}": corpus for corpus in self.counted_corpora()}
