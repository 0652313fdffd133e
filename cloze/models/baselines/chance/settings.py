"""Random guesses need only a seed."""

import dataclasses

from cloze.models.interface import KindSettings
from cloze.settings import setting


@dataclasses.dataclass(frozen=True)
class ChanceSettings(KindSettings):
    """Random guesses."""

    seed: int = setting(0, "Seed of the guesses.", least=0, most=2**31 - 1)
