"""Reads out MPNet's attention and n-gram counts."""

import itertools
from collections.abc import Iterator, Sequence

import keras
import numpy as np

from cloze.models.explanation import Explanation, Support
from cloze.models.mpnet.batches import Batches
from cloze.ngrams.index import CONTEXTS
from cloze.passage import Blank
from cloze.text.batches import spell
from cloze.text.corpus import BOUNDARY
from cloze.text.questions import ABSENT


def explain(network: keras.Model, batches: Batches, blanks: Sequence[Blank]) -> list[Explanation]:
    """One for each blank. That of a question with several gaps runs through them in turn."""
    gaps = _supports_by_gap(network, batches)
    explanations = []
    for blank in blanks:
        by_option = zip(*itertools.islice(gaps, blank.gaps), strict=True)
        explanations.append(Explanation([_joined(supports) for supports in by_option]))
    return explanations


def _joined(supports: Sequence[Support]) -> Support:
    attention = [pair for support in supports for pair in support.attention]
    ngrams = [pair for support in supports for pair in support.ngrams]
    return Support(attention, ngrams)


def _supports_by_gap(network: keras.Model, batches: Batches) -> Iterator[list[Support]]:
    words = batches.questions.corpus.words
    for number in range(len(batches)):
        examples, inputs = batches[number]
        attention = _attention(network, inputs)
        for row, window in enumerate(examples.windows):
            text = spell(window, words)
            phrases = examples.options[row, 0]
            supports = []
            for slot, phrase in enumerate(phrases[phrases != ABSENT]):
                option = spell(batches.questions.phrases[phrase], words)
                ngrams = _ngrams(text, examples.positions[row, 0], option, inputs["counts"][row, 0, slot])
                weights = list(zip(text, attention[row, slot].tolist(), strict=False))
                supports.append(Support(weights, ngrams if batches.has_counts else []))
            yield supports


def _attention(network: keras.Model, inputs: dict[str, np.ndarray]) -> np.ndarray:
    """Alpha of Eq 2, (batch, options, window). The last axis is empty if the network has no attentive reader."""
    if not any(layer.name == "attentive_reader" for layer in network.layers):
        batch, _, options, _ = inputs["options"].shape
        return np.zeros((batch, options, 0))
    encode = keras.Model(network.input, [network.get_layer(name).output for name in ("context", "candidates")])
    states, candidates = encode(inputs)
    return network.get_layer("attentive_reader").attention(states, inputs["words"] != BOUNDARY, candidates).numpy()


def _ngrams(text: list[str], position: int, option: list[str], counts: np.ndarray) -> list[tuple[str, int]]:
    ngrams = []
    for (before, after), count in zip(CONTEXTS, counts, strict=True):
        if before <= position and position + after < len(text):
            ngram = [*text[position - before : position], *option, *text[position + 1 : position + 1 + after]]
            ngrams.append((" ".join(ngram), int(count)))
    return ngrams
