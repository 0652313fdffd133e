"""Trains MVR: rounds of CCA, and then logistic regression."""

import functools
import itertools
import math
import time
from typing import Any

import numpy as np
import tensorflow as tf

from cloze import progress, storage
from cloze.models import fitting
from cloze.models.inference.export import export
from cloze.models.interface import Job
from cloze.models.mvr.adagrad import RowAdagrad
from cloze.models.mvr.dictionary import Learner
from cloze.models.mvr.network import MVR
from cloze.models.mvr.scorer import scoring
from cloze.models.mvr.settings import MVRSettings
from cloze.models.word_prediction.scorer import WordScorer
from cloze.models.word_prediction.windows import WindowSampler
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import commonest
from cloze.training import board
from cloze.training.step import Task
from cloze.training.stream import stream
from cloze.training.weights import require_fit

_COVARIANCE_SHARE = 12  # a covariance needs far less text than the means of rare words do
_CCA_BATCHES = range(2**62, 2**63 - 1)  # none of these is the regression's


def train(job: Job[MVRSettings]) -> dict[str, Any]:
    settings = job.settings
    corpora = settings.text.corpora(job.store)
    vocabulary = commonest(corpora, settings.known_words)
    words = list(vocabulary.words)
    sampler = WindowSampler(corpora, vocabulary, settings.prediction)
    model = MVR(settings, Vectors(words, np.zeros((len(words), settings.dimensions), np.float32)))

    path = job.run / "cca.npz"
    if not path.exists():
        storage.write_arrays(path, {"format": storage.FORMAT} | _rounds_of_cca(job, model, sampler))
    cca = storage.read_arrays(path, storage.REMAKE)
    storage.require_format(path, int(cca.get("format", 0)))
    weights = {weight.name: weight for weight in (model.smooths.vectors, model.state.directions, model.state.centre)}
    require_fit(weights, cca, path, storage.REMAKE)
    for name, weight in weights.items():
        weight.assign(cca[name])

    batches = functools.partial(stream, sampler.draw, settings.schedule.seed)
    task = Task(model.network, batches, model.loss, sparse_optimizer=RowAdagrad)
    traced = model.trace(scoring(settings))
    scorer = WordScorer(traced, vocabulary, scoring(settings))
    facts = fitting.fit(job, task, scorer, Vectors(words, cca["dictionary"]))
    export(traced, job.model)
    facts["minutes"] += float(cca["minutes"])
    facts["mean_correlations"] = cca["correlations"].round(4).tolist()
    return facts


def _rounds_of_cca(job: Job[MVRSettings], model: MVR, sampler: WindowSampler) -> dict[str, Any]:
    start = time.monotonic()
    settings = job.settings
    sides, _, directions = model.state.directions.shape
    learner = Learner(model.smooths, sampler.frequencies, directions)
    learner.assign(np.random.default_rng(settings.schedule.seed).normal(size=model.smooths.vectors.shape))
    batches = iter(stream(sampler.draw, settings.schedule.seed, settings.schedule.batch_size, _CCA_BATCHES))
    covariance_steps = math.ceil(settings.round_steps / _COVARIANCE_SHARE)

    correlations = []
    with board.writing_to(job.run / "cca"):
        for number in progress.bar("Rounds of CCA", range(settings.rounds + 1), unit="round"):
            views = learner.relate_views(itertools.islice(batches, covariance_steps))
            correlations.append(views.correlations.mean())
            tf.summary.scalar("cca/mean_correlation", correlations[-1], number)
            tf.summary.histogram("cca/correlations", views.correlations, number)
            if number < settings.rounds:
                learner.relate_words(itertools.islice(batches, settings.round_steps), views)

    centre = np.einsum("sw,swd->sd", views.moments.mean.reshape(2, -1), views.directions)
    return {
        "dictionary": model.smooths.vectors.numpy(),
        "directions": views.directions[:sides].astype(np.float32),
        "centre": centre[:sides].ravel().astype(np.float32),
        "correlations": np.array(correlations),
        "minutes": (time.monotonic() - start) / 60,
    }
