"""A solved exam as text, JSON Lines, CSV or one HTML page. An exam's text is only ever text in each."""

import csv
import dataclasses
import io
import itertools
import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cloze import escaping
from cloze.models.explanation import Explanation
from cloze.models.solver import Answer
from cloze.passage import LETTERS, Passage, parts_of
from cloze.reports import review


@dataclasses.dataclass(frozen=True)
class Solution:
    title: str
    model: str
    answers: Sequence[Answer]
    explanations: Sequence[Explanation] = ()
    """One for each answer, or none."""

    def passages(self) -> Iterator[tuple[int, Passage, list[tuple[Answer, Explanation | None]]]]:
        pairs = itertools.zip_longest(self.answers, self.explanations)
        for number, (_, group) in enumerate(itertools.groupby(pairs, lambda pair: id(pair[0].passage)), 1):
            own = list(group)
            yield number, own[0][0].passage, own

    def concerns(self) -> list[tuple[str, str]]:
        """Where each is, and what."""
        several = self.answers[0].passage is not self.answers[-1].passage
        return [
            (f"Passage {number}, blank {answer.blank.number}" if several else f"Blank {answer.blank.number}", concern)
            for number, _, own in self.passages()
            for answer, _ in own
            for concern in review.concerns(answer)
        ]


def _filled(passage: Passage, answers: Sequence[Answer]) -> list[tuple[str, Answer | None, str]]:
    """Each piece of text, with the answer and the words that follow it."""
    gaps = [(answer, part) for answer in answers for part in parts_of(answer.text, answer.blank.gaps)]
    return [(text, *gap) for text, gap in zip(passage.segments, [*gaps, (None, "")], strict=True)]


def as_text(solution: Solution) -> str:
    width, lines = min(100, shutil.get_terminal_size().columns), []
    for _, passage, own in solution.passages():
        pieces = _filled(passage, [answer for answer, _ in own])
        filled = "".join(
            text + (f"[{answer.blank.number} {words}]" if answer else "") for text, answer, words in pieces
        )
        lines += [*(textwrap.fill(" ".join(line.split()), width) for line in filled.split("\n")), ""]
        for answer, explanation in own:
            options = zip(LETTERS, answer.blank.options, answer.probabilities, strict=False)
            key = f"  (key: {LETTERS[answer.blank.answer or 0]})" if review.agrees(answer) is False else ""
            lines.append(
                f"{answer.blank.number:>4}. {answer.letter}{key}   "
                + " | ".join(f"{a} {b} {p:.0%}" for a, b, p in options)
            )
            lines += _explained(explanation) if explanation else []
        lines.append("")
    concerns = [f"  {place}: {concern}" for place, concern in solution.concerns()]
    lines += [*filter(None, [review.verdict(solution.answers)]), *(["Look again at:", *concerns] if concerns else [])]
    return escaping.printable("\n".join(lines).rstrip() + "\n")


def _explained(explanation: Explanation) -> Iterator[str]:
    for letter, option in zip(LETTERS, explanation.options, strict=False):
        attended = ", ".join(f"{word} {weight:.0%}" for word, weight in option.most_attended())
        counts = ", ".join(f'"{ngram}" {count:,}' for ngram, count in option.longest_ngrams())
        yield from filter(
            None,
            [attended and f"        {letter} attends to: {attended}", counts and f"        {letter} counts: {counts}"],
        )


def _records(solution: Solution) -> Iterator[dict[str, Any]]:
    for number, passage, own in solution.passages():
        for answer, explanation in own:
            blank = answer.blank
            yield {
                "passage": number,
                "source": passage.name,
                "blank": blank.number,
                "options": blank.options,
                "probabilities": answer.probabilities,
                "answer": answer.letter,
                "key": None if blank.answer is None else LETTERS[blank.answer],
                "concerns": review.concerns(answer),
            } | ({"explanation": dataclasses.asdict(explanation)} if explanation else {})


def as_jsonl(solution: Solution) -> str:
    return "".join(json.dumps(record) + "\n" for record in _records(solution))


def as_csv(solution: Solution) -> str:
    letters, file = LETTERS[: max(len(answer.blank.options) for answer in solution.answers)], io.StringIO()
    columns = ["passage", "blank", "answer", "key"]
    writer = csv.DictWriter(
        file, [*columns, *letters, *(f"p({letter})" for letter in letters), "concerns"], lineterminator="\n"
    )
    writer.writeheader()
    for record in _records(solution):
        row = {name: record[name] for name in columns} | {"concerns": escaping.printable(" ".join(record["concerns"]))}
        for letter, option, probability in zip(letters, record["options"], record["probabilities"], strict=False):
            row |= {letter: escaping.cell(option), f"p({letter})": f"{probability:.4f}"}
        writer.writerow(row)
    return file.getvalue()


def as_html(solution: Solution) -> str:
    import jinja2

    source = Path(__file__).with_name("solution.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return escaping.printable(template.render(solution=solution, filled=_filled, review=review, letters=LETTERS)) + "\n"


FORMATS = {"text": as_text, "jsonl": as_jsonl, "csv": as_csv, "html": as_html}
