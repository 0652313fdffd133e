"""A paper's lines in; its items out, with their keys."""

import collections
import itertools
import re
from collections.abc import Sequence

from cloze.errors import ClozeError
from cloze.exams import answers, drafts
from cloze.exams.drafts import Draft, Question
from cloze.exams.lines import Line
from cloze.exams.paper import entries, items, keys, labels, matching
from cloze.exams.paper.rows import Entry, Row
from cloze.passage import LETTERS

_ITEM_NUMBER = re.compile(r"(?:^\W{0,9}(?:[A-Za-zâ]+\W{0,2})?|[(\[_]|  )(\d{1,4})(?!\d)")
_WIDEST_GAP = 10
"""A wider jump in the numbering is a new series, not questions that were missed."""


def drafts_of(lines: Sequence[Line]) -> list[Draft]:
    paper = items.grouped(labels.labelled(lines))
    matching.take_marked_options(paper.option_rows)
    notes = _give_keys(paper)
    answers.resolve(_sound_questions(paper.drafts), is_paper=True, usual_base=1)
    kept = [draft for draft in _without_reprints(paper) if draft.reason != items.EXAMPLE]
    return _with_missing_numbers(kept, notes, lines)


def _sound_questions(all_drafts: Sequence[Draft]) -> list[Question]:
    return [question for draft in all_drafts if not draft.reason for question in draft.questions]


def _give_keys(paper: items.Paper) -> list[Draft]:
    """Each key is for the items above it, or for all if it comes first. Returns what could not be used."""
    notes = []
    earlier: dict[int | None, list[Question]] = collections.defaultdict(list)
    start = 0
    for end, row in paper.keys:
        if not row.entries and not row.fault:
            if end == len(paper.drafts) and not any(question.key for question in _sound_questions(paper.drafts)):
                notes.append(
                    drafts.left_out(None, row.place, f"no answers were read in the key. {entries.HOW_TO_WRITE}")
                )
            continue
        is_first = end == 0
        recent = paper.drafts if is_first else paper.drafts[start:end]
        try:
            notes += _give_key(row, recent, earlier, is_only_key=len(paper.keys) == 1)
        except ClozeError as error:
            if not any(draft.reason for draft in paper.drafts) and len(paper.keys) == 1:
                raise
            notes.append(
                drafts.left_out(None, row.place, f"the key was not used: {error}", broken=True, source=row.text)
            )
        for draft in paper.drafts[start:end]:
            for question in draft.questions:
                earlier[question.number].append(question)
        start = end
    return notes


def _give_key(
    row: Row, recent: Sequence[Draft], earlier: dict[int | None, list[Question]], *, is_only_key: bool
) -> list[Draft]:
    if row.fault:
        raise ClozeError(row.fault)
    if not recent and row.entries[0].number is None:  # an explanation says the answer again
        return []
    outcome = matching.give(row.entries, recent, earlier)
    is_unanswered = any(not question.key and question.answer is None for question in _sound_questions(recent))
    is_all_cloze = not any(draft.reason for draft in recent)
    if outcome.unmatched and is_unanswered and is_all_cloze and is_only_key:
        raise _no_such_blank(outcome.unmatched[0])
    return matching.not_found(outcome.unmatched)


def _no_such_blank(entry: Entry) -> ClozeError:
    return ClozeError(f"{entry.place}: the key answers blank {entry.number}, but there is no such blank")


def _without_reprints(paper: items.Paper) -> list[Draft]:
    """A key may print the questions again, each with its answer. The first printing takes that answer."""
    start = next((end for end, row in paper.keys if row.is_key_title and end), len(paper.drafts))

    def identity(draft: Draft) -> tuple[object, ...]:
        letters = "".join(filter(str.isalpha, "".join(draft.segments)))[:40]
        return letters, *((question.number, question.options) for question in draft.questions)

    kept = paper.drafts[:start]
    originals = {identity(draft): draft for draft in kept}
    for draft in paper.drafts[start:]:
        original = originals.get(identity(draft))
        if original is None:
            kept.append(draft)
            continue
        for question, reprint in zip(original.questions, draft.questions, strict=True):
            question.answer = reprint.answer if question.answer is None else question.answer
    return kept


def _with_missing_numbers(all_drafts: Sequence[Draft], notes: Sequence[Draft], lines: Sequence[Line]) -> list[Draft]:
    """Lists the numbers that the items skip but the paper prints, in case they are items that were not recognised."""
    printed = {int(number) for line in lines for number in _ITEM_NUMBER.findall(line.text)}
    known = {question.number for draft in all_drafts for question in draft.questions}
    listed = list(all_drafts[:1])
    for previous, draft in itertools.pairwise(all_drafts):
        last = previous.questions[-1].number if previous.questions else None
        first = draft.questions[0].number if draft.questions else None
        if last and first and first - last <= _WIDEST_GAP + 1:
            missing = [number for number in range(last + 1, first) if number in printed and number not in known]
            place = previous.questions[-1].place
            listed += [drafts.left_out(number, place, "it was not found, or has no options") for number in missing]
            known.update(missing)
        listed.append(draft)
    return listed + [note for note in notes if note.questions[0].number not in known - {None}]


def give_key_file(all_drafts: Sequence[Draft], lines: Sequence[Line]) -> None:
    """Gives the answers in a file of their own. They replace any that the items have."""
    rows = labels.rows_with_options(lines)
    key = _answers_in_copy(lines) if any(len(row.options) > 1 for row in rows) else ()
    key = key or keys.entries_of_file(rows)
    if not key:
        raise ClozeError(f"cannot read the key. {entries.HOW_TO_WRITE}")
    questions = _sound_questions(all_drafts)
    if len(key) == 1 and key[0].number is None and len(questions) > 1:
        raise ClozeError(f"{key[0].place}: the key has 1 letter for {len(questions)} blanks")
    outcome = matching.give(key, all_drafts, {})
    if outcome.unmatched and not all(question.key for question in questions):
        raise _no_such_blank(outcome.unmatched[0])
    if not any(question.key for question in questions):
        raise ClozeError(f"it answers none of the exam's blanks. {entries.HOW_TO_WRITE}")
    answers.resolve(questions, is_paper=True, usual_base=1)
    for question in questions:
        if question.fault:
            raise ClozeError(f"blank {question.number}: {question.fault}")
        if question.answer is not None and not 0 <= question.answer < len(question.options):
            raise ClozeError(f"the answer to blank {question.number} is not one of its {len(question.options)} options")


def _answers_in_copy(lines: Sequence[Line]) -> tuple[Entry, ...]:
    """The key may be the teacher's copy of the paper, with the answers marked."""
    try:
        questions = _sound_questions(drafts_of(lines))
    except ClozeError:
        return ()
    return tuple(
        Entry(question.number, f"({LETTERS[question.answer]})", question.place)
        for question in questions
        if question.answer is not None and question.answer >= 0
    )
