"""Reads an exam pasted from Word or a PDF: passages or single items, each followed by its options."""

import bisect
import dataclasses
import re
from collections.abc import Iterator

from cloze.errors import ClozeError
from cloze.exams import keys, marks, options, tidy
from cloze.exams.options import Group
from cloze.passage import LETTERS, Blank, Passage

MOST_BLANKS = 1000
"""In one passage."""

_STEM = re.compile(rf"^ *+(?:{options.LEAD}(?:(?<=[.):\]])| (?=[A-Z\"“—_-]))|(?:Question|Q) ?:)(?!\d) *+", re.MULTILINE)
_INLINE = re.compile(
    r"(?:(?:_++ ?)?[(\[]?(?P<number>\d{1,3})(?:[)\].]|(?= ?_))(?: ?_++)? ?|_++ ?)?"
    r"[(\[{](?P<list>[^()\[\]{}_]{3,300})[)\]}]"
)
_STRAY_LABEL = re.compile(r"^ *+(?:\(?\d+[.)]? *+)?\(?[A-Ha-h][.)] ?\S.*", re.MULTILINE)


@dataclasses.dataclass
class _Section:
    """Some text, and the groups of options that follow it."""

    start: int
    end: int
    groups: list[Group]


def parse(text: str, name: str) -> list[Passage]:
    text, key = keys.extract(tidy.across(tidy.normalise(text)))
    reader = _Reader(tidy.without_furniture(text))
    passages = list(reader.passages())
    named = [dataclasses.replace(p, name=f"{name}#{n}" if passages[1:] else name) for n, p in enumerate(passages, 1)]
    return keys.apply(named, key, reader.option_lines)


def _is_debris(between: str, before: Group, after: Group) -> bool:
    """Whether the text between two groups of options, such as a page's footer, leaves them in one passage."""
    if marks.has_blank(between) or _STEM.search(between):
        return False
    follows = before.number is not None and after.number == before.number + 1
    holds_its_blank = re.search(rf"(?<!\d){after.number}(?!\d)|\S {{3,}}[a-z]|\.{{4}}", between)
    return (follows and not holds_its_blank) or not re.search(r"[^\W\d]", between[tidy.body_start(between) :])


def _with_wrapped_end(group: Group, after: str) -> Group:
    """Between two questions of a passage, a short line straight after the options is the end of the last one."""
    words = f"{after}\n".split("\n")[1].split()
    if not 0 < len(words) <= 6 or not re.fullmatch(r"[A-Za-z'’,;-]+", "".join(words)):
        return group
    return dataclasses.replace(group, options=(*group.options[:-1], " ".join([group.options[-1], *words])))


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.option_lines: list[int] = []
        """For each blank read so far, the line of its options."""
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._last_number, self._context = 0, ""

    def line(self, position: int) -> int:
        return bisect.bisect(self._line_starts, position)

    def passages(self) -> Iterator[Passage]:
        for section in self._sections():
            start = section.start + tidy.body_start(self.text[section.start : section.end])
            if len(section.groups) > MOST_BLANKS:
                raise ClozeError(f"line {self.line(start)}: a passage can have {MOST_BLANKS} blanks at most")
            if not section.groups:
                yield from self._inline(start, section.end)
            elif section.groups[1:] or section.groups[0].number is not None:
                yield self._passage(start, section)
            else:
                yield self._item(start, section)

    def _sections(self) -> list[_Section]:
        sections, position = list[_Section](), 0
        for group in options.find_groups(self.text):
            between = self.text[position : group.start]
            self._refuse_stray_options(position, group.start, bool(sections))
            if sections and _is_debris(between, sections[-1].groups[-1], group):
                sections[-1].groups[-1:] = _with_wrapped_end(sections[-1].groups[-1], between), group
            else:
                sections.append(_Section(position, group.start, [group]))
            position = group.end
        self._refuse_stray_options(position, len(self.text), bool(sections))
        return [*sections, _Section(position, len(self.text), [])]

    def _refuse_stray_options(self, start: int, end: int, after_options: bool) -> None:
        """Refuses a line of options that follows others but joins no group, as when a letter is missing."""
        first = start + len(self.text[start:end]) - len(self.text[start:end].lstrip())
        stray = _STRAY_LABEL.match(self.text[first:end]) if after_options else None
        if stray and not marks.has_blank(self.text[first:end]):
            raise ClozeError(
                f"line {self.line(first)}: the letters of the options are out of order at {stray[0][:40]!r}"
            )

    def _passage(self, start: int, section: _Section) -> Passage:
        text, groups = self.text[start : section.end], section.groups
        if groups[0].number is None or groups[-1].number is None:
            self._last_number = next(iter(marks.printed_numbers(text)), self._last_number + 1) - 1
        numbers = [self._number(group.number) for group in groups]
        lines = [self.line(group.start) for group in groups]
        for at, number in enumerate(numbers):
            if number in numbers[:at]:
                raise ClozeError(f"line {lines[at]}: blank {number} has two sets of options")
        order = sorted(range(len(numbers)), key=numbers.__getitem__)
        numbers, lines, groups = [numbers[n] for n in order], [lines[n] for n in order], [groups[n] for n in order]
        found = marks.pair(text, numbers, lambda at: self.line(start + at), lines)
        self.option_lines += sorted(lines)
        self._context = ""
        return Passage("", marks.cut(text, found), tuple(map(self._blank, numbers, groups)))

    def _item(self, start: int, section: _Section) -> Passage:
        """One question with its own sentence. Text before that, with no blank, is a passage that it asks about."""
        (group,) = section.groups
        stems = list(_STEM.finditer(self.text, max(0, self.text.rfind("\n", 0, section.start + 1)), section.end))
        stem = stems[-1] if stems and stems[-1].start() >= section.start else None
        text = self.text[stem.end() if stem else start : section.end].rstrip("\n")
        if not stem and marks.printed_numbers(text):
            return self._passage(start, section)
        if stem and stem.start() > start and (before := self.text[start : stem.start()]).strip():
            self._refuse_blanks(start, stem.start())
            self._context = before
        number = self._number(int(stem["number"]) if stem and stem["number"] else None)
        self.option_lines.append(self.line(group.start))
        try:
            answer = LETTERS.index(stem["key"]) if stem and stem["key"] else None
            return marks.single_question(text, number, group.options, answer, "", self._context if stem else "")
        except ClozeError as error:
            raise ClozeError(f"line {self.line(stem.end() if stem else start)}: {error}") from None

    def _inline(self, start: int, end: int) -> Iterator[Passage]:
        """Options in the sentence: "she felt (nervous / proud)". Numbered lines are items of their own."""
        stems, lettered = list(_STEM.finditer(self.text, start, end)), bool(self.option_lines)
        edges = [start, *(edge for stem in stems for edge in stem.span()), end]
        for stem, first, last in zip([None, *stems], edges[::2], edges[1::2], strict=True):
            text, found, blanks = self.text[first:last], list[marks.Mark](), list[Blank]()
            for choice in _INLINE.finditer(text):
                listed = options.split_list(" ".join(choice["list"].split()))
                remark = lettered and " / " not in choice[0]  # "(and/or)", in an exam whose options are lettered
                if 2 + remark <= len(listed) <= options.MOST_OPTIONS and all(listed):
                    printed = choice["number"] or (stem["number"] if stem and not blanks else None)
                    self._refuse_blanks(first + (found[-1].end if found else 0), first + choice.start())
                    found.append(marks.Mark(*choice.span(), None, 0))
                    blanks.append(Blank(self._number(int(printed) if printed else None), tuple(listed)))
                    self.option_lines.append(self.line(first + choice.start()))
            self._refuse_blanks(first + (found[-1].end if found else 0), last, stem["number"] if stem else None)
            if blanks:
                yield Passage("", marks.cut(text, found), tuple(blanks))

    def _refuse_blanks(self, start: int, end: int, number: str | None = None) -> None:
        text = self.text[start:end]
        if marks.has_blank(text):
            stem = _STEM.search(text)
            name = next(iter(marks.printed_numbers(text)), number or (stem and stem["number"]) or self._last_number + 1)
            position = start + next((mark.start for mark in marks.unnumbered(text)), 0)
            raise ClozeError(f"blank {name} on line {self.line(position)} has no options")

    def _number(self, printed: int | None) -> int:
        self._last_number = self._last_number + 1 if printed is None else printed
        return self._last_number

    def _blank(self, number: int, group: Group) -> Blank:
        try:
            return Blank(number, group.options, group.answer)
        except ClozeError as error:
            raise ClozeError(f"line {self.line(group.start)}: {error}") from None
