"""MPNet's settings. flags/paper.flags has the paper's values."""

import dataclasses
from typing import Any, ClassVar

from cloze.errors import ClozeError
from cloze.import_paths import is_import_path
from cloze.models.data_settings import Background, NgramCorpus, StartingWeights, TrainingQuestions
from cloze.models.interface import KindSettings
from cloze.settings import Settings, setting
from cloze.tensorflow_setup import import_tensorflow
from cloze.training.settings import KernelSettings, Schedule


@dataclasses.dataclass(frozen=True)
class Network(Settings):
    """Section 2.1."""

    perspectives: tuple[str, ...] = setting(
        ("selective_copying", "dilated_convolution", "attentive_reader", "ngram_statistics"),
        "The aggregation modules: the package's by name, and your own by import path.",
        shapes_weights=True,
    )
    window: int = setting(80, "Tokens of context, centred on the blank.", least=9, most=4096)
    tuned_words: int = setting(1000, "Words whose vectors are tuned: the commonest.", least=0, shapes_weights=True)
    hidden_units: int = setting(128, "Units of each direction of the BiGRU.", least=1, shapes_weights=True)
    candidate_units: int = setting(0, "Units of the candidate GRU; 0 for --hidden_units.", least=0, shapes_weights=True)
    filters: int = setting(128, "Filters of each convolution.", least=1, shapes_weights=True)
    filter_width: int = setting(3, "Width of each convolution.", least=1, shapes_weights=True)
    dilation_rates: tuple[int, ...] = setting((1, 3, 1, 3), "One convolution for each.", least=1, shapes_weights=True)
    dropout: float = setting(0.5, "Dropout on the output of the BiGRU.", least=0, most=0.99)
    initial_scale: float = setting(1.0, "Multiplies Keras' first values of W_o and of the last batch norm.", least=1e-6)
    initial_weights: str = setting(
        "keras",
        "How the GRUs and W_ar start: by Keras' defaults, or matched, so that an option attends to its own word.",
        choices=("keras", "matched"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.perspectives)) < len(self.perspectives):
            raise ClozeError("--perspectives names one of them twice")
        if not self.dilation_rates:
            raise ClozeError("--dilation_rates needs at least one rate")

    def perspective_types(self) -> list[Any]:
        import_tensorflow()
        from cloze.layers import perspectives

        return [perspectives.find(name) for name in self.perspectives]

    def needs_counts(self) -> bool:
        return any("counts" in perspective.input_names() for perspective in self.perspective_types())


@dataclasses.dataclass(frozen=True)
class Sampling(Settings):
    """Section 2.2."""

    labelled_share: float = setting(0.12, "Share of windows that are labelled, given --background.", least=0, most=1)
    labelled_after: int = setting(0, "The step after which every window is labelled; 0 for never.", least=0)
    gamma: float = setting(0.5, "Gamma of Eq 6: the mean probability of blanking a word.", least=1e-6)
    exploration: float = setting(0.1, "Lambda of Eq 7: the share of uniform negatives.", least=1e-3, most=1)
    blanks_per_window: int = setting(1, "Questions that share one encoded window. The paper has 1.", least=1)


@dataclasses.dataclass(frozen=True)
class MPNetSettings(KindSettings):
    """MPNet. With a --background it is SemiMPNet."""

    network: Network = dataclasses.field(default_factory=Network)
    sampling: Sampling = dataclasses.field(default_factory=Sampling)
    questions: TrainingQuestions = dataclasses.field(default_factory=TrainingQuestions)
    text: Background = dataclasses.field(default_factory=Background)
    ngrams: NgramCorpus = dataclasses.field(default_factory=NgramCorpus)
    start: StartingWeights = dataclasses.field(default_factory=StartingWeights)
    schedule: Schedule = dataclasses.field(default_factory=Schedule)
    hardware: KernelSettings = dataclasses.field(default_factory=KernelSettings)

    distributed: ClassVar[bool] = True
    trains_on_questions: ClassVar[bool] = True

    def unused(self) -> set[str]:
        unused = super().unused()
        if not self.text.background:
            unused |= {"labelled_share", "labelled_after", "gamma", "exploration"}
        if not self.network.needs_counts():
            unused |= {"ngram_corpus", "ngram_words"}
        return unused

    def inputs(self) -> dict[str, Any]:
        if not self.network.needs_counts():
            return super().inputs()
        return super().inputs() | {"ngrams": self.ngrams.corpus(self.ngrams.ngram_corpus, indexed=True)}

    def import_paths(self) -> list[str]:
        return [name for name in self.network.perspectives if is_import_path(name)]

    def modules(self) -> list[str]:
        return super().modules() + [perspective.__module__ for perspective in self.network.perspective_types()]

    def check(self) -> None:
        kernels = self.hardware.choose()
        from cloze.layers.trial import try_perspective

        for name in self.import_paths():
            try_perspective(name, self.network.all_values(), kernels)
