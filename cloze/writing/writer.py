"""Writes an exam: surveys the text, proposes items, chooses among them, and checks them with all the blanks open."""

import collections
import itertools
from collections.abc import Sequence

import numpy as np

from cloze.errors import ClozeError
from cloze.models.solver import Model
from cloze.reports import review
from cloze.writing import proposals, selection, story, word_lists
from cloze.writing.draft import MOST_BLANKS, OPTIONS, Draft, Item, Request
from cloze.writing.lexicon import FUNCTION_WORDS, Lexicon, lemmas_by_form
from cloze.writing.predictions import Prediction, predictors_of
from cloze.writing.proposals import RECOVERABLE_FROM, Proposal
from cloze.writing.site import Site
from cloze.writing.story import Span, Word
from cloze.writing.style import DefaultStyle, Style
from cloze.writing.wrong_options import DIFFICULTIES

WORDS_FOR_EACH_BLANK = 20
USUAL_BLANKS = 20

_SURVEYED_FOR_EACH_BLANK = 9
_REFILLS = 2
_STILL_RECOVERABLE = RECOVERABLE_FROM - 1.1  # about 10%, with all the blanks open
_CHANCE = 0.25  # how much the seed counts, beside the quality of an item
_NEVER_BLANKED = frozenset(word_lists.NEVER_BLANKED.split())


def write(text: str, model: Model, request: Request | None = None, style: Style | None = None) -> Draft:
    """An exam from an English text. Words in [square brackets] are blanked. The same arguments give the same exam.

    Raises:
        ClozeError: if the text is too short, too long or not English, or no item can be written.
    """
    text, marked = story.prepare(text)
    return _Writer(text, model, request or Request(), style or DefaultStyle()).write(marked)


def can_blank(word: Word) -> bool:
    """Whether a teacher may ask for this word."""
    has_plain_case = word.text in (word.lower, word.lower.capitalize())
    return word.text.isalpha() and has_plain_case and word.lower not in _NEVER_BLANKED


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
        wishes = self._wishes(marked)
        usual = len(wishes) or min(USUAL_BLANKS, round(len(self.words) / WORDS_FOR_EACH_BLANK))
        count = self.request.blanks or min(usual, MOST_BLANKS)
        wished = self._propose(sorted(set(itertools.chain(*(words for _, words in wishes))), key=_start))
        others = self._propose_freely(count) if self.request.blanks or not wishes else {}

        chosen: list[Proposal] = []
        failed: set[Word] = set()
        for _ in range(1 + _REFILLS):
            for _, words in wishes:
                if len(chosen) < count and not any(proposal.site.word in words for proposal in chosen):
                    offers = _only(wished, set(words) - failed)
                    chosen = selection.choose(offers, chosen, len(chosen) + 1, closest=0)
            chosen = selection.choose(_only(others, set(self.words) - failed), chosen, count)
            sound = self._sound(chosen, {proposal.site.word for proposal in wished})
            newly_failed = _words(chosen) - _words(sound)
            chosen = sound
            failed |= newly_failed
            if not newly_failed:
                break
        items = self._solved(chosen, is_settled=not newly_failed)
        notes = self._notes(items, wishes, count)
        if not items:
            raise ClozeError(" ".join(["No blank in this text would have exactly one right answer.", *notes[:-1]]))
        return Draft(self.text, items, notes, self.request)

    def _wishes(self, marked: Sequence[Span]) -> list[tuple[str, list[Word]]]:
        """What the teacher asked for, each with the words of the text that would meet it."""
        wishes = [
            (self.text[start:end], [word for word in self.words if start <= word.start and word.end <= end])
            for start, end in marked
        ]
        places = collections.defaultdict(list)
        for word in self.words if self.request.words else ():
            for spelling in {word.lower, *lemmas_by_form(word.lower).values()}:
                places[spelling].append(word)
        for listed in dict.fromkeys(" ".join(entry.lower().split()) for entry in self.request.words):
            first, *rest = listed.split() or [""]
            phrases = (self._phrase_from(word, rest) for word in places.get(first, [])[:5])
            wishes.append((listed, list(itertools.chain(*phrases))))
        return wishes

    def _phrase_from(self, first: Word, rest: Sequence[str]) -> list[Word]:
        at = self.words.index(first)
        phrase = self.words[at : at + 1 + len(rest)]
        return phrase if [word.lower for word in phrase[1:]] == list(rest) else []

    def _propose_freely(self, count: int) -> dict[Proposal, float]:
        lexicon, opening = self.predictor.lexicon, story.opening_end(self.text)
        words = [word for word in self.words if word.start >= opening and can_offer(self.text, word, lexicon)]
        words = [word for word in words if word.lower in lexicon.rows and lexicon.suitable[lexicon.rows[word.lower]]]
        worths = np.array([self.style.worth(word.lower, lexicon) for word in words])
        worths += self.rng.gumbel(0, _CHANCE, len(words))
        # Function words are worth less, so they have places of their own in the survey.
        is_function = np.array([word.lower in FUNCTION_WORDS for word in words], bool)
        surveyed = np.zeros(len(words), bool)
        for kind, share in ((is_function, selection.GRAMMAR_SHARE), (~is_function, 1 - selection.GRAMMAR_SHARE)):
            rows = np.flatnonzero(kind)
            surveyed[rows[np.argsort(-worths[rows])[: round(share * _SURVEYED_FOR_EACH_BLANK * max(count, 8))]]] = True
        return self._propose(list(itertools.compress(words, surveyed)), RECOVERABLE_FROM)

    def _propose(self, words: Sequence[Word], recoverable_from: float = -np.inf) -> dict[Proposal, float]:
        """The whole items that these words make, each with its quality."""
        words = [word for word in words if can_blank(word)]
        in_text = dict(zip(words, self.predictor.apart(self.text, words), strict=True))
        words = [word for word in words if in_text[word].key >= recoverable_from]
        qualities = {}
        for word, nearby in zip(words, self.predictor.nearby(self.text, words), strict=True):
            site = Site(self.predictor.lexicon, self.text, word, in_text[word], nearby)
            for proposal in proposals.proposals_at(site, self.style, self.difficulty):
                if proposal.is_whole:
                    quality = proposals.quality(proposal, self.style, self.difficulty)
                    qualities[proposal] = quality + self.rng.gumbel(0, _CHANCE)
        return qualities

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
                items = tuple(map(item_of, sound, spread_answers(len(sound), self.rng)))
                answers = self.model.solve([Draft(self.text, items).passage()])
                passes = [review.agrees(answer) and not review.concerns(answer) for answer in answers]
                if all(passes):
                    return items
                sound = list(itertools.compress(sound, passes))
            chosen, is_settled = sound, False
        return ()

    def _notes(self, items: Sequence[Item], wishes: Sequence[tuple[str, list[Word]]], count: int) -> tuple[str, ...]:
        blanked = {item.word for item in items}
        absent = [wish for wish, words in wishes if not words]
        unmet = [wish for wish, words in wishes if words and blanked.isdisjoint(words)]
        notes = [f"Not in the text: {', '.join(absent)}."] if absent else []
        if unmet:
            is_full = len(items) == count and blanked <= set(itertools.chain(*(words for _, words in wishes)))
            reason = f"there are {count} blanks already" if is_full else "no three wrong options are surely wrong there"
            notes.append(f"Not blanked, as {reason}: {', '.join(unmet)}.")
        if len(items) < count:
            notes.append(f"Wrote {len(items)} blanks, not {count}: no other would have exactly one right answer.")
        return tuple(notes)


def _start(word: Word) -> int:
    return word.start


def _words(chosen: Sequence[Proposal]) -> set[Word]:
    return {proposal.site.word for proposal in chosen}


def _only(qualities: dict[Proposal, float], words: set[Word]) -> dict[Proposal, float]:
    return {proposal: quality for proposal, quality in qualities.items() if proposal.site.word in words}
