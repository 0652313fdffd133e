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

from cloze.data.corpus import BOUNDARY
from cloze.data.vectors import Vectors
from cloze.layers.baselines import BilinearAttention, MeanVectorScores, Surroundings
from cloze.layers.embedding import WordEmbedding
from cloze.layers.encoders import ContextEncoder
from cloze.models.weights import load_weights
from cloze.passage import Passage, blanks_of
from cloze.pipeline.batches import Batcher
from cloze.pipeline.passages import WholePassages
from cloze.pipeline.questions import ABSENT, Questions
from cloze.pipeline.vocabulary import SPECIAL_WORDS, Vocabulary
from cloze.settings import Baseline

_BATCH = 32


def embedding(settings: Baseline, vectors: Vectors) -> WordEmbedding:
    words, dimensions = vectors.matrix.shape
    layer = WordEmbedding(words, dimensions, len(SPECIAL_WORDS) + settings.trained_words, name="embedding")
    layer.build(None)
    layer.assign(vectors.matrix)
    return layer


def _encode(settings: Baseline, embed: WordEmbedding, words: Any) -> Any:
    dropped = keras.layers.Dropout(settings.embedding_dropout)(embed(words))
    return ContextEncoder(settings.baseline_units, 0, name="context")(dropped, ops.not_equal(words, BOUNDARY))


def build_tagger(settings: Baseline, vectors: Vectors) -> keras.Model:
    """From filled-in words, (batch, length), to the logit that a teacher would blank each one out."""
    words = keras.Input((None,), dtype="int32")
    states = _encode(settings, embedding(settings, vectors), words)
    return keras.Model(words, keras.layers.Dense(1, name="output")(states)[..., 0])


class Reader:
    """Its network gives the options' "logits", and W r_i for every token as "predicted"."""

    def __init__(self, settings: Baseline, vectors: Vectors) -> None:
        self.vectors, self.vocabulary = vectors, Vocabulary(vectors.words)
        ranks = {"words": 2, "positions": 2, "options": 4}
        inputs = {name: keras.Input((None,) * (rank - 1), dtype="int32", name=name) for name, rank in ranks.items()}
        words, positions, options = inputs.values()
        embed, project = embedding(settings, vectors), keras.layers.Dense(vectors.matrix.shape[1], name="output")
        states = _encode(settings, embed, words)
        around = Surroundings()(states)
        blanks = ops.take_along_axis(around, positions[..., None], axis=1)
        if settings.summary == "attention":
            blanks = BilinearAttention(name="attention")(blanks, states, ops.not_equal(words, BOUNDARY))
        logits = MeanVectorScores()(project(blanks), embed(options), ops.not_equal(options, BOUNDARY))
        self.network = keras.Model(inputs, {"logits": logits, "predicted": project(around)})
        signature = {name: tf.TensorSpec((None,) * rank, tf.int32) for name, rank in ranks.items()}
        self._predict = tf.function(lambda batch: tf.nn.softmax(self.network(batch)["logits"]), [signature])

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        whole, rows = WholePassages(questions), []
        batcher = Batcher(questions.corpus.words, questions.phrases, self.vocabulary, None)
        for start in range(0, len(whole), _BATCH):
            examples = whole.examples(np.arange(start, min(start + _BATCH, len(whole))))
            inputs = batcher.inputs(examples)
            probabilities = self._predict({name: inputs[name] for name in self.network.input}).numpy()
            rows += list(probabilities[examples.options[..., 0] != ABSENT].astype(np.float64))
        return [row[: len(blank.options)] for blank, row in zip(blanks_of(passages), rows, strict=True)]


def load(folder: Path, settings: Mapping[str, Any]) -> Reader:
    model = Reader(Baseline.pick(settings), Vectors.load(folder))
    load_weights(model.network, folder)
    return model
