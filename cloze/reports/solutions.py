"""A solved exam as text, JSON Lines, CSV or one HTML page. An exam's text is only ever text in each."""

import collections
import csv
import dataclasses
import io
import itertools
import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cloze import escaping
from cloze.exams.exam import LeftOut, summary
from cloze.models.explanation import Explanation
from cloze.models.solver import Answer
from cloze.passage import LETTERS, Passage, parts_of
from cloze.reports import review

_WIDEST_LINE = 100
_MOST_OPTIONS_SHOWN = 8
_SHOWN_OF_MANY = 4
_FIELDS = ("passage", "source", "blank", "options", "probabilities", "answer", "key", "concerns", "unanswered")


class Piece(NamedTuple):
    """A stretch of a passage, and the gap after it, if there is one."""

    text: str
    answer: Answer | None = None
    words: str = ""


@dataclasses.dataclass(frozen=True)
class SolvedPassage:
    number: int
    passage: Passage
    answers: Sequence[Answer]
    explanations: Sequence[Explanation | None]

    @property
    def unjudged(self) -> str | None:
        return self.answers[0].unjudged

    def explained_answers(self) -> Iterator[tuple[Answer, Explanation | None]]:
        return zip(self.answers, self.explanations, strict=True)

    def pieces(self) -> Iterator[Piece]:
        segments = iter(self.passage.segments)
        for answer in self.answers:
            gaps = answer.blank.gaps
            for words in ["____"] * gaps if answer.unjudged else parts_of(answer.text, gaps):
                yield Piece(next(segments), answer, words)
        yield Piece(next(segments))


@dataclasses.dataclass(frozen=True)
class Solution:
    title: str
    model: str
    answers: Sequence[Answer]
    explanations: Sequence[Explanation] = ()
    """One for each answer, or none."""
    left_out: Sequence[LeftOut] = ()

    def passages(self) -> list[SolvedPassage]:
        solved: list[SolvedPassage] = []
        pairs = itertools.zip_longest(self.answers, self.explanations)
        for _, group in itertools.groupby(pairs, lambda pair: id(pair[0].passage)):
            answers, explanations = zip(*group, strict=True)
            solved.append(SolvedPassage(len(solved) + 1, answers[0].passage, answers, explanations))
        return solved

    def concerns(self) -> list[tuple[str, str]]:
        """Where each is, and what."""
        passages = self.passages()
        concerns = []
        for solved in passages:
            prefix = f"Passage {solved.number}, blank" if len(passages) > 1 else "Blank"
            for answer in solved.answers:
                concerns += [(f"{prefix} {answer.blank.number}", concern) for concern in review.concerns(answer)]
        return concerns

    def unanswered(self) -> list[str]:
        """A line for each passage that was not judged, and for each run of items that were left out."""
        unjudged = [f"passage {solved.number}: {solved.unjudged}" for solved in self.passages() if solved.unjudged]
        return unjudged + summary(self.left_out)


def shown_options(answer: Answer) -> list[int]:
    """All of them, or a word bank's most probable few, with the choice and the key."""
    options = range(len(answer.blank.options))
    if len(options) <= _MOST_OPTIONS_SHOWN:
        return list(options)
    leaders = sorted(options, key=lambda option: -answer.probabilities[option])[:_SHOWN_OF_MANY]
    return [option for option in options if option in (*leaders, answer.choice, answer.blank.answer)]


def as_text(solution: Solution) -> str:
    lines: list[str] = []
    for solved in solution.passages():
        lines += [*_passage_lines(solved), ""]
        if solved.unjudged:
            lines.append(f"   {solved.unjudged}")
        else:
            for answer, explanation in solved.explained_answers():
                lines.append(_answer_line(answer))
                lines += _explanation_lines(explanation) if explanation else []
        lines.append("")
    if verdict := review.verdict(solution.answers):
        lines.append(verdict)
    if concerns := solution.concerns():
        lines += ["Look again at:", *(f"  {place}: {concern}" for place, concern in concerns)]
    if unanswered := solution.unanswered():
        lines += ["Not answered:", *(f"  {line}" for line in unanswered)]
    return escaping.printable("\n".join(lines).rstrip() + "\n")


def _passage_lines(solved: SolvedPassage) -> list[str]:
    width = min(_WIDEST_LINE, shutil.get_terminal_size().columns)
    parts = []
    for text, answer, words in solved.pieces():
        parts.append(f"{text}[{answer.blank.number} {words}]" if answer else text)
    return [textwrap.fill(" ".join(line.split()), width) for line in "".join(parts).split("\n")]


def _answer_line(answer: Answer) -> str:
    blank = answer.blank
    key = f"  (key: {LETTERS[blank.answer or 0]})" if review.agrees(answer) is False else ""
    options = [
        f"{LETTERS[option]} {blank.options[option]} {answer.probabilities[option]:.0%}"
        for option in shown_options(answer)
    ]
    return f"{blank.number:>4}. {answer.letter}{key}   {' | '.join(options)}"


def _explanation_lines(explanation: Explanation) -> Iterator[str]:
    for letter, option in zip(LETTERS, explanation.options, strict=False):
        if attended := ", ".join(f"{word} {weight:.0%}" for word, weight in option.most_attended()):
            yield f"        {letter} attends to: {attended}"
        if counts := ", ".join(f'"{ngram}" {count:,}' for ngram, count in option.longest_ngrams()):
            yield f"        {letter} counts: {counts}"


def _records(solution: Solution) -> Iterator[dict[str, Any]]:
    """One for each blank and each item that was left out, in the exam's order."""
    left_out = collections.deque(solution.left_out)
    blank_count = 0
    for solved in solution.passages():
        for answer, explanation in solved.explained_answers():
            while left_out and left_out[0].blanks_before <= blank_count:
                yield _left_out_record(left_out.popleft())
            yield _answer_record(solved, answer, explanation)
            blank_count += 1
    yield from map(_left_out_record, left_out)


def _answer_record(solved: SolvedPassage, answer: Answer, explanation: Explanation | None) -> dict[str, Any]:
    blank = answer.blank
    record = {
        "passage": solved.number,
        "source": solved.passage.name,
        "blank": blank.number,
        "options": blank.options,
        "probabilities": () if answer.unjudged else answer.probabilities,
        "answer": None if answer.unjudged else answer.letter,
        "key": None if blank.answer is None else LETTERS[blank.answer],
        "concerns": review.concerns(answer),
        "unanswered": answer.unjudged,
    }
    if explanation and not answer.unjudged:
        record["explanation"] = dataclasses.asdict(explanation)
    return record


def _left_out_record(item: LeftOut) -> dict[str, Any]:
    empty = dict.fromkeys(_FIELDS) | {"options": (), "probabilities": (), "concerns": ()}
    return empty | {"blank": item.number, "unanswered": f"Left out ({item.place}): {item.reason}"}


def as_jsonl(solution: Solution) -> str:
    return "".join(json.dumps(record) + "\n" for record in _records(solution))


def as_csv(solution: Solution) -> str:
    letters = LETTERS[: max(len(answer.blank.options) for answer in solution.answers)]
    plain_columns = ["passage", "blank", "answer", "key"]
    columns = [*plain_columns, *letters, *(f"p({letter})" for letter in letters), "concerns", "unanswered"]
    file = io.StringIO()
    writer = csv.DictWriter(file, columns, lineterminator="\n")
    writer.writeheader()
    for record in _records(solution):
        row = {name: record[name] for name in plain_columns}
        for letter, option in zip(letters, record["options"], strict=False):
            row[letter] = escaping.cell(option)
        for letter, probability in zip(letters, record["probabilities"], strict=False):
            row[f"p({letter})"] = f"{probability:.4f}"
        row["concerns"] = escaping.cell(" ".join(record["concerns"]))
        row["unanswered"] = escaping.cell(record["unanswered"] or "")
        writer.writerow(row)
    return file.getvalue()


def as_html(solution: Solution) -> str:
    import jinja2

    source = Path(__file__).with_name("solution.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = template.render(solution=solution, shown_options=shown_options, review=review, letters=LETTERS)
    return escaping.printable(page) + "\n"


FORMATS = {"text": as_text, "jsonl": as_jsonl, "csv": as_csv, "html": as_html}
