"""Reads out MPNet's attention and n-gram counts."""

import itertools
from collections.abc import Iterator, Sequence

import keras
import numpy as np

from cloze.models.explanation import Explanation, Support
from cloze.ngrams.index import CONTEXTS
from cloze.passage import Blank
from cloze.text.batches import Batches, spell
from cloze.text.corpus import BOUNDARY
from cloze.text.questions import ABSENT


def explain(network: keras.Model, batches: Batches, blanks: Sequence[Blank]) -> list[Explanation]:
    """One for each blank. That of a question with several gaps runs through them in turn."""
    gaps = _gaps(network, batches)
    explanations = []
    for blank in blanks:
        by_option = zip(*itertools.islice(gaps, blank.gaps), strict=True)
        joined = [
            Support([a for e in own for a in e.attention], [n for e in own for n in e.ngrams]) for own in by_option
        ]
        explanations.append(Explanation(joined))
    return explanations


def _gaps(network: keras.Model, batches: Batches) -> Iterator[list[Support]]:
    encode = keras.Model(network.input, [network.get_layer(name).output for name in ("context", "candidates")])
    words, phrases = batches.questions.corpus.words, batches.questions.phrases

    for examples, inputs in map(batches.__getitem__, range(len(batches))):
        weights = np.zeros((*examples.options[:, 0].shape, 0))
        if any(layer.name == "attentive_reader" for layer in network.layers):
            states, candidates = encode(inputs)
            reader = network.get_layer("attentive_reader")
            weights = reader.attention(states, inputs["words"] != BOUNDARY, candidates).numpy()
        for row, (window, (at,), (options,), _) in enumerate(zip(*examples, strict=True)):
            text, evidence = spell(window, words), []
            for slot, phrase in enumerate(options[options != ABSENT]):
                option = spell(phrases[phrase], words)
                ngrams = [
                    (
                        " ".join([*text[at - before : at], *option, *text[at + 1 : at + 1 + after]]),
                        int(count),
                    )
                    for (before, after), count in zip(CONTEXTS, inputs["counts"][row, 0, slot], strict=True)
                    if batches.counted and before <= at and at + after < len(text)
                ]
                evidence.append(Support(list(zip(text, weights[row, slot].tolist(), strict=False)), ngrams))
            yield evidence
