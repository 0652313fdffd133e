"""The settings that the two trained baselines share."""

import dataclasses

from cloze.settings import Settings, setting


@dataclasses.dataclass(frozen=True)
class BaselineSizes(Settings):
    baseline_units: int = setting(325, "Units of each recurrent layer.", least=1, shapes_weights=True)
    trained_words: int = setting(
        20_000, "Words that are trained and can be predicted: the commonest.", least=1, shapes_weights=True
    )
    embedding_dropout: float = setting(0.5, "Dropout on the word vectors.", least=0, most=0.99)
    negatives: int = setting(1024, "Words sampled to estimate the softmax's denominator.", least=1)
