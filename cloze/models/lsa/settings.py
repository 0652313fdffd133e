"""LSA's settings."""

import dataclasses

from cloze.models.data_settings import Background
from cloze.models.interface import KindSettings
from cloze.settings import setting


@dataclasses.dataclass(frozen=True)
class LSASettings(KindSettings):
    """Latent semantic analysis."""

    known_words: int = setting(60_000, "Words that it knows: the commonest.", least=1)
    dimensions: int = setting(300, "Width of the vectors.", least=1)
    seed: int = setting(0, "Seed of the randomised SVD.", least=0, most=2**31 - 1)
    text: Background = dataclasses.field(default_factory=Background)

    def check(self) -> None:
        self.text.require()
