"""Trains a passage reader with Xie et al.'s losses: J_H on the teachers' blanks, J_R on every token, or both."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze.data.corpus import BLANK, BOUNDARY
from cloze.layers.baselines import word_log_probabilities
from cloze.models.baselines.reader import Reader, build_tagger
from cloze.pipeline.batches import Batcher
from cloze.pipeline.passages import WholePassages
from cloze.pipeline.questions import Questions
from cloze.pipeline.stream import stream
from cloze.pipeline.vocabulary import UNKNOWN, Vocabulary
from cloze.settings import flatten
from cloze.training import loop
from cloze.training.recipes.network import NetworkRecipe
from cloze.training.step import Batch, Batches, Stepper, Task, cross_entropy

_VARYING = {"words": [1], "filled": [1], "positions": [1], "answers": [1], "options": [1, 3]}


class _Passages:
    """A split's passages as batches: a Reader's inputs, the "answers", and the "filled" text."""

    def __init__(self, questions: Questions, vocabulary: Vocabulary) -> None:
        self.whole, self._rows = WholePassages(questions), vocabulary.rows(questions.corpus.words)
        self._batcher = Batcher(questions.corpus.words, questions.phrases, vocabulary, None)

    def batch(self, numbers: np.ndarray) -> dict[str, np.ndarray]:
        examples = self.whole.examples(numbers)
        inputs = self._batcher.inputs(examples) | {"filled": self._rows[self.whole.filled(examples)]}
        return {name: (inputs | {"answers": examples.answers})[name] for name in _VARYING}

    def draw(self, rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return self.batch(rng.integers(len(self.whole), size=rows))


class Recipe(NetworkRecipe):
    def asked(self) -> dict[str, Any]:
        given = self.settings
        return given.only("vectors", "vocabulary_size", "leak_filter") | flatten(given.baseline, given.schedule)

    def fit(self, run: Path) -> dict[str, Any]:
        given = self.settings
        questions = Questions.encode(self.store.labelled(given.sources.leak_filter))
        words = np.concatenate([questions.corpus.tokens, questions.phrases[questions.options].ravel()])
        vectors = self.start(questions.corpus.words, np.bincount(words), given.baseline.trained_words)
        with self.devices.strategy.scope():
            model = Reader(given.baseline, vectors)
            tagger = build_tagger(given.baseline, vectors) if "representative" in given.baseline.losses else None
        training = _Passages(questions, model.vocabulary)

        def batches(rows: int, numbers: range) -> tf.data.Dataset:
            return stream(training.draw, rows, given.schedule.seed, numbers, _VARYING)

        tagging = self._train_tagger(tagger, model.vocabulary, batches, run / "tagger") if tagger else None
        task = Task(model.network, batches, functools.partial(self._loss, model.network, tagger))
        facts = self.train(model, Stepper(task, given.schedule, self.devices), run)
        if tagging:
            facts |= {"tagger_f1": tagging["validation"], "minutes": facts["minutes"] + tagging["minutes"]}
        return facts

    def _loss(self, network: keras.Model, tagger: keras.Model | None, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        baseline = self.settings.baseline
        outputs = network({name: batch[name] for name in network.input}, training=True)
        labelled, questions = cross_entropy(outputs["logits"], batch["answers"])  # J_H
        losses = [labelled] if "labelled" in baseline.losses else []
        if tagger:  # J_R
            real, table = batch["filled"] != BOUNDARY, network.get_layer("embedding").tuned_vectors
            weights = tf.nn.softmax(tf.stop_gradient(tagger(batch["filled"]))[real] / baseline.temperature)
            targets = tf.where(batch["filled"] < table.shape[0], batch["filled"], UNKNOWN)[real]
            losses.append(-tf.reduce_sum(weights * word_log_probabilities(outputs["predicted"][real], table, targets)))
        return tf.add_n(losses), questions

    def _train_tagger(self, tagger: keras.Model, vocabulary: Vocabulary, batches: Batches, run: Path) -> dict[str, Any]:
        valid = _Passages(Questions.encode(self.store.splits["valid"]), vocabulary)
        tag = tf.function(tagger, [tf.TensorSpec((None, None), tf.int32)])

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            real, blanked = batch["words"] != BOUNDARY, tf.cast(batch["words"] == BLANK, tf.float32)
            losses = tf.nn.sigmoid_cross_entropy_with_logits(blanked, tagger(batch["filled"], training=True))
            return tf.reduce_mean(losses[real]), tf.reduce_sum(blanked)

        def validate() -> dict[str, float]:
            """F1, when as many tokens are tagged as teachers blanked out."""
            logits, blanked = [], []
            for numbers in np.array_split(np.arange(len(valid.whole)), -(-len(valid.whole) // 32)):
                batch = valid.batch(numbers)
                logits += tag(batch["filled"]).numpy()[batch["words"] != BOUNDARY].tolist()
                blanked += (batch["words"] == BLANK)[batch["words"] != BOUNDARY].tolist()
            return {"accuracy": 100 * float(np.array(blanked)[np.argsort(logits)[-sum(blanked) :]].mean())}

        schedule = dataclasses.replace(
            self.settings.schedule, max_steps=min(self.settings.baseline.tagger_steps, self.settings.schedule.max_steps)
        )
        facts = loop.train(Stepper(Task(tagger, batches, loss), schedule, self.devices), run, validate, {})
        for weight in tagger.weights:  # only the chief knows which weights validated best
            weight.assign(self.devices.from_chief(weight.numpy()))
        return facts
