"""Trains the two-sided GRU to predict the words of unlabelled text."""

import functools
from typing import Any

import numpy as np

from cloze.layers.kernels.stock import Kernels
from cloze.models import fitting
from cloze.models.gru_predictor.network import GruPredictor
from cloze.models.gru_predictor.scorer import SCORING
from cloze.models.gru_predictor.settings import GruSettings
from cloze.models.inference.export import export
from cloze.models.interface import Job
from cloze.models.word_prediction.scorer import WordScorer
from cloze.models.word_prediction.windows import WindowSampler
from cloze.text.corpus import RESERVED_WORDS
from cloze.text.questions import ABSENT, Questions
from cloze.text.vocabulary import Vocabulary, word_counts
from cloze.training.step import Task
from cloze.training.stream import stream


def train(job: Job[GruSettings]) -> dict[str, Any]:
    settings = job.settings
    seed = settings.schedule.seed
    corpora = settings.text.corpora(job.store)
    count_of_word = dict.fromkeys(RESERVED_WORDS, 0) | word_counts(corpora)
    words = list(count_of_word)
    counts = np.array(list(count_of_word.values()))
    vectors = fitting.starting_vectors(settings.start, job.store, words, counts, settings.tuned_words, seed)
    fitting.seed_everything(seed)
    with job.devices.strategy.scope():
        model = GruPredictor(settings, settings.hardware.choose(), vectors)

    vocabulary = Vocabulary(vectors.words)
    wanted = _times_offered(job, vocabulary) + 1 if job.store.splits["train"] else None
    sampler = WindowSampler(corpora, vocabulary, settings.prediction, wanted)
    task = Task(model.network, functools.partial(stream, sampler.draw, seed), model.loss)
    facts = fitting.fit(job, task, WordScorer(model.trace(SCORING), vocabulary, SCORING), vectors)
    if job.devices.is_chief:
        export(GruPredictor(settings, Kernels(), vectors).trace(SCORING), job.model)
    return facts


def _times_offered(job: Job[GruSettings], vocabulary: Vocabulary) -> np.ndarray:
    """How often teachers offer each word. As in Eq 6, the targets follow that."""
    questions = Questions.encode(job.store.labelled(job.settings.questions.leak_filter))
    words = questions.phrases[questions.options[questions.options != ABSENT]].ravel()
    return np.bincount(vocabulary.rows(questions.corpus.words)[words], minlength=len(vocabulary.words))
