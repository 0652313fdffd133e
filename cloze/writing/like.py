"""A style learnt from past papers: Eq 6 for the blanks, and Eq 7's table, ranked in context, for the wrong options."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from cloze import progress, storage
from cloze.data import datasets, files
from cloze.errors import ClozeError
from cloze.exams.read import MOST_BYTES, exam_from_bytes
from cloze.models.solver import Model
from cloze.passage import Passage
from cloze.writing import keyed, past_papers, wrong_options
from cloze.writing.lexicon import Lexicon
from cloze.writing.past_papers import PastPapers
from cloze.writing.predictions import Predictor, predictors_of
from cloze.writing.ranker import Ranker
from cloze.writing.site import Site
from cloze.writing.style import DefaultStyle
from cloze.writing.wrong_options import DIFFICULTIES, Difficulty

RANKER_QUESTIONS = 6000
"""The ranker learns from this many, which the model has to read. The tables count every question."""
FEWEST_RANKER_QUESTIONS = 500
"""With fewer, the tables only add to the default scores."""

_VERSION = 2
_GAMMA = 0.1  # at the paper's 0.5, Eq 6 gives most words a probability of 1, and so cannot rank them
_HALF_TRUSTED_AT = 2000  # questions: Eq 6 then counts as much as the default
_SHORTLIST = 80
_FOLDS = 10


@dataclasses.dataclass(frozen=True, eq=False)
class LearntStyle:
    papers: PastPapers
    blank_probabilities: np.ndarray
    """Eq 6, for each word of the lexicon."""
    ranker: Ranker | None

    def worth(self, word: str, lexicon: Lexicon) -> float:
        trust = len(self.papers.options) / (len(self.papers.options) + _HALF_TRUSTED_AT)
        learnt = np.log(self.blank_probabilities[lexicon.rows[word]] / _GAMMA + 0.1)
        return float(trust * learnt + (1 - trust) * DefaultStyle().worth(word, lexicon))

    def appeal(self, site: Site, difficulty: Difficulty) -> np.ndarray:
        scores, shortlist, features = _shortlisted(site, self.papers)
        if self.ranker:
            ranked = self.ranker(features)
            scores += ranked.min() - scores[shortlist].min()  # the rest follow, in their first order
            scores[shortlist] = ranked
        shift = wrong_options.appeal(site, difficulty) - wrong_options.appeal(site, DIFFICULTIES["normal"])
        return scores + shift / 2

    def save(self, path: Path) -> None:
        papers, cues = self.papers, self.papers.cues
        arrays: dict[str, Any] = {"options": papers.options, "passages": papers.passages, "levels": papers.levels}
        arrays |= {
            "cue_counts": cues.data,
            "cue_columns": cues.indices,
            "cue_starts": cues.indptr,
            "cue_shape": cues.shape,
        }
        np.savez(path, eq6=self.blank_probabilities, **arrays, **(vars(self.ranker) if self.ranker else {}))

    @classmethod
    def load(cls, path: Path, lexicon: Lexicon) -> Self:
        with storage.reading(path), np.load(path) as stored:
            arrays = dict(stored)
        cues = sparse.csr_array(
            (arrays["cue_counts"], arrays["cue_columns"], arrays["cue_starts"]), arrays["cue_shape"]
        )
        weights = [arrays[field.name] for field in dataclasses.fields(Ranker) if field.name in arrays]
        papers = PastPapers(lexicon, arrays["options"], cues, arrays["passages"], arrays["levels"])
        return cls(papers, arrays["eq6"], Ranker(*weights) if weights else None)


def learn(passages: Sequence[Passage], model: Model) -> LearntStyle:
    """From passages with their keys. Those without one are passed over."""
    passages = [passage.single_gaps() for passage in passages if _has_key(passage)]
    if not passages:
        raise ClozeError("There is nothing to learn from: no passage of the past papers has its key")
    predictor = predictors_of(model)[0]
    papers = PastPapers.of(passages, predictor.lexicon)
    probabilities = past_papers.blank_probabilities(passages, _GAMMA)
    by_row = np.array([probabilities.get(word, 0) for word in predictor.lexicon.rows])
    features, offered = examples(passages, papers, predictor)
    return LearntStyle(papers, by_row, Ranker.fit(features, offered) if offered.any() else None)


def of_dataset(path: Path, model: Model, cache_dir: Path) -> LearntStyle:
    """Learns from a file, a folder or an archive, once. If it has splits, only the training split counts."""
    predictor = predictors_of(model)[0]

    def make(folder: Path) -> None:
        learn(_read(path), model).save(folder / "style.npz")

    inputs = [_VERSION, files.stamp(path), predictor.encoder.name, list(predictor.lexicon.rows)]
    return LearntStyle.load(storage.Cache(cache_dir).entry("style", inputs, make) / "style.npz", predictor.lexicon)


def _read(path: Path) -> list[Passage]:
    names = [file.name for file in files.walk(path)]
    if len(names) > 1 and any("train" in (*name.parent.parts, name.stem) for name in names):
        return datasets.read_questions(path, "train")
    passages: list[Passage] = []
    for file in files.walk(path):
        try:
            passages += exam_from_bytes(file.read(MOST_BYTES + 1), str(file.name)).passages
        except ClozeError as error:
            progress.say(f"Passed over {file.name}: {error}")
    return passages


def examples(passages: Sequence[Passage], papers: PastPapers, predictor: Predictor) -> tuple[np.ndarray, np.ndarray]:
    """The features of each shortlist, and which of its words the teacher offered. No passage is in its own tables."""
    if len(papers.options) < FEWEST_RANKER_QUESTIONS:
        return np.zeros((0, 0, 0)), np.zeros((0, 0), bool)
    order = np.random.default_rng(0).permutation(len(passages))
    sample = order[: 1 + np.searchsorted(np.cumsum([len(passages[at].blanks) for at in order]), RANKER_QUESTIONS)]
    features, offered = [], []
    with progress.bar("Learning from the past papers, once", total=len(sample), unit=" passages") as bar:
        for fold in np.array_split(sample, _FOLDS):
            others = papers.without(fold)
            for passage in (passages[at] for at in fold):
                for site, wrong in zip(keyed.sites_of(passage, predictor), keyed.wrong_options(passage), strict=True):
                    _, shortlist, rows = _shortlisted(site, others)
                    features.append(rows)
                    offered.append(predictor.lexicon.mask(wrong)[shortlist])
                bar.update()
    return np.stack(features), np.stack(offered)


def _has_key(passage: Passage) -> bool:
    has_options = bool(passage.blanks) and not passage.word_bank
    return has_options and all(blank.answer is not None for blank in passage.blanks)


def _shortlisted(site: Site, papers: PastPapers) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A first score for every word, the rows of the best, and the ranker's features for those."""
    lexicon, evidence = site.lexicon, papers.evidence(site)
    default = wrong_options.appeal(site)
    scores = default / 2 + 2 * site.same_kind + 2 * site.other_forms
    scores += 2 * np.log1p(2 * evidence["beside the key"]) + 0.7 * np.log1p(evidence["beside any form"])
    scores += 0.3 * np.log1p(evidence["ever wrong"])
    scores[[] if site.row is None else site.row] = -np.inf
    rows = np.argsort(-scores, kind="stable")[:_SHORTLIST]

    columns: list[Any] = [scores[rows] - scores[rows[0]], default[rows]]
    for counts in evidence.values():
        columns += [np.log1p(counts[rows]), np.log(counts[rows] / (counts.sum() + 1e-9) + 1e-4)]
    for prediction in (site.in_text, site.nearby):
        margins = np.nan_to_num(prediction.margins[rows], nan=20)
        columns += [np.nan_to_num(prediction.words[rows], nan=-20), margins, margins.clip(max=4), prediction.key]
    in_the_text = lexicon.mask(site.text.lower().split())
    flags = (site.same_kind, site.usually_same_kind, site.other_forms, site.synonyms, site.opposites, in_the_text)
    columns += [flag[rows] for flag in (*flags, lexicon.function_words, wrong_options.suits_article(site))]
    columns += [site.similarities[rows], lexicon.rarities[rows], lexicon.levels[rows], site.level, site.form is None]
    columns += [np.abs(lexicon.lengths[rows] - len(site.word.text)), np.log1p(evidence["beside the key"].sum())]
    columns += [[word[0] == site.word.lower[0] for word in lexicon.words[rows]], past_papers.text_level(site.text)]
    columns += [np.log1p(site.ranks[rows]), lexicon.vectors[rows] @ site.expected_vector]
    columns += [[word[-2:] == site.word.lower[-2:] for word in lexicon.words[rows]]]
    columns += [lexicon.rarities.max() if site.row is None else lexicon.rarities[site.row]]
    return scores, rows, np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)
