"""SemiMPNet's constructed questions, as records in CLOTH's form."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cloze.models.mpnet.sampler import Sampler
from cloze.passage import LETTERS
from cloze.text.batches import Batcher, Examples
from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import ABSENT
from cloze.text.vocabulary import Vocabulary

_BATCH = 256


def constructed_records(sampler: Sampler, count: int, seed: int) -> Iterator[dict[str, Any]]:
    """One for each window. A smaller `count` gives the first records of a larger one."""
    batcher = Batcher(sampler.words, sampler.questions.phrases, Vocabulary([]))
    rng = np.random.default_rng(seed)
    for start in range(0, count, _BATCH):
        examples = sampler.constructed(_BATCH, rng)
        for row in range(min(_BATCH, count - start)):
            yield _record(examples, row, batcher)


def _record(examples: Examples, row: int, batcher: Batcher) -> dict[str, Any]:
    words = []
    for word in examples.windows[row]:
        if word == BLANK:
            words.append("_")
        elif word != BOUNDARY:
            words.append(batcher.words[word].replace("_", "-"))  # an underscore would read as one more blank
    slots = [slot for slot in np.argsort(examples.positions[row]) if examples.answers[row, slot] != ABSENT]
    return {
        "article": " ".join(words),
        "options": [batcher.spell_options(examples.options[row, slot]) for slot in slots],
        "answers": [LETTERS[examples.answers[row, slot]] for slot in slots],
    }
