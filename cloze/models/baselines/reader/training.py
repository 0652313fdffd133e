"""Trains a reader with Xie et al.'s losses: J_H on the teachers' blanks, J_R on every token, or both."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze.layers.masks import IMPOSSIBLE
from cloze.layers.softmax import sampled_log_probabilities
from cloze.models import fitting
from cloze.models.baselines.reader.network import build_tagger
from cloze.models.baselines.reader.scorer import Reader
from cloze.models.baselines.reader.settings import ReaderSettings
from cloze.models.baselines.reader.whole_passages import WholePassages
from cloze.models.interface import Job
from cloze.text.batches import Batcher
from cloze.text.corpus import BLANK, BOUNDARY
from cloze.text.questions import Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary
from cloze.training import loop
from cloze.training.step import Batch, Loss, Stepper, Task, cross_entropy
from cloze.training.stream import stream

_VARYING_AXES = {"words": [1], "filled": [1], "tags": [1], "positions": [1], "answers": [1], "options": [1, 3]}


def train(job: Job[ReaderSettings]) -> dict[str, Any]:
    settings = job.settings
    seed = settings.schedule.seed
    questions = Questions.encode(job.store.labelled(settings.questions.leak_filter))
    option_words = questions.phrases[questions.options].ravel()
    counts = np.bincount(np.concatenate([questions.corpus.tokens, option_words]))
    trained_words = settings.sizes.trained_words
    vectors = fitting.starting_vectors(settings.start, job.store, questions.corpus.words, counts, trained_words, seed)
    fitting.seed_everything(seed)
    with job.devices.strategy.scope():
        model = Reader(settings, settings.hardware.choose(), vectors)

    passages = TaggedPassages(questions, model.vocabulary, seed)
    tagger_facts = _train_tagger(job, passages, vectors) if settings.has_tagger else None
    task = Task(model.network, passages.batches, functools.partial(_loss, settings, model.network))
    facts = fitting.fit(job, task, model, vectors)
    if tagger_facts:
        facts["tagger_f1"] = tagger_facts["validation"]
        facts["minutes"] += tagger_facts["minutes"]
    return facts


class TaggedPassages:
    """A split's passages as batches: a Reader's inputs, the "answers", the "filled" text and the tagger's "tags"."""

    def __init__(self, questions: Questions, vocabulary: Vocabulary, seed: int) -> None:
        self._passages = WholePassages(questions)
        self._rows = vocabulary.rows(questions.corpus.words)
        self._seed = seed
        self._batcher = Batcher(questions.corpus.words, questions.phrases, vocabulary)
        self._tags: dict[int, np.ndarray] = {}

    def batches(self, batch_size: int, numbers: range) -> tf.data.Dataset:
        return stream(self._draw, self._seed, batch_size, numbers, varying_axes=_VARYING_AXES)

    def tag(self, tagger: Callable[[np.ndarray], tf.Tensor]) -> float:
        """Keeps each token's logit. Returns F1, when as many tokens are tagged as teachers blanked out."""
        all_logits = []
        all_words = []
        for numbers in self._passages.in_turn():
            batch = self._batch(numbers)
            for number, words, logits in zip(numbers, batch["words"], tagger(batch["filled"]).numpy(), strict=True):
                self._tags[number] = logits[words != BOUNDARY]
                all_logits.append(self._tags[number])
                all_words.append(words[words != BOUNDARY])
        is_blank = np.concatenate(all_words) == BLANK
        tagged = np.argsort(np.concatenate(all_logits))[-is_blank.sum() :]
        return 100 * float(is_blank[tagged].mean())

    def _draw(self, batch_size: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        batch = self._batch(self._passages.draw(batch_size, rng))
        return batch | {"offsets": rng.random(batch_size, np.float32)}

    def _batch(self, numbers: np.ndarray) -> dict[str, np.ndarray]:
        examples = self._passages.examples(numbers)
        tags = np.full(examples.windows.shape, IMPOSSIBLE, np.float32)
        for row, number in zip(tags, numbers, strict=True):
            logits = self._tags.get(number, ())
            row[: len(logits)] = logits
        filled = self._rows[self._passages.filled(examples)]
        return self._batcher.inputs(examples) | {"filled": filled, "tags": tags, "answers": examples.answers}


def _loss(settings: ReaderSettings, network: keras.Model, batch: Batch) -> Loss:
    outputs = network({name: batch[name] for name in network.input}, training=True)
    labelled = cross_entropy(outputs["logits"], batch["answers"])  # J_H
    terms = [labelled.mean] if "labelled" in settings.losses else []
    if settings.has_tagger:  # J_R
        table = network.get_layer("embedding").tuned_vectors
        predicted = tf.reshape(outputs["predicted"], (-1, table.shape[1]))
        filled = tf.reshape(batch["filled"], [-1])
        targets = tf.where(filled < table.shape[0], filled, UNKNOWN)
        values = sampled_log_probabilities(predicted, table, targets, settings.sizes.negatives, batch["offsets"][0])
        weights = tf.nn.softmax(tf.reshape(batch["tags"], [-1]) / settings.temperature)
        terms.append(-tf.reduce_sum(weights * values))
    return labelled._replace(mean=tf.add_n(terms))


def _train_tagger(job: Job[ReaderSettings], passages: TaggedPassages, vectors: Vectors) -> dict[str, Any]:
    """Trains a tagger of the teachers' blanks, and has it tag the training passages."""
    settings = job.settings
    with job.devices.strategy.scope():
        tagger = build_tagger(settings, vectors.matrix, settings.hardware.choose())
    tag = tf.function(tagger, [tf.TensorSpec((None, None), tf.int32)])
    valid_questions = Questions.encode([passage.single_gaps() for passage in job.store.splits["valid"]])
    valid = TaggedPassages(valid_questions, Vocabulary(vectors.words), settings.schedule.seed)

    def loss(batch: Batch) -> Loss:
        is_blank = tf.cast(batch["words"] == BLANK, tf.float32)
        losses = tf.nn.sigmoid_cross_entropy_with_logits(is_blank, tagger(batch["filled"], training=True))
        return Loss(tf.reduce_mean(losses[batch["words"] != BOUNDARY]), tf.reduce_sum(is_blank))

    schedule = dataclasses.replace(settings.schedule, max_steps=min(settings.tagger_steps, settings.schedule.max_steps))
    stepper = Stepper(Task(tagger, passages.batches, loss), schedule, job.devices)
    facts = loop.train(stepper, job.run / "tagger", lambda: {"accuracy": valid.tag(tag)}, {})
    for weight in tagger.weights:  # only the chief knows which weights validated best
        weight.assign(job.devices.from_chief(weight.numpy()))
    passages.tag(tag)
    return facts
