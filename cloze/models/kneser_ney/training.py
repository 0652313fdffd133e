"""Estimates a Kneser-Ney language model of the n-gram corpus, or takes a user's own file."""

import shutil

from cloze.models.interface import Job
from cloze.models.kneser_ney.scorer import QUERIED
from cloze.models.kneser_ney.settings import KneserNeySettings
from cloze.ngrams.arpa import write_arpa
from cloze.ngrams.kneser_ney import estimate
from cloze.ngrams.probing import write_probing
from cloze.text.corpus import Corpus


def train(job: Job[KneserNeySettings]) -> None:
    settings = job.settings
    if settings.ngram_model:
        shutil.copyfile(job.store.catalog.require(settings.ngram_model), job.model / QUERIED)
        return
    corpus = Corpus.load(settings.inputs()["ngrams"].folder(job.store))
    model = estimate(corpus.sentences(), settings.order)
    write_probing(model, job.model / QUERIED)
    write_arpa(model, job.model / "model.arpa")
