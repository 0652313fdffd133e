"""What the kinds that train a Keras network share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from cloze.data.store import Store
from cloze.models.data_settings import StartingWeights
from cloze.models.interface import Job
from cloze.models.scorer import Scorer
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import initial_vectors
from cloze.training import loop
from cloze.training.step import Stepper, Task
from cloze.training.weights import load_weights, save_weights


def seed_everything(seed: int) -> None:
    keras.utils.set_random_seed(seed)
    tf.config.experimental.enable_op_determinism()


def starting_vectors(
    start: StartingWeights, store: Store, words: Sequence[str], counts: np.ndarray, tuned_words: int, seed: int
) -> Vectors:
    """The first word vectors, for a training text that has these `words` so many times."""
    if start.init_from:
        return Vectors.load(Path(start.resolved().init_from))
    vectors_input = start.inputs().get("vectors")
    pretrained = Vectors.load(vectors_input.folder(store)) if vectors_input else None
    return initial_vectors(words, counts, pretrained, tuned_words, seed)


def fit(job: Job, task: Task, scorer: Scorer, vectors: Vectors, examples: Sequence[str] = ()) -> dict[str, Any]:
    """Trains by `job.settings.schedule`, and saves the weights that validated best. Returns facts about the training.

    `scorer` answers with the task's network, and TensorBoard shows the constructed `examples`.
    """
    settings = job.settings.values()
    if "init_from" in settings:
        load_weights(task.network, Path(settings["init_from"]))
    stepper = Stepper(task, job.settings.schedule, job.devices)
    facts = loop.train(stepper, job.run, lambda: job.validate(scorer), settings, examples)
    if job.devices.is_chief:
        save_weights(task.network, vectors, job.model)
    return facts
