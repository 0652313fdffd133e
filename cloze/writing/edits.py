"""A teacher's changes to a draft. Each gives a new draft, in which every item has been checked again."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cloze.errors import ClozeError
from cloze.models.solver import Model
from cloze.passage import LETTERS
from cloze.reports import review
from cloze.writing import proposals, story, wishes, writer
from cloze.writing.draft import MOST_BLANKS, OPTIONS, Draft, Item
from cloze.writing.predictions import Prediction, predictors_of
from cloze.writing.proposals import Proposal
from cloze.writing.site import Site
from cloze.writing.story import Span, Word
from cloze.writing.style import DefaultStyle, Style
from cloze.writing.wrong_options import DIFFICULTIES

_DOUBTFUL_MARGIN = 4.0  # nats. It is well under what a new option needs, so that a small change raises no alarm


def sites(draft: Draft, model: Model) -> list[Span]:
    """The words that are worth trying as new blanks. This asks nothing of the model but its words."""
    lexicon = predictors_of(model)[0].lexicon
    blanked = {item.word for item in draft.items}
    words = [word for word in story.words_of(draft.text) if word not in blanked]
    return [(word.start, word.end) for word in words if writer.can_offer(draft.text, word, lexicon)]


def add_blank(draft: Draft, model: Model, start: int, style: Style | None = None) -> Draft:
    """Blanks the word at this place in the text."""
    word = next((word for word in story.words_of(draft.text) if word.start <= start < word.end), None)
    if word is None:
        raise ClozeError("There is no word at that place in the text")
    if any(item.word == word for item in draft.items):
        raise ClozeError(f'"{word.text}" is a blank already')
    if len(draft.items) >= MOST_BLANKS:
        raise ClozeError(f"An exam can have {MOST_BLANKS} blanks at most")
    words = sorted([word, *(item.word for item in draft.items)], key=lambda word: word.start)
    index = words.index(word)
    readings = writer.readings_of(draft.text, words, model)
    offers = _proposals(draft, model, word, readings[index], style) if wishes.can_blank(word) else []
    proposal = next((proposal for proposal in offers if proposal.is_whole), None)
    if proposal is None:
        raise ClozeError(f'No three wrong options for "{word.text}" are surely wrong there. Try another word.')

    uses = np.bincount([item.answer for item in draft.items], minlength=OPTIONS)
    rng = np.random.default_rng([draft.request.seed, word.start])
    item = writer.item_of(proposal, int(rng.choice(np.flatnonzero(uses == uses.min()))))
    return _checked(draft, model, [*draft.items[:index], item, *draft.items[index:]], readings)


def remove_blank(draft: Draft, model: Model, index: int) -> Draft:
    """Puts the word back. Blanks are counted from 0."""
    items = _without(draft, index).items
    if not items:
        raise ClozeError("An exam needs at least one blank")
    return _checked(draft, model, items, writer.readings_of(draft.text, [item.word for item in items], model))


def move_blank(draft: Draft, model: Model, index: int, start: int, style: Style | None = None) -> Draft:
    return add_blank(_without(draft, index), model, start, style)


def swap_option(draft: Draft, model: Model, index: int, option_index: int, style: Style | None = None) -> Draft:
    """Puts the next best wrong option in the place of this one, which is not offered again."""
    item = _item(draft, index)
    if option_index not in range(OPTIONS) or option_index == item.answer:
        raise ClozeError("Only a wrong option can be swapped")
    readings = writer.readings_of(draft.text, [item.word for item in draft.items], model)
    offers = _proposals(draft, model, item.word, readings[index], style)
    proposal = next((proposal for proposal in offers if proposal.tests == item.tests), offers[0])

    lexicon = proposal.site.lexicon
    staying = [option for at, option in enumerate(item.options) if at not in (option_index, item.answer)]
    kept = np.flatnonzero(lexicon.mask(option.lower() for option in staying)).tolist()
    seen = lexicon.mask(option.lower() for option in (*item.options, *item.rejected))
    fresh = proposal.without(seen, kept).wrong[len(kept) :]
    if not fresh:
        raise ClozeError(f'No other word is surely wrong in the place of "{item.word.text}"')

    options, items = list(item.options), list(draft.items)
    options[option_index] = writer.spelt_like(item.word, str(lexicon.words[fresh[0]]))
    rejected = (*item.rejected, item.options[option_index])
    items[index] = dataclasses.replace(item, options=tuple(options), rejected=rejected)
    return _checked(draft, model, items, readings)


def _item(draft: Draft, index: int) -> Item:
    if index not in range(len(draft.items)):
        raise ClozeError(f"The exam has no blank {index + 1}")
    return draft.items[index]


def _without(draft: Draft, index: int) -> Draft:
    removed = _item(draft, index)
    return dataclasses.replace(draft, items=tuple(item for item in draft.items if item is not removed))


def _proposals(
    draft: Draft, model: Model, word: Word, readings: Sequence[Prediction], style: Style | None
) -> list[Proposal]:
    predictor = predictors_of(model)[0]
    (in_text,) = predictor.together(draft.text, [word])
    (nearby,) = predictor.nearby(draft.text, [word])
    site = Site(predictor.lexicon, draft.text, word, in_text, nearby)
    difficulty = DIFFICULTIES[draft.request.difficulty]
    offers = proposals.proposals_at(site, (style or DefaultStyle()).appeal(site, difficulty), difficulty)
    return [proposals.checked(proposal, readings) for proposal in offers]


def _checked(draft: Draft, model: Model, items: Sequence[Item], readings: Sequence[Sequence[Prediction]]) -> Draft:
    """The draft with these items, each with what the check says of it. Notes on the first draft no longer hold."""
    rows = predictors_of(model)[0].lexicon.rows
    answers = model.solve([Draft(draft.text, tuple(items)).passage()])
    checked = []
    for item, answer, predictions in zip(items, answers, readings, strict=True):
        margins = np.fmin.reduce([prediction.margins for prediction in predictions])
        doubts = [
            f'{letter} "{option}" may fit too.'
            for letter, option in zip(LETTERS, item.options, strict=False)
            if option != item.word.text and option.lower() in rows and margins[rows[option.lower()]] < _DOUBTFUL_MARGIN
        ]
        checked.append(dataclasses.replace(item, concerns=tuple(review.concerns(answer) or doubts)))
    return Draft(draft.text, tuple(checked), (), draft.request)
