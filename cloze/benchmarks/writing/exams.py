"""Whole exams, written from the teachers' texts: where their blanks fall, and what other models make of them."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze import progress
from cloze.benchmarks.writing.shares import interval
from cloze.data.store import TRAINING_PASSAGES, Store
from cloze.errors import ClozeError
from cloze.models.kneser_ney.scorer import QUERIED
from cloze.models.solver import Model, load
from cloze.ngrams.kneser_ney import estimate
from cloze.ngrams.probing import write_probing
from cloze.passage import Passage, answers, blanks_of
from cloze.reports.metrics import percent
from cloze.text.corpus import Corpus
from cloze.writing import Draft, Request, keyed, past_papers, story, write
from cloze.writing.draft import GRAMMAR
from cloze.writing.style import Style

_PAPER_GAMMA = 0.5
_WEAK_ORDER = 5

Written = Mapping[str, Sequence[Draft]]
"""For each style, one draft for each of the teachers' passages."""


def rewrite(passages: Sequence[Passage], model: Model, style: Style) -> list[Draft]:
    """Each asks for as many blanks as its teacher made. A text that is refused gets none."""
    drafts = []
    for passage in progress.bar("Writing", passages, unit=" passages"):
        text, _ = keyed.whole_text(passage)
        try:
            drafts.append(write(text, model, Request(blanks=len(passage.blanks)), style))
        except ClozeError as error:
            progress.say(f"{passage.name}: {error}")
            drafts.append(Draft(text, ()))
    return drafts


def blanks(passages: Sequence[Passage], written: Written, training: Sequence[Passage]) -> list[dict[str, Any]]:
    """The share of blanks that fall on a teacher's. The two samplers get their expected share."""
    eq6 = past_papers.blank_probabilities(training, _PAPER_GAMMA)
    at_random, by_eq6 = [], []
    for passage in passages:
        words = story.words_of(keyed.whole_text(passage)[0])
        is_blank = _are_teachers(passage)
        at_random.append(is_blank.mean())
        by_eq6.append(np.average(is_blank, weights=[eq6.get(word.lower, 0) + 1e-9 for word in words]))
    counts = [len(passage.blanks) for passage in passages]
    rows: list[dict[str, Any]] = [
        {"method": method, "blanks": sum(counts), "precision": percent(np.average(shares, weights=counts))}
        for method, shares in (("At random", at_random), ("Eq 6 alone", by_eq6))
    ]
    for name, drafts in written.items():
        hits: list[bool] = []
        for passage, draft in zip(passages, drafts, strict=True):
            is_teachers = dict(zip(story.words_of(draft.text), _are_teachers(passage), strict=True))
            hits += [is_teachers[item.word] for item in draft.items]
        rows.append({"method": name, "blanks": len(hits), "precision": percent(np.array(hits))})
        grammar = [item.tests == GRAMMAR for draft in drafts for item in draft.items]
        rows[-1] |= {"interval": interval(hits), "grammar": percent(np.array(grammar))}
    return rows


def _are_teachers(passage: Passage) -> np.ndarray:
    """For each word of the whole text, whether it is in a blank."""
    text, keys = keyed.whole_text(passage)
    return np.array([any(key.start <= word.start < key.end for key in keys) for word in story.words_of(text)])


def soundness(passages: Sequence[Passage], written: Written, judge: Model, weak: Model) -> list[dict[str, Any]]:
    """How often each of two models that had no part in writing chooses the key, and how often a trick does."""
    exams = {"Teachers": [_respaced(passage) for passage in passages]}
    exams |= {name: [draft.passage() for draft in drafts if draft.items] for name, drafts in written.items()}
    rows = []
    for name, exam in exams.items():
        key = np.array(answers(exam))
        row: dict[str, Any] = {"items": name, "questions": len(key)}
        for column, model in (("judge", judge), ("weak", weak)):
            agreed = np.array([scores.argmax() for scores in model.score(exam)]) == key
            row |= {column: percent(agreed), f"{column} interval": interval(agreed)}
        longest = np.array([np.argmax(list(map(len, blank.options))) for blank in blanks_of(exam)])
        rows.append(row | {"longest option": percent(longest == key)})
    return rows


def _respaced(passage: Passage) -> Passage:
    """On the same text as the written exams."""
    text, keys = keyed.whole_text(passage)
    return dataclasses.replace(passage, segments=story.segments_around(text, [(key.start, key.end) for key in keys]))


def weak_model(store: Store) -> Model:
    """A Kneser-Ney model of the training passages, less the copies of held-out ones."""
    corpus = store.corpus(TRAINING_PASSAGES, 0, "strict")

    def make(folder: Path) -> None:
        write_probing(estimate(Corpus.load(corpus).sentences(), _WEAK_ORDER), folder / QUERIED)

    return load(store.cache.entry("weak", [corpus.name, _WEAK_ORDER], make) / QUERIED)
