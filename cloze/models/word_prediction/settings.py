"""Which words of a window are predicted, and against what."""

import dataclasses

from cloze.settings import Settings, setting


@dataclasses.dataclass(frozen=True)
class Prediction(Settings):
    window: int = setting(80, "Tokens in a training example.", least=9, most=4096)
    target_share: float = setting(0.3, "Share of a window's words that are predicted.", least=0.01, most=0.9)
    negatives: int = setting(1024, "Words to weigh each target against; one a window at least.", least=1)
    hidden_share: float = setting(0.04, "Share of a window's words that are read as blanks.", least=0, most=0.9)
