"""PMI's settings."""

import dataclasses

from cloze.models.data_settings import Background
from cloze.models.interface import KindSettings
from cloze.settings import setting


@dataclasses.dataclass(frozen=True)
class PMISettings(KindSettings):
    """Pointwise mutual information between word stems."""

    known_words: int = setting(60_000, "Words that it knows: the commonest.", least=1)
    stems: int = setting(12_000, "Word stems that it counts. Its size grows as the square.", least=1, most=30_000)
    text: Background = dataclasses.field(default_factory=Background)

    def check(self) -> None:
        self.text.require()
