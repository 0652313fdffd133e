"""Recognises the runs and results of format 1, whose keys held neither the code nor the training questions."""

from collections.abc import Mapping
from typing import Any

from cloze import storage
from cloze.experiment.runs import Identity, key_of
from cloze.models.interface import KindSettings
from cloze.reports.results import RowResult

_SETTINGS = frozenset(
    """background background_words baseline_layers baseline_units batch_size beta blanks_per_window clip_norm counted
    dilation_rates dimensions directions dropout embedding_dropout exploration extras filter_width filters gamma
    hidden_share hidden_units initial_scale kernels known_words labelled_share leak_filter learning_rates losses
    max_steps negatives ngram_corpus ngram_words passage_step perspectives precision rate_boundaries replicas
    round_steps rounds seed sides smoothing_rates summary tagger_steps tagger_units target_share temperature
    trained_words tuned_words validate_every vectors vocabulary_size weight_decay window""".split()  # noqa: SIM905
)
DEFAULT_NGRAM_WORDS = 200_000_000
UNRECORDED_INPUTS = ("questions", "pretrained")


def run_keys(identity: Identity, settings: KindSettings, dataset_name: str) -> list[str]:
    """The keys that this run may have had. There are none if it uses a setting that format 1 lacked."""
    defaults = {name: declaration.default for name, declaration in settings.declarations().items()}
    if any(value != defaults[name] for name, value in identity.settings.items() if name not in _SETTINGS):
        return []
    values = {name: value for name, value in identity.settings.items() if name in _SETTINGS}
    also_recorded: dict[str, dict[str, Any]] = {
        "mpnet": {"dataset": dataset_name},
        "reader": {"baseline_layers": 1},
        "mvr": {"clip_norm": settings.all_values().get("clip_norm")},
    }
    values |= also_recorded.get(identity.kind, {})
    alternatives = [values]
    if values.get("ngram_words") == 0:  # the corpus's digest still has to agree
        alternatives.append(values | {"ngram_words": DEFAULT_NGRAM_WORDS})
    corpora = {label: about for label, about in identity.corpora.items() if label not in UNRECORDED_INPUTS}
    return [_key(identity.kind, alternative, corpora, identity.dataset) for alternative in alternatives]


def is_of_dataset(result: RowResult, dataset_digest: str) -> bool:
    return key_of(result.first.model) == _key(result.kind, result.settings, result.first.corpora, dataset_digest)


def _key(kind: str, settings: Mapping[str, Any], corpora: Mapping[str, Any], dataset_digest: str) -> str:
    return storage.digest([{"kind": kind, "settings": settings, "corpora": corpora}, dataset_digest])
