"""What the formats share: a passage's name, and its text with something in each gap."""

import html
from collections.abc import Iterator, Sequence

from cloze import escaping
from cloze.passage import Blank, Passage

GAP = "_____"


def name_of(blanks: Sequence[Blank]) -> str:
    """It carries the exam's own numbers through platforms that count from 1."""
    numbers = [blank.number for blank in blanks]
    if len(numbers) == 1:
        return f"Question {numbers[0]}"
    if numbers == list(range(numbers[0], numbers[-1] + 1)):
        return f"Questions {numbers[0]}-{numbers[-1]}"
    return "Questions " + ", ".join(map(str, numbers))


def blank_of_each_gap(passage: Passage) -> list[int]:
    """Indices into `passage.blanks`."""
    return [index for index, blank in enumerate(passage.blanks) for _ in range(blank.gaps)]


def numbered_gaps(passage: Passage) -> list[str]:
    return [f"__{passage.blanks[index].number}__" for index in blank_of_each_gap(passage)]


def has_drop_downs(passage: Passage) -> bool:
    """Whether it is several blanks that can each be a list in the text. One that fills two gaps cannot."""
    return len(passage.blanks) > 1 and all(blank.gaps == 1 for blank in passage.blanks)


def woven(segments: Sequence[str], gaps: Sequence[str]) -> str:
    return "".join(segment + gap for segment, gap in zip(segments, [*gaps, ""], strict=True))


def one_blank_at_a_time(passage: Passage) -> Iterator[tuple[Blank, list[str]]]:
    """Each blank, with what to put in the gaps to ask about it alone: the others show their numbers."""
    owners = blank_of_each_gap(passage)
    numbered = numbered_gaps(passage)
    for index, blank in enumerate(passage.blanks):
        yield blank, [GAP if owner == index else gap for owner, gap in zip(owners, numbered, strict=True)]


def xml_text(text: str) -> str:
    return html.escape(escaping.printable(text), quote=False)


def xml_attribute(text: str) -> str:
    return html.escape(escaping.printable(text))


class Html:
    """Writes users' text as HTML, in which the characters that a format gives a meaning to are entities."""

    def __init__(self, reserved: str) -> None:
        self._entities = {character: f"&#{ord(character)};" for character in reserved}

    def text(self, text: str) -> str:
        escaped = xml_text(text)
        if any(character in escaped for character in self._entities):
            return "".join(self._entities.get(character, character) for character in escaped)
        return escaped

    def segments(self, passage: Passage) -> list[str]:
        """The passage's segments, with a paragraph for each line. Weave the gaps between them."""
        segments = [self.text(segment).replace("\n", "</p><p>") for segment in passage.segments]
        segments[0] = "<p>" + segments[0].lstrip()
        segments[-1] = segments[-1].rstrip() + "</p>"
        return segments
