"""Items that could be written: a site, what it tests, its wrong options, and how good an item that makes."""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np

from cloze.writing import wrong_options
from cloze.writing.draft import GRAMMAR, VOCABULARY
from cloze.writing.predictions import Prediction
from cloze.writing.site import Site
from cloze.writing.style import Style
from cloze.writing.wrong_options import WRONG_OPTIONS, Difficulty

RECOVERABLE_FROM = -1.2
"""The log-probability of a word that the text gives back: about 30%, among all the words there are."""


@dataclasses.dataclass(frozen=True, eq=False)
class Proposal:
    site: Site
    tests: str
    scores: np.ndarray
    """Of every word as a wrong option. Minus infinity for a word that may not be one."""
    wrong: list[int]
    """Rows of the lexicon."""

    @property
    def tests_form(self) -> bool:
        return self.tests == GRAMMAR and self.site.form is not None

    @property
    def is_whole(self) -> bool:
        return len(self.wrong) == WRONG_OPTIONS

    def without(self, ruled_out: np.ndarray, kept: Collection[int] = ()) -> Proposal:
        """With the next best in the place of any wrong option that is ruled out."""
        scores = np.where(ruled_out, -np.inf, self.scores)
        return Proposal(self.site, self.tests, scores, wrong_options.best(self.site, scores, kept))


def proposals_at(site: Site, scores: np.ndarray, difficulty: Difficulty) -> list[Proposal]:
    """One that offers other words, and for some verbs one that offers other forms. Either may lack options."""
    is_safe = wrong_options.spare_margins(site, []) >= (0 if site.form is None else difficulty.extra_margin)
    offers = {GRAMMAR if site.form is None else VOCABULARY: wrong_options.well_formed(site)}
    if wrong_options.can_test_form(site):
        offers[GRAMMAR] = site.other_forms
    unranked = (Proposal(site, tests, scores, []) for tests in offers)
    return [proposal.without(~(offers[proposal.tests] & is_safe)) for proposal in unranked]


def checked(proposal: Proposal, readings: Sequence[Prediction]) -> Proposal:
    """Without the wrong options that come too near the key in one of these readings."""
    return proposal.without(wrong_options.spare_margins(proposal.site, readings) < 0)


def quality(proposal: Proposal, style: Style, difficulty: Difficulty) -> float:
    """High where the whole text decides the answer and the few words around the blank do not."""
    site = proposal.site
    worth = style.worth(site.word.lower, site.lexicon) if site.row is not None else 0
    lead_nearby = float(np.nanmin([*site.nearby.margins[proposal.wrong], 8]))
    temptation = -np.clip(lead_nearby, 0, 8) * difficulty.nearby_weight
    is_related = 0.3 if proposal.tests == GRAMMAR else site.similarities[proposal.wrong].clip(max=0.3).mean()
    level = difficulty.key_level_weight * min(site.level, 4)
    return float(worth + max(site.in_text.key, -3) + temptation + 6 * is_related + level)
