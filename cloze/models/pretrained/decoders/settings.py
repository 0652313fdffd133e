"""How much of the text a decoder reads."""

import dataclasses

from cloze.models.interface import KindSettings
from cloze.models.pretrained.choice import PretrainedChoice
from cloze.settings import setting


@dataclasses.dataclass(frozen=True)
class DecoderSettings(KindSettings):
    """A pretrained left-to-right language model: GPT-2, or one of the Llama family."""

    words_before: int = setting(30, "Words that it reads before the blank.", least=0, most=200)
    words_after: int = setting(10, "Words that it scores after the blank.", least=0, most=50)
    choice: PretrainedChoice = dataclasses.field(default_factory=PretrainedChoice)
