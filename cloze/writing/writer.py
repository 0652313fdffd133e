"""Writes an exam: surveys the text, proposes items, chooses among them, and checks them with all the blanks open."""

import itertools
from collections.abc import Sequence

import numpy as np

from cloze.errors import ClozeError
from cloze.models.solver import Model
from cloze.reports import review
from cloze.writing import proposals, selection, story, wishes
from cloze.writing.draft import MOST_BLANKS, OPTIONS, Draft, Item, Request
from cloze.writing.lexicon import FUNCTION_WORDS, Lexicon, lemmas_by_form
from cloze.writing.predictions import Prediction, predictors_of
from cloze.writing.proposals import RECOVERABLE_FROM, Proposal
from cloze.writing.site import Site
from cloze.writing.story import Span, Word
from cloze.writing.style import DefaultStyle, Style
from cloze.writing.wishes import Wish, can_blank
from cloze.writing.wrong_options import DIFFICULTIES

WORDS_FOR_EACH_BLANK = 20
USUAL_BLANKS = 20

_SURVEYED_FOR_EACH_BLANK = 7
_WORDS_FOR_EACH_LISTED_BLANK = 10
_REFILLS = 2
_UNCHECKED = 0.5  # about the quality that an item loses to the second model
_STILL_RECOVERABLE = RECOVERABLE_FROM - 1.1  # about 10%, with all the blanks open
_CHANCE = 0.25  # how much the seed counts, beside the quality of an item


def write(text: str, model: Model, request: Request | None = None, style: Style | None = None) -> Draft:
    """An exam from an English text. Words in [square brackets] are blanked. The same arguments give the same exam.

    Raises:
        ClozeError: if the text is too short, too long or not English, or no item can be written.
    """
    text, marked = story.prepare(text)
    return _Writer(text, model, request or Request(), style or DefaultStyle()).write(marked)


def can_offer(text: str, word: Word, lexicon: Lexicon) -> bool:
    """Whether it is a word of the dictionary, and not a name."""
    is_name = word.has_capital and not story.starts_sentence(text, word)
    return can_blank(word) and not is_name and (word.lower in lexicon.rows or bool(lemmas_by_form(word.lower)))


def item_of(proposal: Proposal, answer: int) -> Item:
    word = proposal.site.word
    options = [spelt_like(word, str(proposal.site.lexicon.words[row])) for row in proposal.wrong]
    options = np.random.default_rng([word.start, answer]).permutation(options).tolist()
    options.insert(answer, word.text)
    return Item(word.start, word.end, tuple(options), answer, proposal.tests)


def spelt_like(key: Word, option: str) -> str:
    return option.capitalize() if key.has_capital else option


def readings_of(text: str, words: Sequence[Word], model: Model) -> list[tuple[Prediction, ...]]:
    """For each blank, what each of the model's members expects there with all the blanks open."""
    return list(zip(*(predictor.together(text, words) for predictor in predictors_of(model)), strict=True))


def spread_answers(count: int, rng: np.random.Generator) -> list[int]:
    """Each letter about as often as the others, and never three times running."""
    letters = np.resize(rng.permutation(OPTIONS), count)
    while True:
        answers = rng.permutation(letters).tolist()
        if all(len(list(run)) < 3 for _, run in itertools.groupby(answers)):
            return answers


class _Writer:
    def __init__(self, text: str, model: Model, request: Request, style: Style) -> None:
        self.text = text
        self.model = model
        self.request = request
        self.style = style
        self.words = story.words_of(text)
        self.predictor = predictors_of(model)[0]
        self.difficulty = DIFFICULTIES[request.difficulty]
        self.rng = np.random.default_rng(request.seed)

    def write(self, marked: Sequence[Span]) -> Draft:
        asked = wishes.marked(self.text, self.words, marked)
        asked += wishes.listed(self.words, self.request.words, self.predictor.lexicon)
        count = self.request.blanks or self._usual_count(asked)
        may_choose = bool(self.request.blanks) or not asked
        wished = self._propose(sorted(wishes.words_of(asked), key=lambda word: word.start))
        others = self._propose_freely(count) if may_choose else {}

        chosen: list[Proposal] = []
        failed: set[Word] = set()
        for _ in range(1 + _REFILLS):
            chosen = _with_wishes(chosen, asked, _only(wished, set(self.words) - failed), count)
            chosen = selection.choose(_only(others, set(self.words) - failed), chosen, count)
            sound = self._sound(chosen, wishes.words_of(asked))
            newly_failed = _words(chosen) - _words(sound)
            chosen = sound
            failed |= newly_failed
            if not newly_failed:
                break
        items = self._solved(chosen, is_settled=not newly_failed)

        notes = wishes.notes(asked, {item.word for item in items}, count)
        if not items:
            raise ClozeError(" ".join(notes) or "No blank in this text would have exactly one right answer.")
        if may_choose and len(items) < count:
            notes.append(f"Wrote {len(items)} blanks, not {count}: no other would have exactly one right answer.")
        return Draft(self.text, items, tuple(notes), self.request)

    def _usual_count(self, asked: Sequence[Wish]) -> int:
        if not asked:
            return min(USUAL_BLANKS, round(len(self.words) / WORDS_FOR_EACH_BLANK))
        most_listed = len(self.words) // _WORDS_FOR_EACH_LISTED_BLANK
        marked = sum(wish.is_marked for wish in asked)
        listed = sum(bool(wish.words) for wish in asked if not wish.is_marked)
        return min(marked + min(listed, most_listed), MOST_BLANKS)

    def _propose_freely(self, count: int) -> dict[Proposal, float]:
        lexicon, opening = self.predictor.lexicon, story.opening_end(self.text)
        words = [word for word in self.words if word.start >= opening and word.lower in lexicon.rows]
        words = [word for word in words if can_offer(self.text, word, lexicon)]
        words = [word for word in words if lexicon.suitable[lexicon.rows[word.lower]]]
        worths = np.array([self.style.worth(word.lower, lexicon) for word in words])
        worths += self.rng.gumbel(0, _CHANCE, len(words))
        # Function words are worth less, so they have places of their own in the survey.
        is_function = np.array([word.lower in FUNCTION_WORDS for word in words], bool)
        surveyed = np.zeros(len(words), bool)
        for kind, share in ((is_function, selection.GRAMMAR_SHARE), (~is_function, 1 - selection.GRAMMAR_SHARE)):
            rows = np.flatnonzero(kind)
            surveyed[rows[np.argsort(-worths[rows])[: round(share * _SURVEYED_FOR_EACH_BLANK * max(count, 8))]]] = True
        qualities = self._propose(list(itertools.compress(words, surveyed)), RECOVERABLE_FROM)
        return self._reconsidered(qualities, selection.choose(qualities, [], 2 * count, closest=1))

    def _reconsidered(self, qualities: dict[Proposal, float], likely: Sequence[Proposal]) -> dict[Proposal, float]:
        """A second model often rules out the most tempting options, which changes what is worth choosing."""
        _, *second = predictors_of(self.model)
        if not second:
            return qualities
        readings = second[0].apart(self.text, [proposal.site.word for proposal in likely])
        checked = [proposals.checked(proposal, [reading]) for proposal, reading in zip(likely, readings, strict=True)]
        rest = {proposal: quality - _UNCHECKED for proposal, quality in qualities.items() if proposal not in likely}
        return rest | self._rated(checked)

    def _propose(self, words: Sequence[Word], recoverable_from: float = -np.inf) -> dict[Proposal, float]:
        """The whole items that these words make, each with its quality."""
        words = [word for word in words if can_blank(word)]
        in_text = dict(zip(words, self.predictor.apart(self.text, words), strict=True))
        words = [word for word in words if in_text[word].key >= recoverable_from]
        qualities: dict[Proposal, float] = {}
        for word, nearby in zip(words, self.predictor.nearby(self.text, words), strict=True):
            site = Site(self.predictor.lexicon, self.text, word, in_text[word], nearby)
            appeal = self.style.appeal(site, self.difficulty)
            qualities |= self._rated(proposals.proposals_at(site, appeal, self.difficulty))
        return qualities

    def _rated(self, offers: Sequence[Proposal]) -> dict[Proposal, float]:
        return {
            proposal: proposals.quality(proposal, self.style, self.difficulty) + self.rng.gumbel(0, _CHANCE)
            for proposal in offers
            if proposal.is_whole
        }

    def _sound(self, chosen: Sequence[Proposal], wished: set[Word]) -> list[Proposal]:
        """Those that still have three safe wrong options, and a recoverable key, when all are open together."""
        sound = []
        readings = readings_of(self.text, [proposal.site.word for proposal in chosen], self.model)
        for proposal, reading in zip(chosen, readings, strict=True):
            is_recoverable = proposal.site.word in wished or reading[0].key >= _STILL_RECOVERABLE
            checked = proposals.checked(proposal, reading)
            if is_recoverable and checked.is_whole:
                sound.append(checked)
        return sound

    def _solved(self, chosen: list[Proposal], is_settled: bool) -> tuple[Item, ...]:
        """The items, less any that `cloze solve` would doubt. Closing a blank changes the others, so it looks again."""
        while chosen:
            sound = chosen if is_settled else self._sound(chosen, _words(chosen))
            if len(sound) == len(chosen):
                sound = selection.without_repeats(sound)
                items = tuple(map(item_of, sound, spread_answers(len(sound), self.rng), strict=True))
                answers = self.model.solve([Draft(self.text, items).passage()])
                passes = [review.agrees(answer) and not review.concerns(answer) for answer in answers]
                if all(passes):
                    return items
                sound = list(itertools.compress(sound, passes))
            chosen, is_settled = sound, False
        return ()


def _with_wishes(
    chosen: list[Proposal], asked: Sequence[Wish], wished: dict[Proposal, float], count: int
) -> list[Proposal]:
    """Marked words come first. Of a list that is too long for all, the best are taken, and are spread out."""
    listed = [wish for wish in asked if wish.words and not wish.is_marked]
    has_room = sum(bool(wish.words) for wish in asked) <= count
    for wish in asked:
        if (wish.is_marked or has_room) and len(chosen) < count and _words(chosen).isdisjoint(wish.words):
            chosen = selection.choose(_only(wished, set(wish.words)), chosen, len(chosen) + 1, closest=0)
    return chosen if has_room else selection.choose(_only(wished, wishes.words_of(listed)), chosen, count)


def _words(chosen: Sequence[Proposal]) -> set[Word]:
    return {proposal.site.word for proposal in chosen}


def _only(qualities: dict[Proposal, float], words: set[Word]) -> dict[Proposal, float]:
    return {proposal: quality for proposal, quality in qualities.items() if proposal.site.word in words}
