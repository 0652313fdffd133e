"""Answer keys: "Answers: 1-5 ABCDA 6 B", "1. A 2. B", "ABCDA", or "Answer: B" under a question."""

import bisect
import collections
import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence

from cloze.errors import ClozeError
from cloze.exams.tidy import CHINESE, normalise
from cloze.passage import LETTERS, Passage, blanks_of

_HEADING = re.compile(
    r" *+\[?(?:(?:the |correct )?(?:answers?|ans|keys?|solutions?)(?: keys?)?"
    r"(?: *+(?:[:\]]|\.? *+$)|(?= ++\d))|(?:参考|正确)?答案[ :\]]*+)",
    re.IGNORECASE,
)
_LETTERS = r"(?:[A-H]++|[a-h]++)(?![A-Za-z'’])"
_ENTRY = re.compile(
    rf"[\s,;.|\"]*+(?:[(\[]?(?P<first>\d{{1,6}})(?: *+[-–—~]++ *+(?P<last>\d{{1,6}}))?[\s.,;:)\]=\"-]*+)?"
    rf"\(?(?P<letters>{_LETTERS})\)?"
)
_GLOSSED = re.compile(rf"^[^{CHINESE}]*+(?<=\()[{CHINESE}]|_")
_HOW = "cannot read the key. Write it like '1-5 ABCDA' or '1. A 2. B'"
_EXPLANATION = re.compile(rf" *+(\d+)[ .)]*+([A-H])(?![A-Za-z])[^\n]{{0,20}}?[{CHINESE}]")


@dataclasses.dataclass(frozen=True)
class Entry:
    """One answer. Without a number, it is for the next blank that has none."""

    line: int
    number: int | None
    answer: int


def extract(text: str) -> tuple[str, list[Entry]]:
    """The text with its key lines emptied, and their answers."""
    lines, entries, in_key = text.split("\n"), [], False
    for at, line in enumerate(lines):
        heading = _HEADING.match(line)
        rest = line[heading.end() :] if heading else line
        found = _entries(rest, at + 1)
        ranged = re.match(r" *+\d+ *+[-–—~]", rest) or len(re.findall(r"\d+", rest)) > 2
        if heading and not found and (line.lstrip()[0].islower() or (rest.strip() and _is_passage_text(rest))):
            continue
        if (heading or in_key) and not found and rest.strip():
            found = _worded(rest, at + 1, bool(heading))
        if heading or (found and (in_key or ranged)):
            lines[at], in_key = "", True
            entries += found
        elif in_key and re.search(f"[{CHINESE}]", line) and not _GLOSSED.search(line):  # an explanation
            lines[at] = ""
        elif line.strip():
            in_key = False
    return "\n".join(lines), entries


def _is_passage_text(text: str) -> bool:
    """Tells "Answer: I ___ know" from a key."""
    return "_" in text or not re.match(r"\W*(?:\d|[A-H]\b)", text)


def _entries(text: str, line: int) -> list[Entry]:
    """The answers on a line that holds nothing else."""
    found, position = [], 0
    while entry := _ENTRY.match(text, position):
        found.append(entry)
        position = entry.end()
    words = any(entry["letters"].islower() and len(entry["letters"]) > 1 and not entry["last"] for entry in found[1:])
    if text[position:].strip(' .,;|"') or words:
        return []
    return list(_numbered(found, line))


def _numbered(found: Sequence[re.Match[str]], line: int) -> Iterator[Entry]:
    number, last = None, None
    for entry, following in zip(found, [*found[1:], None], strict=False):
        if entry["first"]:
            number, last = int(entry["first"]), entry["last"]
        for letter in entry["letters"].upper():
            yield Entry(line, number, LETTERS.index(letter))
            number = None if number is None else number + 1
        if last and (not following or following["first"]) and number != int(last) + 1:
            raise ClozeError(f"line {line}: the key does not have one letter for each blank up to {last}")


def _worded(text: str, line: int, headed: bool) -> list[Entry]:
    """Answers that are followed by their words or an explanation: "1. A (nervous) 2. B (stared out of)"."""
    if explained := _EXPLANATION.match(text):
        return [Entry(line, int(explained[1]), LETTERS.index(explained[2]))]
    pairs = re.findall(r"(?<!\S)(\d+)[.):]? *+\(?([A-H])(?![\w'’])", text)
    if re.search(r"(?<!\S)\d+[.):]? *+\(?A\b[^\d]*\bB\b|_", text):  # a question: the key has ended
        return []
    if pairs and (headed or re.match(r" *+\d", text)):
        return [Entry(line, int(number), LETTERS.index(letter)) for number, letter in pairs]
    single = re.match(r"\W*([A-H])\b", text) if headed else None
    if headed and not single:
        raise ClozeError(f"line {line}: {_HOW}")
    return [Entry(line, None, LETTERS.index(single[1]))] if single else []


def apply(passages: Sequence[Passage], entries: Sequence[Entry], lines: Sequence[int]) -> list[Passage]:
    """Gives each answer to a blank above it. `lines` has the line of each blank's options."""
    blanks, answers = blanks_of(passages), dict[int, int]()
    waiting: dict[int, collections.deque[int]] = collections.defaultdict(collections.deque)
    above, given = 0, set()
    for seen, group in itertools.groupby(entries, lambda entry: bisect.bisect(lines, entry.line)):
        key, new, above = list(group), range(above, seen), seen
        for at in new:
            waiting[blanks[at].number].append(at)
        if all(entry.number is None for entry in key):
            if len(key) != len(new) and not (len(key) == 1 and new and lines[0]):  # one may stand under its question
                raise ClozeError(f"line {key[0].line}: the key has {len(key)} letters for {len(new)} blanks")
            answers |= dict(zip(new[-len(key) :], (entry.answer for entry in key), strict=True))
            continue
        number = 0
        for entry in key:
            number = number + 1 if entry.number is None else entry.number
            if waiting[number]:
                answers[waiting[number].popleft()] = entry.answer
            elif (number, entry.answer) not in given:  # an explanation may say an answer again
                raise ClozeError(f"line {entry.line}: the key answers blank {number} twice, or there is no such blank")
            given.add((number, entry.answer))
    keyed = (dataclasses.replace(blank, answer=answers.get(at, blank.answer)) for at, blank in enumerate(blanks))
    return [dataclasses.replace(passage, blanks=tuple(next(keyed) for _ in passage.blanks)) for passage in passages]


def apply_file(passages: Sequence[Passage], text: str, name: str) -> list[Passage]:
    """Applies a file that holds only a key, perhaps under a title or a spreadsheet's header."""
    try:
        entries = list[Entry]()
        for number, line in enumerate(normalise(text).splitlines(), 1):
            line = line[heading.end() :] if (heading := _HEADING.match(line)) else line
            found = _entries(line, number) or _worded(line, number, False)
            if not found and re.match(r"\W*\d", line) and entries:
                raise ClozeError(f"line {number}: {_HOW}")
            entries += found
        if not entries:
            raise ClozeError(_HOW)
        return apply(passages, entries, [0] * len(blanks_of(passages)))
    except ClozeError as error:
        raise ClozeError(f"{name}: {error}") from None
