"""Finds each question's column: by its number, by its title and its answers, or by its place."""

import collections
import dataclasses
import enum
import itertools
import re
from collections.abc import Sequence

import numpy as np

from cloze.exams.sheets import headings, responses
from cloze.exams.sheets.answer_sheet import question_labels
from cloze.exams.sheets.headings import Role
from cloze.exams.sheets.responses import Question
from cloze.exams.sheets.tables import Column, Table
from cloze.passage import Passage, blanks_of

_CONTEXT_WORDS = 8  # on each side of a blank
_LIKE_TITLE = 0.3  # the share of a title's words and pairs of words that are near the blank
_GAP = re.compile(r"[_.]{0,20}\(?\d{0,4}\)?(?:_{2,}|\.{3,})(?:\(?\d+\)?[_.]*)?|\[blank\d*\]|\( *\d* *\)")


class Fit(enum.IntEnum):
    """How well a column's cells suit a question."""

    NONE = 0
    POSSIBLE = 1
    """It is empty, or has numbers, which may be options or marks."""
    GOOD = 2


class Evidence(enum.IntEnum):
    """What a match rests on."""

    NONE = 0
    ORDER = 1
    HEADINGS = 2


@dataclasses.dataclass(frozen=True)
class Match:
    table: Table
    columns: Sequence[Column | None]
    """One for each question."""
    evidence: Evidence
    fit: float
    """The mean over the questions."""
    note: str = ""
    problem: str = ""
    """Why some question has no column."""


class Matcher:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.questions = [Question(blank) for blank in blanks_of(passages)]
        self.labels = question_labels(passages)

    def match(self, table: Table, role: Role = Role.ANSWERS) -> Match:
        """Columns of answers, or with `Role.KEY`, columns in which a program repeats the key for each pupil."""
        columns = [column for column in table.with_role(role) if not headings.names_a_person(column.heading)]
        if len(columns) < len(self.questions):
            return self._by_number(table, columns)
        matches = []
        for method in (self._by_number, self._by_content, self._by_order):
            match = method(table, columns)
            if match.evidence and match.fit == Fit.GOOD:
                return match
            matches.append(match)
        return max(matches, key=lambda match: (bool(match.evidence), match.fit if match.evidence else 0))

    def _match(self, table: Table, columns: Sequence[Column | None], evidence: Evidence, note: str = "") -> Match:
        fits = [_fit(column, question) for column, question in zip(columns, self.questions, strict=True)]
        missing = [label for label, column in zip(self.labels, columns, strict=True) if column is None]
        problem = f"has no column for question {missing[0]}" if missing else ""
        if missing or not any(fits):
            evidence = Evidence.NONE
        return Match(table, columns, evidence, sum(fits) / len(fits), note, problem)

    def _no_match(self, table: Table) -> Match:
        return self._match(table, [None] * len(self.questions), Evidence.NONE)

    def _by_number(self, table: Table, columns: Sequence[Column]) -> Match:
        """By the exam's own numbers, or else counting straight through from 1."""
        by_number = collections.defaultdict(list)
        for column in columns:
            by_number[column.heading.number].append(column)
        numbers = [question.blank.number for question in self.questions]
        match = self._with_numbers(table, by_number, numbers)
        positions = list(range(1, len(numbers) + 1))
        if numbers == positions or (match.evidence and match.fit > Fit.POSSIBLE):
            return dataclasses.replace(match, note=self._note_on_others(by_number, numbers))

        # A printed form may have more places than the exam uses, but they must be empty.
        beyond = [column for column in by_number[len(numbers) + 1] if column.filled_counts]
        if any(_fit(column, self.questions[-1]) is Fit.GOOD for column in beyond):
            return match
        note = f"The sheet's questions 1 to {len(numbers)} were taken as {self.labels[0]} to {self.labels[-1]}."
        counted = dataclasses.replace(self._with_numbers(table, by_number, positions), note=note)
        return counted if counted.evidence and (not match.evidence or counted.fit > match.fit) else match

    def _note_on_others(self, by_number: dict[int | None, list[Column]], numbers: list[int]) -> str:
        others = [
            number
            for number in by_number.keys() - {None, *numbers}
            if any(_fit(column, self.questions[0]) is Fit.GOOD for column in by_number[number])
        ]
        return f"Not marked, as the exam lacks them: {len(others)} more of the sheet's questions." if others else ""

    def _with_numbers(self, table: Table, by_number: dict[int | None, list[Column]], numbers: list[int]) -> Match:
        varied_series = {
            column.heading.series for number in numbers for column in by_number[number] if len(column.filled_counts) > 1
        }
        times_used = collections.Counter(numbers)
        times_seen = collections.Counter[int]()
        chosen: list[Column | None] = []
        for number, question, label in zip(numbers, self.questions, self.labels, strict=True):
            candidates = by_number[number]
            if times_used[number] == 1:
                candidates = _likeliest(candidates, question, varied_series)
                if len({tuple(column.cells) for column in candidates}) > 1:
                    return dataclasses.replace(
                        self._no_match(table), problem=f"has several columns for question {label}"
                    )
                candidates = candidates[:1]
            is_clear = len(candidates) == times_used[number]
            chosen.append(candidates[times_seen[number]] if is_clear else None)
            times_seen[number] += 1
        return self._match(table, chosen, Evidence.HEADINGS)

    def _by_content(self, table: Table, columns: Sequence[Column]) -> Match:
        """By how near a title's words are to the blank, and by which question's options the cells spell out."""
        titles = [_features(column.heading.text) for column in columns]
        contexts = [_features(context) for passage in self.passages for context in _contexts(passage)]
        likeness = np.array([[len(title & context) / max(1, len(title)) for title in titles] for context in contexts])
        text_shares = self._text_shares(columns)
        supported = (likeness >= _LIKE_TITLE) | (text_shares > 0.5)
        if not supported.any(axis=1).all():
            return self._no_match(table)

        scores = np.where(supported, 2 * text_shares + likeness, -len(self.questions))
        best = scores.argmax(axis=1)
        if len(set(best.tolist())) < len(best):
            best = _assignment(scores)
        chosen = [columns[index] if supported[row, index] else None for row, index in enumerate(best)]
        return self._match(table, chosen, Evidence.HEADINGS)

    def _text_shares(self, columns: Sequence[Column]) -> np.ndarray:
        """For each question and column, the share of its written cells that are that question's options."""
        questions_by_option = collections.defaultdict(set)
        for index, question in enumerate(self.questions):
            for option in question.blank.options:
                questions_by_option[responses.clean(option)].add(index)
        shares = np.zeros((len(self.questions), len(columns)))
        for index, column in enumerate(columns):
            counts = {cell: count for cell, count in column.filled_counts.items() if not responses.is_figure(cell)}
            total = sum(counts.values())
            for cell, count in counts.items():
                text = re.sub(r"^\(?[a-z][.)] ?", "", responses.clean(cell))
                if len(text) > 1:
                    shares[list(questions_by_option.get(text, ())), index] += count / total
        return shares

    def _by_order(self, table: Table, columns: Sequence[Column]) -> Match:
        """If the sheet has exactly as many columns of answers as the exam has questions."""
        options = responses.any_option([question.blank for question in self.questions])
        written = [index for index, column in enumerate(columns) if _holds_options(column, options)]
        if not written:
            return self._no_match(table)
        series = {columns[index].heading.series for index in written} - {""}
        unanswered = [
            index
            for index, column in enumerate(columns)
            if not column.filled_counts
            and (column.heading.series in series or (column.heading.text and index > written[0]))
        ]
        for indices in (written, sorted(written + unanswered)):
            if len(indices) == len(self.questions):
                chosen = [columns[index] for index in indices]
                if self._numbers_disagree(chosen):
                    break
                is_one_string = not any(column.heading.text for column in chosen)
                note = "" if is_one_string else "The columns were matched to the questions by their order."
                return self._match(table, chosen, Evidence.ORDER, note)
        return self._no_match(table)

    def _numbers_disagree(self, columns: Sequence[Column]) -> bool:
        """Whether the headings use the exam's own numbers, but not as their order would."""
        numbers = [question.blank.number for question in self.questions]
        headed = [column.heading.number if column.heading.series else None for column in columns]
        differ = any(heading not in (None, number) for heading, number in zip(headed, numbers, strict=True))
        return differ and not set(headed).isdisjoint(numbers)


def _fit(column: Column | None, question: Question) -> Fit:
    if column is None:
        return Fit.NONE
    written = numbered = others = figures = 0
    for cell, count in column.filled_counts.items():
        response = question.read(cell)
        if response.is_written_option or response.spoilt:
            written += count
        elif response.by_number is not None:
            numbered += count
        elif responses.is_figure(cell):
            figures += count
        else:
            others += count
    if written and written >= others and 4 * written >= numbered + figures:
        return Fit.GOOD
    return Fit.POSSIBLE if numbered >= others + figures else Fit.NONE


def _holds_options(column: Column, options: frozenset[str]) -> bool:
    is_string_part = column.heading.series == headings.PART
    counts = [count for cell, count in column.filled_counts.items() if responses.clean(cell) in options]
    written = sum(count for cell, count in column.filled_counts.items() if not responses.is_figure(cell))
    return is_string_part or (bool(counts) and 2 * sum(counts) >= written)


def _likeliest(columns: list[Column], question: Question, varied_series: set[str]) -> list[Column]:
    """Of the columns with a question's number, those that suit it best. A series that never varies is a key."""

    def rank(column: Column) -> tuple[Fit, bool, bool]:
        return _fit(column, question), column.heading.series in varied_series, bool(column.filled_counts)

    best = max(map(rank, columns), default=None)
    return [column for column in columns if rank(column) == best]


def _contexts(passage: Passage) -> list[str]:
    """The words around each blank, with the key's words in the other blanks."""
    single = passage.single_gaps()
    words = passage.segments[0].split()
    places = []
    for blank, after in zip(single.blanks, passage.segments[1:], strict=True):
        places.append(len(words))
        words += ["" if blank.answer is None else blank.options[blank.answer], *after.split()]
    contexts = []
    first_gaps = itertools.accumulate((blank.gaps for blank in passage.blanks[:-1]), initial=0)
    for place in (places[gap] for gap in first_gaps):
        before = words[max(0, place - _CONTEXT_WORDS) : place]
        contexts.append(" ".join([*before, "____", *words[place + 1 : place + 1 + _CONTEXT_WORDS]]))
    return contexts


def _features(text: str) -> set[tuple[str, ...]]:
    """The words and the pairs of words. A gap counts in pairs only, as every title has one."""
    words = re.findall(r"[^\W\d]+", _GAP.sub(" _ ", responses.clean(text)))
    return {(word,) for word in words if word != "_"} | set(itertools.pairwise(words))


def _assignment(scores: np.ndarray) -> np.ndarray:
    """A column of its own for each question. Where scores tie, the columns keep their order."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = np.indices(scores.shape)
    disorder = (rows / len(scores) - columns / scores.shape[1]) ** 2
    return linear_sum_assignment(scores - 1e-3 * disorder, maximize=True)[1]
