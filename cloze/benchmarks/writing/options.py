"""Ranked wrong options against the teachers' own, at the teachers' blanks, by the measures of Chiang et al. 2022."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cloze import progress
from cloze.benchmarks.writing.shares import interval
from cloze.models.solver import Model
from cloze.passage import Passage
from cloze.reports.metrics import percent
from cloze.writing import keyed, proposals, wrong_options
from cloze.writing.past_papers import PastPapers
from cloze.writing.predictions import predictors_of
from cloze.writing.site import Site
from cloze.writing.style import DefaultStyle, Style

DEPTH = 10


def scores(ranked: Sequence[str], teachers: set[str]) -> tuple[float, float, float]:
    """P@1, F1@3 and the reciprocal rank of the first hit. A list that is short or empty has misses for the rest."""
    hits = [word in teachers for word in ranked[:DEPTH]]
    f1 = 2 * sum(hits[:3]) / (3 + len(teachers))
    return float(any(hits[:1])), f1, 1 / (hits.index(True) + 1) if any(hits) else 0.0


def measure(
    passages: Sequence[Passage], copied: Sequence[bool], model: Model, styles: Mapping[str, Style], papers: PastPapers
) -> list[dict[str, Any]]:
    """`copied` says which passages have a near-copy among the past papers. Each row is also given without those."""
    predictor = predictors_of(model)[0]
    by_method = collections.defaultdict(list)
    for passage in progress.bar("Ranking wrong options", passages, unit=" passages"):
        for site, teachers in zip(keyed.sites_of(passage, predictor), keyed.wrong_options(passage), strict=True):
            for method, word_scores in _methods(site, styles, papers):
                by_method[method].append(scores(_best_words(site, word_scores), teachers))

    is_new = ~np.repeat(copied, [len(passage.blanks) for passage in passages])
    rows = []
    for scope, kept in (("all", np.ones_like(is_new)), ("without copies", is_new)):
        for method, values in by_method.items():
            first, f1, reciprocal = np.array(values)[kept].T
            row = {"method": method, "passages": scope, "questions": len(first), "P@1": percent(first)}
            rows.append(row | {"interval": interval(first), "F1@3": percent(f1), "MRR": percent(reciprocal)})
    return rows


def _methods(site: Site, styles: Mapping[str, Style], papers: PastPapers) -> Iterator[tuple[str, np.ndarray]]:
    counts = np.zeros(len(site.lexicon)) if site.row is None else papers.together[[site.row]].toarray()[0]
    yield "Eq 7's table alone", np.where(counts > 0, counts, -np.inf)
    difficulty = wrong_options.DIFFICULTIES["normal"]
    for name, style in styles.items():
        appeal = style.appeal(site, difficulty)
        # The default scores mean nothing outside the key's part of speech.
        allowed = wrong_options.well_formed(site) if isinstance(style, DefaultStyle) else True
        yield f"{name}, ranked", np.where(allowed, appeal, -np.inf)
        yield f"{name}, checked", proposals.proposals_at(site, appeal, difficulty)[0].scores


def _best_words(site: Site, word_scores: np.ndarray) -> list[str]:
    rows = np.flatnonzero(word_scores > -np.inf)
    return site.lexicon.words[rows[np.argsort(-word_scores[rows], kind="stable")[:DEPTH]]].tolist()
