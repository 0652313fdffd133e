"""A masked language model is used as published, so its only setting is its name."""

import dataclasses

from cloze.models.interface import KindSettings
from cloze.models.pretrained.choice import PretrainedChoice


@dataclasses.dataclass(frozen=True)
class MaskedSettings(KindSettings):
    """A pretrained masked language model, or a pair of them as FIRST+SECOND."""

    choice: PretrainedChoice = dataclasses.field(default_factory=PretrainedChoice)
