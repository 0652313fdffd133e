"""The last stage of reading a paper: gives each answer of a key to its question."""

import collections
import dataclasses
from collections.abc import Iterable, Sequence

from cloze.errors import ClozeError
from cloze.exams import answers, drafts, lines
from cloze.exams.drafts import Draft, Question
from cloze.exams.paper.rows import Entry, Row

_STYLES = (lines.HIGHLIGHTED, lines.COLOURED, lines.UNDERLINED, lines.BOLD)
_MOST_RUN_PAIRS = 40_000


@dataclasses.dataclass
class Outcome:
    unmatched: list[Entry] = dataclasses.field(default_factory=list)
    """Letters for questions that the paper does not have."""
    matched_count: int = 0


def take_marked_options(option_rows: Sequence[tuple[Question, Row]]) -> None:
    """A tick marks the key. So does a style that picks out one option, if it does so in most questions."""
    picked: dict[int, list[tuple[Question, int]]] = collections.defaultdict(list)
    for question, row in option_rows:
        ticked = [index for index, option in enumerate(row.options) if option.is_ticked]
        if len(ticked) == 1:
            question.answer = ticked[0]
        elif 1 < len(ticked) < len(row.options):
            question.fault = question.fault or "several options are marked as the answer"
        for style in _STYLES:
            labels = [index for index, option in enumerate(row.options) if option.label_styles & style]
            texts = [index for index, option in enumerate(row.options) if option.text_styles & style]
            alone = {indexes[0] for indexes in (labels, texts) if len(indexes) == 1}
            if len(alone) == 1:
                picked[style].append((question, alone.pop()))
    for style in _STYLES:
        is_deliberate = style == lines.HIGHLIGHTED or 2 * len(picked[style]) >= len(option_rows)
        is_layout = len(picked[style]) > 7 and all(index == 0 for _, index in picked[style])  # it runs on from a number
        for question, index in picked[style] if is_deliberate and not is_layout else []:
            question.answer = index if question.answer is None else question.answer


def give(entries: Sequence[Entry], recent: Sequence[Draft], earlier: dict[int | None, list[Question]]) -> Outcome:
    """Sets the keys of the questions that a key answers.

    Args:
        entries: the key's answers.
        recent: the items between the previous key and this one.
        earlier: the questions above the previous key, by number.

    Raises:
        ClozeError: if it is not clear which questions the answers are for.
    """
    if all(entry.number is None for entry in entries):
        return _give_in_order(entries, recent)
    entries = [entry for entry in entries if entry.number]
    questions = [question for draft in recent for question in draft.questions if question.number]
    entry_runs, question_runs = _runs(entries), _runs(questions)
    outcome = Outcome()
    pairs = _aligned(entry_runs, question_runs)
    all_numbers = {question.number for question in questions}
    for index, run in enumerate(entry_runs):
        for number, same in run.items():
            keyed = question_runs[pairs[index]].get(number) if index in pairs else None
            if keyed is None and number not in all_numbers and len(earlier.get(number, [])) == 1:
                keyed = None if earlier[number][0].key else earlier[number]
            if keyed:
                _set_key(keyed[0], same)
                outcome.matched_count += 1
            elif number not in all_numbers and number not in earlier and len(same[0].key) == 1:
                outcome.unmatched.append(same[0])
    _give_unique_numbers(entries, questions)
    return outcome


def _give_unique_numbers(entries: Sequence[Entry], questions: Sequence[Question]) -> None:
    """However the parts are ordered, a number that only one answer and one set of options have joins the two."""
    entry_counts = collections.Counter(entry.number for entry in entries)
    question_counts = collections.Counter(question.number for question in questions if question.options)
    unique = {
        entry.number: entry for entry in entries if entry_counts[entry.number] == question_counts[entry.number] == 1
    }
    for question in questions:
        entry = unique.get(question.number)
        if entry and question.options and not question.key and answers.could_answer(entry.key, question):
            question.key = entry.key


def _give_in_order(entries: Sequence[Entry], recent: Sequence[Draft]) -> Outcome:
    everything = [question for draft in recent for question in draft.questions]
    sound = [question for draft in recent if not draft.reason for question in draft.questions]
    if len({entry.key for entry in entries}) == 1 and everything and len(entries) not in (len(everything), len(sound)):
        entries, everything = entries[:1], everything[-1:]  # it stands under its question
    for questions in (everything, sound):
        if len(questions) == len(entries):
            for question, entry in zip(questions, entries, strict=True):
                _set_key(question, [entry])
            return Outcome(matched_count=len(entries))
    if len(everything) == 1 and len(entries) < len(everything[0].options):
        everything[0].key = ", ".join(entry.key for entry in entries)
        return Outcome()
    if recent and not sound:
        return Outcome()
    raise ClozeError(f"{entries[0].place}: the key has {len(entries)} letters for {len(sound)} blanks")


def _set_key(question: Question, entries: Sequence[Entry]) -> None:
    """Several entries for one number are an answer and its explanation."""
    readable = [entry for entry in entries if answers.could_answer(entry.key, question)]
    is_only_explanation = not readable and len(entries[0].key.split()) > 6
    if not is_only_explanation:
        question.key = (readable or entries)[0].key


def _runs[Numbered: (Entry, Question)](numbered: Iterable[Numbered]) -> list[dict[int | None, list[Numbered]]]:
    """Cuts a list wherever its numbers start again. A key may be in columns, and may repeat its last number."""
    runs: list[dict[int | None, list[Numbered]]] = []
    previous = None
    for item in numbered:
        is_repeat = isinstance(item, Entry) and item.number == previous and len(runs[-1]) + len(item.key) > 2
        lowest = previous if isinstance(item, Question) or not runs else next(iter(runs[-1]))
        goes_back = (item.number or 0) < (lowest or 0)
        if not runs or goes_back or (item.number in runs[-1] and not is_repeat):
            runs.append({})
        runs[-1].setdefault(item.number, []).append(item)
        previous = item.number
    return runs


def _aligned(
    entry_runs: Sequence[dict[int | None, list[Entry]]], question_runs: Sequence[dict[int | None, list[Question]]]
) -> dict[int, int]:
    """Where numbers start again in each part: which run of questions each run of answers is for."""
    same_numbers = [run.keys() for run in entry_runs] == [run.keys() for run in question_runs]
    if same_numbers or len(entry_runs) == len(question_runs) == 1:
        return {index: index for index in range(len(entry_runs))}
    if not question_runs or not entry_runs:
        return {}
    place = next(iter(entry_runs[0].values()))[0].place
    unclear = ClozeError(f"{place}: the numbers start again, and it is not clear which part the key is for")
    if len(entry_runs) * len(question_runs) > _MOST_RUN_PAIRS:
        raise unclear
    scores = [[_fit(entry_run, question_run) for question_run in question_runs] for entry_run in entry_runs]
    earliest = _best_pairs(scores)
    mirrored = _best_pairs([row[::-1] for row in scores[::-1]])
    latest = {len(entry_runs) - 1 - row: len(question_runs) - 1 - column for row, column in mirrored.items()}

    def keys_given(pairs: dict[int, int]) -> dict[tuple[int, int | None], str]:
        return {
            (column, number): entries[-1].key[:1].upper()
            for row, column in pairs.items()
            for number, entries in entry_runs[row].items()
            if number in question_runs[column] and question_runs[column][number][0].options
        }

    if keys_given(earliest) != keys_given(latest):
        raise unclear
    return earliest


def _fit(entry_run: dict[int | None, list[Entry]], question_run: dict[int | None, list[Question]]) -> int:
    """Each answer that suits its question counts for the pair; each number that only one has counts against it."""
    suited = 0
    for number in entry_run.keys() & question_run.keys():
        question = question_run[number][0]
        keys = [entry.key for entry in entry_run[number]]
        if question.options:
            suited += any(answers.could_answer(key, question) for key in keys)
        else:
            suited += 1
    shared = len(entry_run.keys() & question_run.keys())
    return round(1000 * suited * shared / len(entry_run.keys() | question_run.keys()))


def _best_pairs(scores: Sequence[Sequence[int]]) -> dict[int, int]:
    """Pairs rows with columns, both in order, for the highest total. Ties go to the earliest."""
    height, width = len(scores), len(scores[0])
    best = [[0] * (width + 1) for _ in range(height + 1)]
    for row in reversed(range(height)):
        for column in reversed(range(width)):
            paired = scores[row][column] + best[row + 1][column + 1]
            best[row][column] = max(paired, best[row + 1][column], best[row][column + 1])
    pairs = {}
    row = column = 0
    while row < height and column < width:
        if scores[row][column] and best[row][column] == scores[row][column] + best[row + 1][column + 1]:
            pairs[row] = column
            row, column = row + 1, column + 1
        elif best[row][column] == best[row][column + 1]:
            column += 1
        else:
            row += 1
    return pairs


def not_found(entries: Sequence[Entry]) -> list[Draft]:
    reason = "the key answers it, but it was not found in the paper"
    return [drafts.left_out(entry.number, entry.place, reason) for entry in entries]
