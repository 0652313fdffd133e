"""Which words may be a blank's wrong options, and which of those tempt most.

A good wrong option suits the few words around the blank, and is ruled out by the rest of the text.
"""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np

from cloze.writing.draft import OPTIONS
from cloze.writing.lexicon import FORMS
from cloze.writing.predictions import Prediction
from cloze.writing.site import SYNONYM_FROM, Site

WRONG_OPTIONS = OPTIONS - 1

# A wrong option's margin, in nats, plus the log of its rank among all words. The rank counts because a model that is
# sure of a set phrase leaves nothing for the runners-up, even where they fit. The limits are round numbers,
# from reading items on model-written stories: under them, more than one option in twenty could be defended.
_SAFE_FOR_CONTENT_WORD = 13.5
_SAFE_FOR_FUNCTION_WORD = 11.5
_SAFE_FOR_FORM = 8.0
_SAFE_FOR_ADVERB = 16.0  # grammar allows nearly any adverb where it allows one
_SHORTLIST = 60


@dataclasses.dataclass(frozen=True)
class Difficulty:
    extra_margin: float
    nearby_weight: float
    """How much it counts that a wrong option suits the words around the blank."""
    highest_level: float
    """Of a wrong option, unless the key's is higher."""
    key_level_weight: float
    """How much a word's level counts towards blanking it."""


DIFFICULTIES = {
    "easier": Difficulty(extra_margin=2.0, nearby_weight=0.2, highest_level=1, key_level_weight=-0.6),
    "normal": Difficulty(extra_margin=0.0, nearby_weight=0.6, highest_level=2, key_level_weight=0.2),
    "harder": Difficulty(extra_margin=0.0, nearby_weight=1.0, highest_level=3, key_level_weight=0.7),
}


def appeal(site: Site, difficulty: Difficulty = DIFFICULTIES["normal"]) -> np.ndarray:
    """A score for every word as a wrong option. It needs no past papers."""
    lexicon = site.lexicon
    suits_nearby = np.nan_to_num(site.nearby.words, nan=-20).clip(max=-4)
    is_related = np.minimum(site.similarities, SYNONYM_FROM - 0.05)
    too_hard = np.maximum(0, lexicon.levels - max(site.level, difficulty.highest_level))
    too_easy = np.maximum(0, min(site.level, 4) - lexicon.levels)
    return (
        difficulty.nearby_weight * suits_nearby
        + 14 * is_related
        + 2 * site.opposites
        + 4 * site.usually_same_kind
        - 0.3 * lexicon.levels.clip(max=4)
        - 1.2 * too_hard
        - 0.5 * too_easy
        - 0.15 * np.abs(lexicon.lengths - len(site.word.text))
    )


def well_formed(site: Site) -> np.ndarray:
    """The words of the key's kind that are not its synonyms, and that nothing but their sense gives away."""
    lengths = np.abs(site.lexicon.lengths - len(site.word.text))
    similar_length = lengths <= max(3, len(site.word.text) // 2)
    return site.same_kind & ~site.synonyms & site.lexicon.suitable & similar_length & suits_article(site)


def suits_article(site: Site) -> np.ndarray:
    if site.before not in ("a", "an"):
        return np.ones(len(site.lexicon), bool)
    return site.lexicon.takes_an == (site.before == "an")


def spare_margins(site: Site, readings: Sequence[Prediction]) -> np.ndarray:
    """By how much more than is needed each word loses to the key, in the reading that favours it most."""
    margins = np.fmin.reduce([site.in_text.margins, *(reading.margins for reading in readings)])
    margins[np.isnan(site.in_text.margins)] = -np.inf
    if site.form is None:
        safe = _SAFE_FOR_FUNCTION_WORD
    else:
        safe = _SAFE_FOR_ADVERB if FORMS[site.form] == "RB" else _SAFE_FOR_CONTENT_WORD
    return margins + np.log1p(site.ranks) - np.where(site.other_forms, _SAFE_FOR_FORM, safe)


def best(site: Site, scores: np.ndarray, kept: Collection[int] = ()) -> list[int]:
    """The rows of up to three wrong options, beginning with those `kept`. No two of them mean much the same."""
    candidates = np.flatnonzero(scores > -np.inf)
    chosen = list(kept)
    for row in candidates[np.argsort(-scores[candidates], kind="stable")][:_SHORTLIST].tolist():
        if len(chosen) < WRONG_OPTIONS and not any(_are_alike(site, row, other) for other in chosen):
            chosen.append(row)
    return chosen


def _are_alike(site: Site, first: int, second: int) -> bool:
    lexicon = site.lexicon
    if site.form is None:
        return first == second
    if site.other_forms[first]:
        return bool((lexicon.forms[first] == lexicon.forms[second]).all())  # learned, learnt
    same_lemma = lexicon.lemmas[first, site.form] == lexicon.lemmas[second, site.form]
    return bool(same_lemma or lexicon.vectors[first] @ lexicon.vectors[second] >= SYNONYM_FROM + 0.1)


def can_test_form(site: Site) -> bool:
    """Only where the words around it decide a verb's form. Two tenses often both fit."""
    return site.form is not None and FORMS[site.form] in ("VB", "VBG", "VBN")
