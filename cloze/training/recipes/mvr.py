"""Trains MVR: rounds of CCA, and then logistic regression."""

import contextlib
import dataclasses
import functools
import itertools
import time
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze import progress, storage
from cloze.models.mvr.adagrad import RowAdagrad
from cloze.models.mvr.dictionary import Learner
from cloze.models.mvr.scorer import MVR
from cloze.models.word_prediction.windows import Text, commonest
from cloze.settings import flatten
from cloze.text.vectors import Vectors
from cloze.training.devices import Devices
from cloze.training.recipes.network import LoopRecipe
from cloze.training.recipes.text import TextRecipe
from cloze.training.step import Stepper, Task

_COVARIANCE_SHARE = 12  # a covariance needs far less text than the means of rare words do


class Recipe(TextRecipe, LoopRecipe):
    has_evidence = True

    def asked(self) -> dict[str, Any]:
        given = self.settings
        return super().asked() | given.only("window") | flatten(given.states, given.prediction, given.schedule)

    def fit(self, run: Path) -> dict[str, Any]:
        given = self.settings
        vocabulary = commonest(self.background, given.states.known_words)
        text = Text(self.background, vocabulary, given.network.window, given.prediction)
        empty = np.zeros((len(vocabulary.words), given.states.dimensions), np.float32)
        model = MVR(given.states, given.network.window, Vectors(list(vocabulary.words), empty))
        path = run / "cca.npz"
        if not path.exists():
            arrays = self._rounds(model, text, run)
            with storage.atomic(path) as scratch, scratch.open("wb") as file:
                np.savez(file, allow_pickle=False, format=storage.FORMAT, **arrays)
        with storage.reading(path, storage.REMAKE), np.load(path) as stored:
            storage.require_format(path, int(stored["format"]))
            for weight in (model.smooths.vectors, model.state.directions, model.state.centre):
                weight.assign(stored[weight.name])
            model.vectors = dataclasses.replace(model.vectors, matrix=stored["dictionary"])
            minutes, correlations = float(stored["minutes"]), stored["correlations"].round(4).tolist()
        task = Task(model.network, functools.partial(self.batches, text), model.loss, sparse_optimizer=RowAdagrad)
        facts = self.train(model, Stepper(task, given.schedule, Devices(alone=True)), run)
        return facts | {"minutes": facts["minutes"] + minutes, "mean_correlations": correlations}

    def _rounds(self, model: MVR, text: Text, run: Path) -> dict[str, Any]:
        start, states, schedule = time.monotonic(), self.settings.states, self.settings.schedule
        sides, _, directions = model.state.directions.shape
        learner, correlations = Learner(model.smooths, text.frequencies, directions), []
        learner.assign(np.random.default_rng(schedule.seed).normal(size=model.vectors.matrix.shape))
        batches = iter(self.batches(text, schedule.batch_size, range(2**62, 2**63 - 1)))  # none is the regression's
        with contextlib.closing(tf.summary.create_file_writer(str(run / "cca"))) as writer, writer.as_default():
            for number in progress.bar("Rounds of CCA", range(states.rounds + 1), unit="round"):
                views = learner.relate_views(itertools.islice(batches, -(-states.round_steps // _COVARIANCE_SHARE)))
                correlations.append(views.correlations.mean())
                tf.summary.scalar("cca/mean_correlation", correlations[-1], number)
                tf.summary.histogram("cca/correlations", views.correlations, number)
                if number < states.rounds:
                    learner.relate_words(itertools.islice(batches, states.round_steps), views)
        centre = np.einsum("sw,swd->sd", views.moments.mean.reshape(2, -1), views.directions)
        return {
            "dictionary": model.smooths.vectors.numpy(),
            "directions": views.directions[:sides].astype(np.float32),
            "centre": centre[:sides].ravel().astype(np.float32),
            "correlations": np.array(correlations),
            "minutes": (time.monotonic() - start) / 60,
        }
