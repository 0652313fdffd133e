"""Table 3: Eq 6's probability of blanking some words, for each row's background text."""

from collections.abc import Mapping

import numpy as np

from cloze.data.store import Store
from cloze.errors import ClozeError
from cloze.experiment.definition import Experiment, Row
from cloze.models.mpnet.sampler import Sampler
from cloze.models.mpnet.settings import MPNetSettings
from cloze.reports.results import SamplingResults, SamplingRow
from cloze.text.batches import spell
from cloze.text.tokenizer import nltk_tokens


def sampling_table(experiment: Experiment, store: Store) -> SamplingResults:
    rows = tuple(_sampling_row(row, store, experiment.words) for row in experiment.rows)
    return SamplingResults(experiment.title, experiment.note, experiment.words, rows)


def sampler_of(row: Row, store: Store) -> Sampler:
    if not isinstance(row.settings, MPNetSettings) or not row.settings.text.background:
        raise ClozeError(f"The row {row.name!r} must be a SemiMPNet: it needs a --background to sample from")
    return Sampler.from_settings(row.settings, store)


def _sampling_row(row: Row, store: Store, paper: Mapping[str, float]) -> SamplingRow:
    """A word that is never an option is not in V, and has no probability."""
    sampler = sampler_of(row, store)
    phrases = [tuple(spell(phrase, sampler.words)) for phrase in sampler.questions.phrases]
    probability_of = dict(zip(phrases, sampler.probabilities.tolist(), strict=True))
    probabilities = {word: probability_of.get(tuple(nltk_tokens(word))) for word in paper}
    log_ratios = [np.log(value / paper[word]) for word, value in probabilities.items() if value]
    factor = round(float(np.exp(np.abs(log_ratios).mean())), 2) if log_ratios else None
    return SamplingRow(row.name, probabilities, factor)
