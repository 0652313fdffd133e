"""Table 3: Eq 6's probability of blanking some words, for each row's background text."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cloze.data.store import Store
from cloze.errors import ClozeError
from cloze.experiment.definition import Experiment, Row
from cloze.models.mpnet.stream import Sampler
from cloze.text.batches import spell
from cloze.text.questions import Questions
from cloze.text.tokenizer import nltk_tokens


def sampling_table(experiment: Experiment, store: Store) -> dict[str, Any]:
    rows = [_row(row, store, experiment.words) for row in experiment.rows]
    return {"title": experiment.title, "note": experiment.note, "words": experiment.words, "rows": rows}


def _row(row: Row, store: Store, paper: Mapping[str, float]) -> dict[str, Any]:
    """A word that is never an option is not in V, and has no probability."""
    sources = row.settings.sources
    if not sources.background:
        raise ClozeError(f"The row {row.name!r} needs a background to sample from")
    questions = Questions.encode(store.labelled(sources.leak_filter))
    sampler = Sampler(questions, store.background_texts(sources), row.settings.sampling, row.settings.network.window)
    phrases = (tuple(spell(phrase, sampler.words)) for phrase in questions.phrases)
    known = dict(zip(phrases, sampler.probabilities.tolist(), strict=True))
    found = {word: known.get(tuple(nltk_tokens(word))) for word in paper}
    ratios = [np.log(value / paper[word]) for word, value in found.items() if value]
    factor = round(float(np.exp(np.abs(ratios).mean())), 2) if ratios else None
    return {"name": row.name, "probabilities": found, "factor": factor}
