"""Every setting of a row, as frozen dataclasses. Each field is also a flag of `cloze train`, under the same name."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, Self

from cloze.errors import ClozeError, require_known


def setting(default: Any, help_text: str, **limits: Any) -> Any:
    """A field with its help text and its limits: `least`, `most` or `choices`."""
    return dataclasses.field(default=default, metadata={"help": help_text, **limits})


@dataclasses.dataclass(frozen=True)
class Group:
    """Settings that belong together, checked against their limits."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, limits = getattr(self, field.name), field.metadata
            for item in value if isinstance(value, tuple) else [value]:
                if "choices" in limits:
                    require_known(f"--{field.name}", item, limits["choices"])
                if "least" in limits and not item >= limits["least"]:
                    raise ClozeError(f"--{field.name} must be at least {limits['least']}, not {item}")
                if "most" in limits and not item <= limits["most"]:
                    raise ClozeError(f"--{field.name} must be at most {limits['most']}, not {item}")

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """Takes this group's fields from flags or JSON; those that are absent keep their defaults."""
        own = {field.name: values[field.name] for field in dataclasses.fields(cls) if field.name in values}
        return cls(**{name: tuple(value) if isinstance(value, list) else value for name, value in own.items()})


@dataclasses.dataclass(frozen=True)
class Sources(Group):
    dataset: str = setting("cloth", "Labelled questions: cloth, or a folder or archive with train, valid and test.")
    vectors: str = setting("glove.840B.300d", "Word vectors in GloVe's text format, or 'random'.")
    background: tuple[str, ...] = setting((), "Unlabelled corpora; 'train' is the filled-in training passages.")
    background_words: int = setting(0, "Tokens to read from each background corpus; 0 for all.", least=0)
    ngram_corpus: str = setting("wikipedia", "The corpus whose n-grams are counted.")
    ngram_words: int = setting(200_000_000, "Tokens to read from the n-gram corpus; 0 for all.", least=0)
    leak_filter: str = setting(
        "strict",
        "How copies of held-out passages are kept out of training text.",
        choices=("strict", "paper", "disjoint"),
    )


@dataclasses.dataclass(frozen=True)
class Network(Group):
    perspectives: tuple[str, ...] = setting(
        ("selective_copying", "dilated_convolution", "attentive_reader", "ngram_statistics"),
        "The aggregation modules, by their file names in cloze/layers/perspectives.",
    )
    window: int = setting(80, "Tokens of context, centred on the blank.", least=9, most=4096)
    vocabulary_size: int = setting(200_000, "Lower-case vectors to read from the top of the file.", least=1)
    tuned_words: int = setting(1000, "How many of the most frequent words have their vectors tuned.", least=0)
    hidden_units: int = setting(128, "Units of each GRU.", least=1)
    filters: int = setting(128, "Filters of each convolution.", least=1)
    filter_width: int = setting(3, "Width of each convolution.", least=1)
    dilation_rates: tuple[int, ...] = setting((1, 3, 1, 3), "One convolution for each rate.", least=1)
    dropout: float = setting(0.5, "Dropout on the output of the BiGRU.", least=0, most=0.99)
    initial_scale: float = setting(1.0, "Multiplies Keras' first values of W_o and of the last batch norm.", least=1e-6)


@dataclasses.dataclass(frozen=True)
class Sampling(Group):
    labelled_share: float = setting(0.12, "Share of windows that are labelled, given --background.", least=0, most=1)
    gamma: float = setting(0.5, "Gamma of Eq 6: the mean probability of blanking a word.", least=1e-6)
    exploration: float = setting(0.1, "Lambda of Eq 7: the share of uniform negatives.", least=1e-3, most=1)
    blanks_per_window: int = setting(1, "Questions that share one encoded window. The paper has 1.", least=1)


@dataclasses.dataclass(frozen=True)
class Schedule(Group):
    batch_size: int = setting(64, "Windows in a step, over all devices.", least=1)
    max_steps: int = setting(55_000, "Steps to train.", least=1)
    learning_rates: tuple[float, ...] = setting((1e-3, 1e-4, 1e-5), "Adam's rate in each phase.", least=0)
    rate_boundaries: tuple[int, ...] = setting((15_000, 50_000), "The steps after which the rate changes.", least=1)
    clip_norm: float = setting(5.0, "Largest L2 norm of the whole gradient.", least=1e-6)
    validate_every: int = setting(1000, "Steps between validations, each of which saves a checkpoint.", least=1)
    seed: int = setting(0, "Seed of the weights, the dropout and the stream.", least=0, most=2**31 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.learning_rates) != len(self.rate_boundaries) + 1:
            raise ClozeError("--learning_rates needs one more value than --rate_boundaries")
        if list(self.rate_boundaries) != sorted(self.rate_boundaries):
            raise ClozeError("--rate_boundaries must rise")


@dataclasses.dataclass(frozen=True)
class Arithmetic(Group):
    kernels: str = setting(
        "auto", "Keras' stock layers, or the tuned CPU kernels; auto is stock on a GPU.",
        choices=("auto", "stock", "tuned"),
    )  # fmt: skip
    precision: str = setting(
        "auto", "Type of the tuned kernels' matrix products; auto is bfloat16 on a CPU that has it.",
        choices=("auto", "float32", "bfloat16"),
    )  # fmt: skip

    @property
    def policy(self) -> str:
        """The precision, by Keras' name for it."""
        return "mixed_bfloat16" if self.precision == "bfloat16" else "float32"


@dataclasses.dataclass(frozen=True)
class Baseline(Group):
    baseline_units: int = setting(325, "Units of a baseline's recurrent layers.", least=1)
    baseline_layers: int = setting(1, "Layers of the LSTM language model.", least=1)
    trained_words: int = setting(20_000, "Words that a baseline trains and can predict: the commonest.", least=1)
    embedding_dropout: float = setting(0.5, "Dropout on a baseline's word vectors.", least=0, most=0.99)
    summary: str = setting("state", "What a reader scores options against.", choices=("state", "attention"))
    losses: tuple[str, ...] = setting(("labelled",), "A reader's J_H and J_R.", choices=("labelled", "representative"))
    temperature: float = setting(2.0, "Softens the weights of J_R.", least=1e-3)
    tagger_units: int = setting(128, "Units of the tagger that gives those weights.", least=1)
    tagger_steps: int = setting(1100, "Steps to train the tagger.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.losses:
            raise ClozeError("--losses must name at least one loss")


@dataclasses.dataclass(frozen=True)
class Reading(Group):
    pretrained: str = setting("openai-community/gpt2", "A name on the Hugging Face hub, or a folder; or two, as A+B.")
    words_before: int = setting(30, "Words that GPT-2 reads before the blank.", least=0, most=200)
    words_after: int = setting(10, "Words that GPT-2 scores after the blank.", least=0, most=50)


@dataclasses.dataclass(frozen=True)
class Smoothing(Group):
    order: int = setting(4, "Order of the Kneser-Ney language model.", least=2, most=6)
    ngram_model: str = setting("", "An ARPA or KenLM binary file to use, in place of estimating one.")


@dataclasses.dataclass(frozen=True)
class States(Group):
    known_words: int = setting(60_000, "Words that MVR, LSA and PMI know: the commonest.", least=1)
    dimensions: int = setting(300, "Width of LSA's vectors, and k of MVR's dictionary.", least=1)
    smoothing_rates: tuple[float, ...] = setting((1.0, 0.3, 0.05), "MVR's rates.", least=1e-4, most=1)
    directions: int = setting(450, "Canonical directions that MVR's state keeps of each side.", least=1)
    sides: str = setting("both", "What MVR's state is made of. The paper's is left.", choices=("both", "left"))
    rounds: int = setting(4, "Times that CCA replaces MVR's dictionary.", least=0)
    round_steps: int = setting(2000, "Batches in a round.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.smoothing_rates:
            raise ClozeError("--smoothing_rates needs at least one rate")


@dataclasses.dataclass(frozen=True)
class Association(Group):
    stems: int = setting(12_000, "Word stems that PMI counts. Its size grows as the square.", least=1, most=30_000)


@dataclasses.dataclass(frozen=True)
class Prediction(Group):
    target_share: float = setting(0.3, "Share of a window's words that are predicted.", least=0.01, most=0.9)
    negatives: int = setting(1024, "Words to weigh each target against; one a window at least.", least=1)
    hidden_share: float = setting(0.04, "Share of a window's words that are read as blanks.", least=0, most=0.9)


@dataclasses.dataclass(frozen=True)
class Stacking(Group):
    counted: tuple[str, ...] = setting((), "Corpora whose n-gram counts a stack is given, one set for each.")
    extras: tuple[str, ...] = setting(
        ("repetition", "word", "states"),
        "A stack's other perspectives.",
        choices=("repetition", "likeness", "word", "states"),
    )
    weight_decay: float = setting(0.3, "A stack's decoupled weight decay.", least=0)
    passage_step: int = setting(1, "A stack trains on every Nth labelled passage.", least=1)


@dataclasses.dataclass(frozen=True)
class Mixture(Group):
    parts: tuple[str, ...] = setting((), "Earlier rows: the two of Eq 8, those of a stack, or the one that is reread.")
    beta: float = setting(0.5, "Beta of Eq 8: the weight of the first part.", least=0, most=1)


@dataclasses.dataclass(frozen=True)
class Settings:
    """One row's settings. A model reads only the groups that concern it."""

    sources: Sources = dataclasses.field(default_factory=Sources)
    network: Network = dataclasses.field(default_factory=Network)
    sampling: Sampling = dataclasses.field(default_factory=Sampling)
    schedule: Schedule = dataclasses.field(default_factory=Schedule)
    arithmetic: Arithmetic = dataclasses.field(default_factory=Arithmetic)
    baseline: Baseline = dataclasses.field(default_factory=Baseline)
    reading: Reading = dataclasses.field(default_factory=Reading)
    smoothing: Smoothing = dataclasses.field(default_factory=Smoothing)
    states: States = dataclasses.field(default_factory=States)
    association: Association = dataclasses.field(default_factory=Association)
    prediction: Prediction = dataclasses.field(default_factory=Prediction)
    stacking: Stacking = dataclasses.field(default_factory=Stacking)
    mixture: Mixture = dataclasses.field(default_factory=Mixture)

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{name: group.pick(values) for name, group in vars(cls()).items()})

    @classmethod
    def fields(cls) -> Iterator[dataclasses.Field[Any]]:
        for group in vars(cls()).values():
            yield from dataclasses.fields(group)

    def only(self, *names: str) -> dict[str, Any]:
        values = flatten(*vars(self).values())
        return {name: values[name] for name in names}


def flatten(*groups: Group) -> dict[str, Any]:
    """Settings by their flag names."""
    return {name: value for group in groups for name, value in vars(group).items()}
