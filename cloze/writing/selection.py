"""Chooses among the proposals so that blanks are spread over the text, and grammar is mixed with vocabulary."""

from collections.abc import Mapping, Sequence

import numpy as np

from cloze.writing.draft import GRAMMAR
from cloze.writing.lexicon import FORMS
from cloze.writing.proposals import Proposal

GRAMMAR_SHARE = 0.3
CLOSEST = 20
"""Characters between two blanks that the teacher did not ask for: about four words."""

_CROWDING = 5.0
_MIX = 0.8
_SAME_KIND = {"form": 1.2, "closed class": 0.7, "part of speech": 0.2}


def choose(
    qualities: Mapping[Proposal, float], chosen: Sequence[Proposal], count: int, closest: int = CLOSEST
) -> list[Proposal]:
    """Adds the best proposal, given those that are in already, until there are `count`. In the order of the text."""
    chosen, waiting = list(chosen), list(qualities)
    while len(chosen) < count:
        waiting = [proposal for proposal in waiting if _may_join(proposal, chosen, closest)]
        if not waiting:
            break
        chosen.append(max(waiting, key=lambda proposal: qualities[proposal] - _cost(proposal, chosen, count)))
    return sorted(chosen, key=lambda proposal: proposal.site.word.start)


def _may_join(proposal: Proposal, chosen: Sequence[Proposal], closest: int) -> bool:
    is_repeat = closest and any(proposal.site.lemma == other.site.lemma for other in chosen)
    return not is_repeat and all(_distance(proposal, other) >= closest for other in chosen)


def _distance(first: Proposal, second: Proposal) -> int:
    return max(first.site.word.start - second.site.word.end, second.site.word.start - first.site.word.end)


def _cost(proposal: Proposal, chosen: Sequence[Proposal], count: int) -> float:
    spacing = len(proposal.site.text) / count
    distances = np.array([_distance(proposal, other) for other in chosen])
    crowding = _CROWDING * (np.maximum(0, 1 - distances / spacing) ** 2).sum()
    share = GRAMMAR_SHARE if proposal.tests == GRAMMAR else 1 - GRAMMAR_SHARE
    excess = sum(other.tests == proposal.tests for other in chosen) - share * len(chosen)
    kind = _kind(proposal)
    sameness = _SAME_KIND[kind[0]] * sum(_kind(other) == kind for other in chosen) * 15 / max(count, 15)
    return float(crowding + _MIX * excess + sameness)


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
