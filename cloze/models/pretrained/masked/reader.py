"""Asks one masked language model about the options of many blanks.

One pass, with a passage's blanks masked, settles the options that are a single token, and gives a guess at words of
several. An option of k tokens needs k masks, so it is read in a short window of its own, token by token, if it can
still matter. Windows have one length where the passage allows, so that they share passes.
"""

import collections
import dataclasses
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from cloze.errors import ClozeError
from cloze.models.pretrained.masked.encoder import Encoder, Prediction, Query
from cloze.models.pretrained.masked.layout import Layout, Tokens
from cloze.models.pretrained.masked.options import Option, rarity
from cloze.passage import Blank, Passage

# Distances between logits.
_HOPELESS = 5.0  # a phrase this far below the best has under 1% of the probability
_CLOSE = 1.0  # a guess at a word is checked if this is all that parts it from the lead

# Lengths in tokens.
_WINDOW = 64
_LONGEST_OPTION = 100
_SHARE_BEFORE = 0.6  # of a window's context


@dataclasses.dataclass(frozen=True)
class Question:
    """One blank, as one model sees it."""

    options: list[Option]
    before: list[int]
    after: list[int]
    state: np.ndarray
    """The model's last state at the blank."""
    text_length: int

    @property
    def choice(self) -> int:
        return int(np.argmax([option.logit for option in self.options]))

    def within(self, distance: float) -> list[Option]:
        """The options whose logits are this near the best, which is one of them."""
        logits = [option.logit for option in self.options]
        least = max(logits) - distance
        return [option for option, logit in zip(self.options, logits, strict=True) if logit > least]


def read_passages(
    model: Encoder, passages: Sequence[Passage], settled: Sequence[Mapping[int, int]]
) -> list[list[Question]]:
    """Reads each passage whole. Its `settled` blanks hold those options, and the rest, at least one, are asked."""
    layouts = [_layout(model, passage).filled(choices) for passage, choices in zip(passages, settled, strict=True)]
    queries = [Query(layout.ids, layout.places, _tokens_of(layout.options)) for layout in layouts]
    questions = []
    for number, prediction in enumerate(model.predict_many(queries)):
        asked = [blank for place, blank in enumerate(passages[number].blanks) if place not in settled[number]]
        questions.append(_questions(model, asked, layouts[number], prediction))
    return questions


def _questions(model: Encoder, blanks: Sequence[Blank], layout: Layout, prediction: Prediction) -> list[Question]:
    tokens = _tokens_of(layout.options)
    rows = []
    for blank, spelt, log_probabilities in zip(blanks, layout.options, prediction.log_probabilities, strict=True):
        at_mask = dict(zip(tokens, log_probabilities.tolist(), strict=True))
        rows.append(_options(model, blank, spelt, at_mask))
    contexts = layout.contexts(_best_words(rows), _WINDOW)
    states = prediction.states.astype(np.float16)
    questions = []
    for options, (before, after), state in zip(rows, contexts, states, strict=True):
        question = Question(options, before, after, state, len(layout.ids))
        has_no_word = not all(option.tokens for option in options)
        questions.append(_with_next_token(model, question) if has_no_word else question)
    return questions


def read_phrases(model: Encoder, questions: Sequence[Question]) -> None:
    """Reads on in each phrase for as long as it can still win."""

    def hopeful_phrases(question: Question) -> list[Option]:
        return [option for option in question.within(_HOPELESS) if option.is_phrase]

    def has_phrase(question: Question) -> bool:
        return any(option.is_phrase for option in question.options)

    _read_chains(model, list(filter(has_phrase, questions)), hopeful_phrases)


def read_pieces(model: Encoder, questions: Sequence[Question]) -> None:
    """Reads the words of several tokens that are in a close call."""
    close_calls = []
    for question in questions:
        if len(close := question.within(_CLOSE)) > 1:
            close_calls.append(dataclasses.replace(question, options=close))
    _read_chains(model, close_calls, lambda question: [option for option in question.options if option.is_in_pieces])


def _read_chains(model: Encoder, questions: Sequence[Question], wanted: Callable[[Question], list[Option]]) -> None:
    """Each round reads one more token of every wanted option. Options that begin alike share a window."""
    while True:
        readers: dict[tuple[Tokens, int], list[Option]] = collections.defaultdict(list)
        for question in questions:
            for option in wanted(question):
                if option.unread:
                    middle = [*option.tokens[: option.read], *[model.mask] * option.unread]
                    ids, start = _window(question.before, question.after, middle)
                    readers[tuple(ids), start + option.read].append(option)
        if not readers:
            return
        queries = [
            Query(ids, [place], [option.tokens[option.read] for option in options])
            for (ids, place), options in readers.items()
        ]
        for options, prediction in zip(readers.values(), model.predict_many(queries), strict=True):
            for option, log_probability in zip(options, prediction.log_probabilities[0].tolist(), strict=True):
                option.chain += log_probability
                option.read += 1


def _layout(model: Encoder, passage: Passage) -> Layout:
    layout = Layout.of(passage, model.encode, model.mask)
    for blank, spelt in zip(passage.blanks, layout.options, strict=True):
        if max(map(len, spelt)) > _LONGEST_OPTION:
            raise ClozeError(f"{passage.name}: blank {blank.number} has an option of over {_LONGEST_OPTION} tokens")
    return layout


def _tokens_of(rows: Sequence[Sequence[Tokens]]) -> list[int]:
    return sorted({token for row in rows for option in row for token in option})


def _options(model: Encoder, blank: Blank, spelt: Sequence[Tokens], at_mask: Mapping[int, float]) -> list[Option]:
    options = []
    for text, tokens in zip(blank.options, spelt, strict=True):
        is_word = bool(tokens) and len(text.split()) == 1
        mean = sum(at_mask[token] for token in tokens) / len(tokens) if is_word else None
        options.append(Option(tokens, rarity(tokens, model.the), mean))
    return options


def _best_words(rows: Sequence[Sequence[Option]]) -> dict[int, int]:
    """Each blank's best option so far, if any is a word. The other blanks' windows show it."""
    choices = {}
    for number, options in enumerate(rows):
        logits = {place: option.logit for place, option in enumerate(options) if not option.is_phrase}
        if logits:
            choices[number] = max(logits, key=logits.__getitem__)
    return choices


def _with_next_token(model: Encoder, question: Question) -> Question:
    """There is nothing to mask for "no word". Where that is an option, every option is read with the next token."""
    next_token = question.after[0] if question.after else model.end
    extended = [(*option.tokens, next_token) for option in question.options]
    options = [Option(tokens, rarity(tokens, model.the), None) for tokens in extended]
    return dataclasses.replace(question, options=options, after=question.after[1:])


def _window(before: list[int], after: list[int], middle: list[int]) -> tuple[list[int], int]:
    """The middle with the text around it, and where it starts. A long middle makes the window longer."""
    room = max(_WINDOW - len(middle), _WINDOW // 2)
    before_count = min(len(before), max(round(room * _SHARE_BEFORE), room - len(after)))
    return [*before[len(before) - before_count :], *middle, *after[: room - before_count]], before_count
