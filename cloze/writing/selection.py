"""Chooses among the proposals so that blanks are spread over the text, and grammar is mixed with vocabulary."""

from collections.abc import Mapping, Sequence

import numpy as np

from cloze.writing.draft import GRAMMAR
from cloze.writing.lexicon import FORMS
from cloze.writing.proposals import Proposal

GRAMMAR_SHARE = 0.3
CLOSEST = 20
"""Characters between two blanks that the teacher did not ask for: about four words."""

_USUAL_COUNT = 15
_CROWDING = 5.0
_MIX = 0.8
_SAME_KIND = {"form": 1.2, "closed class": 0.7, "part of speech": 0.2}


def choose(
    qualities: Mapping[Proposal, float], chosen: Sequence[Proposal], count: int, closest: int = CLOSEST
) -> list[Proposal]:
    """Adds the best proposal, given those that are in already, until there are `count`. In the order of the text.

    No word is the key twice, unless `closest` is 0.
    """
    proposals = list(qualities)
    starts = np.array([proposal.site.word.start for proposal in proposals])
    ends = np.array([proposal.site.word.end for proposal in proposals])
    lemmas = np.array([proposal.site.lemma for proposal in proposals], str)
    is_grammar = np.array([proposal.tests == GRAMMAR for proposal in proposals], bool)
    kinds = [_kind(proposal) for proposal in proposals]
    kind_costs = np.array([_SAME_KIND[kind[0]] for kind in kinds]) * _USUAL_COUNT / max(count, _USUAL_COUNT)
    scores = np.array(list(qualities.values()), float)

    def costs(blank: Proposal) -> np.ndarray:
        """What each proposal loses by having this one in the exam."""
        word, spacing = blank.site.word, len(blank.site.text) / count
        distances = np.maximum(starts - word.end, word.start - ends)
        crowding = _CROWDING * np.maximum(0, 1 - distances / spacing) ** 2
        shares = np.where(is_grammar, GRAMMAR_SHARE, 1 - GRAMMAR_SHARE)
        excess = (is_grammar == (blank.tests == GRAMMAR)) - shares
        sameness = kind_costs * np.array([kind == _kind(blank) for kind in kinds])
        is_barred = (distances < closest) | ((lemmas == blank.site.lemma) & (closest > 0))
        return np.where(is_barred, np.inf, crowding + _MIX * excess + sameness)

    chosen = list(chosen)
    for blank in chosen:
        scores -= costs(blank)
    while len(chosen) < count and np.isfinite(scores).any():
        chosen.append(proposals[scores.argmax()])
        scores -= costs(chosen[-1])
    return sorted(chosen, key=lambda proposal: proposal.site.word.start)


def _kind(proposal: Proposal) -> tuple[str, str | None]:
    site = proposal.site
    if site.form is None:
        return "closed class", site.word_class
    return ("form", None) if proposal.tests_form else ("part of speech", FORMS[site.form][0])


def without_repeats(chosen: Sequence[Proposal]) -> list[Proposal]:
    """No word of vocabulary is offered twice, or is another blank's key, where there is a next best."""
    if not chosen:
        return []
    lexicon = chosen[0].site.lexicon
    used = lexicon.mask(proposal.site.word.lower for proposal in chosen)
    varied = []
    for proposal in chosen:
        fresh = proposal.without(used & ~lexicon.function_words)
        varied.append(fresh if fresh.is_whole else proposal)
        used[varied[-1].wrong] = True
    return varied
