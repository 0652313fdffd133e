"""Accuracy by kind of question. The kinds are ours, and are found by rule: CLOTH's own labels are not public."""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cloze import escaping
from cloze.passage import LETTERS, Blank, Passage, answers, spoken
from cloze.reports.grid import Grid
from cloze.reports.metrics import Marker
from cloze.reports.tables import paired
from cloze.text.closed_classes import CLOSED_CLASSES

FORMS = "forms of one word"
PHRASES = "phrases"
FUNCTION_WORDS = "function words"
RECURRING = "answer recurs in the passage"
CONTENT_WORDS = "other content words"
KINDS = (FORMS, PHRASES, FUNCTION_WORDS, RECURRING, CONTENT_WORDS)
NOTE = "The kinds are ours, found by rule from the options. CLOTH's own labels are not public."

_FUNCTION_WORDS = {"a", "an", "the", "i", "not", "there", *" ".join(CLOSED_CLASSES.values()).split()}
_VERB_HELPERS = {"to", "not", "more", "most", *CLOSED_CLASSES["auxiliary"].split(), *CLOSED_CLASSES["modal"].split()}
_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_SHOWN_WORDS = 8  # on each side of an example's blank


def kind_of(passage: Passage, blank: Blank) -> str:
    """The first of KINDS whose rule holds. Where the options are mixed, most of them decide."""
    options = [_words(spoken(option)) for option in blank.options]
    if _are_forms_of_one_word(options):
        return FORMS
    if blank.gaps == 1 and _most(len(words) > 1 for words in options):
        return PHRASES
    if _most(all(word in _FUNCTION_WORDS for word in words) for words in options):
        return FUNCTION_WORDS
    answer = options[blank.answer or 0]
    if answer and set(answer) <= _words_of_passage(passage.segments):
        return RECURRING
    return CONTENT_WORDS


def analyse(passages: Sequence[Passage], predictions: Mapping[str, str], examples: int) -> list[dict[str, Any]]:
    """For each kind: each model's accuracy, the first two's difference, and questions that show the errors."""
    questions = [_Question(passage, number) for passage in passages for number in range(len(passage.blanks))]
    kinds = np.array([kind_of(question.passage, question.blank) for question in questions])
    wrong = np.array([~Marker(passages).correct(letters) for letters in predictions.values()])
    is_telling = wrong[0] if len(wrong) == 1 else wrong[0] != wrong[1]
    report = []
    for kind in KINDS:
        numbers = np.flatnonzero(kinds == kind)
        if not len(numbers):
            continue
        marker = Marker([questions[number].alone() for number in numbers])
        chosen = {name: "".join(letters[number] for number in numbers) for name, letters in predictions.items()}
        models = {name: marker.summary(letters) for name, letters in chosen.items()}
        entry: dict[str, Any] = {"kind": kind, "questions": len(numbers)}
        entry["accuracy"] = {name: summary["accuracy"] for name, summary in models.items()}
        entry["interval"] = {name: summary["interval"] for name, summary in models.items()}
        if len(chosen) > 1:
            entry |= marker.difference(*list(chosen.values())[:2])
        telling = numbers[is_telling[numbers]]
        spread_out = telling[:: max(1, len(telling) // max(examples, 1))][:examples]
        entry["examples"] = [
            questions[number].describe({name: letters[number] for name, letters in predictions.items()})
            for number in spread_out
        ]
        report.append(entry)
    return report


def as_text(report: Sequence[Mapping[str, Any]]) -> str:
    total = sum(entry["questions"] for entry in report)
    rows = []
    for entry in report:
        row = {"Kind": entry["kind"], "Questions": f"{entry['questions']:,} ({entry['questions'] / total:.0%})"}
        row |= {escaping.printable(name): f"{accuracy:.1f}" for name, accuracy in entry["accuracy"].items()}
        if "difference" in entry:
            first, second, *_ = map(escaping.printable, entry["accuracy"])
            row[f"{first} minus {second}"] = paired(entry)
        rows.append(row)
    sections = ["Accuracy in percent, by kind of question", Grid.of(rows).as_text(), NOTE]
    for entry in report:
        if entry["examples"]:
            lines = [line for example in entry["examples"] for line in _example_lines(example)]
            sections.append("\n".join([f"{entry['kind'].capitalize()}:", *map(escaping.printable, lines)]))
    return "\n\n".join(sections) + "\n"


def _example_lines(example: Mapping[str, Any]) -> list[str]:
    choices = "; ".join(f"{name}: {option}" for name, option in example["answers"].items())
    return [f"  {example['text']}", f"    {' | '.join(example['options'])}   (key: {example['key']}; {choices})"]


@dataclasses.dataclass(frozen=True)
class _Question:
    passage: Passage
    number: int

    @property
    def blank(self) -> Blank:
        return self.passage.blanks[self.number]

    def alone(self) -> Passage:
        """Enough of it to be marked."""
        return Passage("", ("",) * (self.blank.gaps + 1), (self.blank,))

    def describe(self, letters: Mapping[str, str]) -> dict[str, Any]:
        first_gap = sum(blank.gaps for blank in self.passage.blanks[: self.number])
        before = " … ".join(self.passage.segments[: first_gap + 1]).split()[-_SHOWN_WORDS:]
        after = " … ".join(self.passage.segments[first_gap + 1 :]).split()[:_SHOWN_WORDS]
        options = self.blank.options
        return {
            "text": " ".join([*before, "____", *after]),
            "options": options,
            "key": options[answers([self.alone()])[0]],
            "answers": {name: options[LETTERS.index(letter)] for name, letter in letters.items()},
        }


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@functools.lru_cache(1)
def _words_of_passage(segments: tuple[str, ...]) -> set[str]:
    return set(_words(" ".join(segments)))


def _most(conditions: Any) -> bool:
    return bool(np.mean(list(conditions)) > 0.5)


def _are_forms_of_one_word(options: Sequence[list[str]]) -> bool:
    """As in `goes`, `has gone` and `to go`, or `care`, `careful` and `carefully`."""
    heads = [[word for word in words if word not in _VERB_HELPERS] or words[-1:] for words in options]
    if any(len(words) != 1 for words in heads) or len({tuple(words) for words in options}) == 1:
        return False
    return bool(set.intersection(*(_roots(words[0]) for words in heads)))


@functools.cache
def _roots(word: str) -> set[str]:
    import lemminflect
    from nltk.stem import SnowballStemmer

    lemmas = {word, *(lemma for candidates in lemminflect.getAllLemmas(word).values() for lemma in candidates)}
    return {SnowballStemmer("english").stem(lemma) for lemma in lemmas}
