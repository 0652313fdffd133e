"""Table 2's LSTM and Stanford Attentive Reader, and the tagger behind Representativeness. All read whole passages.

As in Xie et al.'s released code, the "LSTM" is a GRU.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from cloze import hardware
from cloze.layers.embedding import WordEmbedding
from cloze.layers.encoders import Beside, encode_context
from cloze.models.baselines.layers import BilinearAttention, MeanVectorScores
from cloze.models.baselines.whole_passages import WholePassages
from cloze.passage import Passage, blanks_of
from cloze.settings import Arithmetic, Baseline
from cloze.text.batches import Batcher
from cloze.text.corpus import BOUNDARY
from cloze.text.questions import ABSENT, Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import SPECIAL_WORDS, Vocabulary
from cloze.training.weights import load_weights


def embedding(settings: Baseline, vectors: Vectors) -> WordEmbedding:
    words, dimensions = vectors.matrix.shape
    layer = WordEmbedding(words, dimensions, len(SPECIAL_WORDS) + settings.trained_words, name="embedding")
    layer.build(None)
    layer.assign(vectors.matrix)
    return layer


def _encode(settings: Baseline, arithmetic: Arithmetic, embed: WordEmbedding, words: Any, units: int) -> Any:
    dropout = keras.layers.Dropout(settings.embedding_dropout)
    return encode_context(lambda ids: dropout(embed(ids)), words, units, 0, arithmetic)


def build_tagger(settings: Baseline, arithmetic: Arithmetic, vectors: Vectors) -> keras.Model:
    """From filled-in words, (batch, length), to the logit that a teacher would blank each one out."""
    words = keras.Input((None,), dtype="int32")
    states = _encode(settings, arithmetic, embedding(settings, vectors), words, settings.tagger_units)
    return keras.Model(words, keras.layers.Dense(1, name="output")(states)[..., 0])


class Reader:
    """Its network gives the options' "logits", and W r_i for every token as "predicted"."""

    def __init__(self, settings: Baseline, arithmetic: Arithmetic, vectors: Vectors) -> None:
        self.vectors, self.vocabulary, dtype = vectors, Vocabulary(vectors.words), arithmetic.policy
        ranks = {"words": 2, "positions": 2, "options": 4}
        inputs = {name: keras.Input((None,) * (rank - 1), dtype="int32", name=name) for name, rank in ranks.items()}
        words, positions, options = inputs.values()
        embed, beside = embedding(settings, vectors), Beside(dtype=dtype)
        project = keras.layers.Dense(embed.dimensions, kernel_initializer="zeros", dtype=dtype, name="output")
        states = _encode(settings, arithmetic, embed, words, settings.baseline_units)
        blanks, tokens = beside(states, positions), beside(states, ops.cumsum(ops.ones_like(words), 1) - 1)
        if settings.summary == "attention":
            blanks = BilinearAttention(dtype=dtype, name="attention")(blanks, states, ops.not_equal(words, BOUNDARY))
        logits = MeanVectorScores()(project(blanks), embed(options), ops.not_equal(options, BOUNDARY))
        self.network = keras.Model(inputs, {"logits": logits, "predicted": project(tokens)})
        signature = {name: tf.TensorSpec((None,) * rank, tf.int32) for name, rank in ranks.items()}
        self._predict = tf.function(lambda batch: tf.nn.softmax(self.network(batch)["logits"]), [signature])

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        whole, rows = WholePassages(questions), {}
        batcher = Batcher(questions.corpus.words, questions.phrases, self.vocabulary, None)
        for numbers in whole.in_turn():
            examples = whole.examples(numbers)
            inputs = batcher.inputs(examples)
            probabilities = self._predict({name: inputs[name] for name in self.network.input}).numpy()
            for number, own, options in zip(numbers, probabilities, examples.options, strict=True):
                rows[number] = own[options[:, 0] != ABSENT].astype(np.float64)
        ordered = (row for number in range(len(whole)) for row in rows[number])
        return [row[: len(blank.options)] for blank, row in zip(blanks_of(passages), ordered, strict=True)]


def load(folder: Path, settings: Mapping[str, Any]) -> Reader:
    model = Reader(Baseline.pick(settings), hardware.for_saved(settings), Vectors.load(folder))
    load_weights(model.network, folder)
    return model
