"""Trains a passage reader with Xie et al.'s losses: J_H on the teachers' blanks, J_R on every token, or both."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze.layers.pointer import IMPOSSIBLE
from cloze.layers.softmax import sampled_log_probabilities
from cloze.models.baselines.reader import Reader, build_tagger
from cloze.models.baselines.whole_passages import WholePassages
from cloze.models.mpnet.stream import stream
from cloze.settings import flatten
from cloze.text.batches import Batcher
from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import Questions
from cloze.text.vocabulary import UNKNOWN, Vocabulary
from cloze.training import loop
from cloze.training.recipes.network import NetworkRecipe
from cloze.training.step import Batch, Stepper, Task, cross_entropy

_VARYING = {"words": [1], "filled": [1], "tags": [1], "positions": [1], "answers": [1], "options": [1, 3]}

_Tag = Callable[[np.ndarray], tf.Tensor]


class _Passages:
    """A split's passages as batches: a Reader's inputs, the "answers", the "filled" text and the tagger's "tags"."""

    def __init__(self, questions: Questions, vocabulary: Vocabulary, seed: int) -> None:
        self._whole, self._rows, self._seed = WholePassages(questions), vocabulary.rows(questions.corpus.words), seed
        self._batcher = Batcher(questions.corpus.words, questions.phrases, vocabulary, None)
        self._tags: dict[int, np.ndarray] = {}

    def batches(self, rows: int, numbers: range) -> tf.data.Dataset:
        def draw(rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
            return self._batch(self._whole.draw(rows, rng)) | {"offsets": rng.random(rows, np.float32)}

        return stream(draw, rows, self._seed, numbers, _VARYING)

    def tag(self, tagger: _Tag) -> float:
        """Keeps each token's logit. Returns F1, when as many tokens are tagged as teachers blanked out."""
        blanked = {}
        for numbers in self._whole.in_turn():
            batch = self._batch(numbers)
            for number, words, logits in zip(numbers, batch["words"], tagger(batch["filled"]).numpy(), strict=True):
                self._tags[number], blanked[number] = logits[words != BOUNDARY], words[words != BOUNDARY] == BLANK
        logits, truth = (np.concatenate([each[number] for number in blanked]) for each in (self._tags, blanked))
        return 100 * float(truth[np.argsort(logits)[-truth.sum() :]].mean())

    def _batch(self, numbers: np.ndarray) -> dict[str, np.ndarray]:
        examples = self._whole.examples(numbers)
        tags = np.full(examples.windows.shape, IMPOSSIBLE, np.float32)
        for row, own in zip(tags, (self._tags.get(number, ()) for number in numbers), strict=True):
            row[: len(own)] = own
        more = {"filled": self._rows[self._whole.filled(examples)], "tags": tags, "answers": examples.answers}
        inputs = self._batcher.inputs(examples) | more
        return {name: inputs[name] for name in _VARYING}


class Recipe(NetworkRecipe):
    def asked(self) -> dict[str, Any]:
        given = self.settings
        own = given.only("vectors", "vocabulary_size", "leak_filter", "negatives")
        return own | flatten(given.baseline, given.schedule, given.arithmetic)

    def fit(self, run: Path) -> dict[str, Any]:
        given = self.settings
        questions = Questions.encode(self.store.labelled(given.sources.leak_filter))
        words = np.concatenate([questions.corpus.tokens, questions.phrases[questions.options].ravel()])
        vectors = self.start(questions.corpus.words, np.bincount(words), given.baseline.trained_words)
        with self.devices.strategy.scope():
            model = Reader(given.baseline, self.arithmetic, vectors)
        training = _Passages(questions, model.vocabulary, given.schedule.seed)
        tagging = self._tag(training, model, run / "tagger") if "representative" in given.baseline.losses else None
        task = Task(model.network, training.batches, functools.partial(self._loss, model.network))
        facts = self.train(model, Stepper(task, given.schedule, self.devices), run)
        if tagging:
            facts |= {"tagger_f1": tagging["validation"], "minutes": facts["minutes"] + tagging["minutes"]}
        return facts

    def _loss(self, network: keras.Model, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        baseline = self.settings.baseline
        outputs = network({name: batch[name] for name in network.input}, training=True)
        labelled, questions = cross_entropy(outputs["logits"], batch["answers"])  # J_H
        losses = [labelled] if "labelled" in baseline.losses else []
        if "representative" in baseline.losses:  # J_R
            table, filled = network.get_layer("embedding").tuned_vectors, tf.reshape(batch["filled"], [-1])
            predicted = tf.reshape(outputs["predicted"], (-1, table.shape[1]))
            targets, samples = tf.where(filled < table.shape[0], filled, UNKNOWN), self.settings.prediction.negatives
            values = sampled_log_probabilities(predicted, table, targets, samples, batch["offsets"][0])
            losses.append(
                -tf.reduce_sum(tf.nn.softmax(tf.reshape(batch["tags"], [-1]) / baseline.temperature) * values)
            )
        return tf.add_n(losses), questions

    def _tag(self, training: _Passages, model: Reader, run: Path) -> dict[str, Any]:
        """Trains a tagger of the teachers' blanks, and has it tag the training passages."""
        given = self.settings
        with self.devices.strategy.scope():
            tagger = build_tagger(given.baseline, self.arithmetic, model.vectors)
        valid = _Passages(Questions.encode(self.store.splits["valid"]), model.vocabulary, given.schedule.seed)
        tag = tf.function(tagger, [tf.TensorSpec((None, None), tf.int32)])

        def loss(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
            real, blanked = batch["words"] != BOUNDARY, tf.cast(batch["words"] == BLANK, tf.float32)
            losses = tf.nn.sigmoid_cross_entropy_with_logits(blanked, tagger(batch["filled"], training=True))
            return tf.reduce_mean(losses[real]), tf.reduce_sum(blanked)

        steps = min(given.baseline.tagger_steps, given.schedule.max_steps)
        schedule = dataclasses.replace(given.schedule, max_steps=steps)
        stepper = Stepper(Task(tagger, training.batches, loss), schedule, self.devices)
        facts = loop.train(stepper, run, lambda: {"accuracy": valid.tag(tag)}, {})
        for weight in tagger.weights:  # only the chief knows which weights validated best
            weight.assign(self.devices.from_chief(weight.numpy()))
        training.tag(tag)
        return facts
