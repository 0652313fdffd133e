"""Finds the groups of options in an exam's text."""

import dataclasses
import re
from collections.abc import Iterator

from cloze.errors import ClozeError
from cloze.passage import LETTERS

MOST_OPTIONS = 8
_LONGEST = 300  # characters of an option
# What may stand before option A: brackets for the pupil's answer, which may hold the key, and the question's number.
LEAD = (
    r"(?:(?:[(\[] *+(?P<key>[A-H])? *+[)\]]|_{2,}+) *+(?=[(\[]?\d))?"
    r"(?:Q(?:uestion)? ?)?[(\[]?(?P<number>\d{1,4})(?!\d) *+[.):\]]*+"
)
_SPACED_LEAD = rf"(?:(?<!\S)|(?<=[a-z])(?=\d+\.)){LEAD}(?: *+\( *+\))?\s*+"
_LEAD_AT_END = re.compile(rf"{_SPACED_LEAD}\Z")
_MARKED = (
    r"(?:(?<![\w'’.])|(?<=[a-z.])(?=[A-H][.)])|(?<=\d\.)|(?<=\d)(?=A))[(\[]?(?:%s)(?: ?\.(?![a-z]\.)(?!\.)|[)\]:])"
)
_BARE = r"(?:(?<!\S)|(?<=\d\.)|(?<=\d\)))%s,?(?= )"
_FIRST = re.compile(f"(?P<marked>{_MARKED % 'A|a'})|{_BARE % 'A'}")
_LEAD_BEFORE_A = re.compile(f"{_SPACED_LEAD}(?={_FIRST.pattern})")
_ANY_LABEL = re.compile(r"(?:^| )\(?[A-H][.)] ?\S")
_BLANK = re.compile(r"__|(?<!\S)_(?!\S)")


@dataclasses.dataclass(frozen=True)
class Group:
    """One question's options, and where they are in the text, with their number."""

    start: int
    end: int
    number: int | None
    options: tuple[str, ...]
    answer: int | None = None


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position, position + 20 * _LONGEST)
    return end if end >= 0 else min(len(text), position + 20 * _LONGEST)


def find_groups(text: str) -> list[Group]:
    """Options labelled with letters; or, in a text with none, options that are numbered or only listed."""
    groups, position = list[Group](), 0
    while first := _FIRST.search(text, position):
        group = _lettered(text, first, groups[-1].end if groups else 0)
        position = group.end if group else first.end()
        groups += [group] if group else []
    return groups or list(_listed(text)) or list(_numbered(text))


def _lead(text: str, position: int, floor: int) -> re.Match[str] | None:
    """The question's number before `position`. One at the end of the passage's last line is a blank instead."""
    lead = _LEAD_AT_END.search(text, max(floor, position - 60), position)
    before = text[max(floor, text.rfind("\n", floor, lead.start()) + 1) : lead.start()] if lead else ""
    return None if lead and before.strip() and ("\n" in lead[0] or not re.search(r"[.?!\"”] *$", before[-9:])) else lead


def _lettered(text: str, first: re.Match[str], floor: int) -> Group | None:
    labels = [first]
    while label := _next_label(text, labels):
        labels.append(label)
    if len(labels) < 2:
        return None
    end = _last_option_end(text, labels[-1].end())
    spans = zip(labels, [label.start() for label in labels[1:]] + [end], strict=True)
    options = tuple(" ".join(text[label.end() : stop].split()) for label, stop in spans)
    if all(option.endswith((",", ";")) for option in options[:-1]):  # "A. go, B. ran"
        options = tuple(option.rstrip(",;") for option in options)
    lead = _lead(text, first.start(), floor)
    before = text[max(floor, first.start() - 60) : first.start()]
    apart = lead or re.search(r"(?:^|\n| {2}|[.?!\"”] ?) *$", before)
    dialogue = first[0].endswith(":") and not lead and len(labels) < 4 and re.search(r"[.?!]", text[first.end() : end])
    inline = before.rstrip(" ").endswith(("(", "[")) or re.fullmatch(r"[(\[][Aa] ?[.:]", first[0])
    sure = bool(first["marked"]) + (len(labels) > 2) + bool(apart) + bool(lead)
    if sure < 2 or dialogue or any(map(_BLANK.search, options)) or inline:
        return None
    if {"", ","} & set(options) and not lead:  # an instruction that lists the labels
        return None
    _check(text, first.start(), options)
    key = LETTERS.index(lead["key"]) if lead and lead["key"] else None
    return Group((lead or first).start(), end, int(lead["number"]) if lead else None, options, key)


def _check(text: str, position: int, options: tuple[str, ...]) -> None:
    for option in options:
        if _ANY_LABEL.search(option) and not re.search(r"\b(?:Mrs?|Ms|Dr)\b|\b[A-Z]\. ?[A-Z]\.", option):
            raise ClozeError(
                f"line {line_of(text, position)}: the letters of the options are out of order at {option!r}"
            )
    if len(options) > MOST_OPTIONS:
        raise ClozeError(f"line {line_of(text, position)}: a question can have {MOST_OPTIONS} options at most")


def _next_label(text: str, labels: list[re.Match[str]]) -> re.Match[str] | None:
    """The next letter: later on the option's line, or else on the next line that has text."""
    if len(labels) > MOST_OPTIONS:
        return None
    letter, start = LETTERS[len(labels)], labels[-1].end()
    end = _next_question(text, start, _last_option_end(text, start))
    if not text[end : _line_end(text, end)].strip():
        ahead = re.compile(r"\s{0,200}").match(text, end)
        end = _next_question(text, end, _line_end(text, ahead.end() if ahead else end))
    wide, lower = "  " in text[start:end], labels[0][0].islower()
    # A letter with no stop may be a word ("Plan B"), so one after a wide gap is tried first.
    patterns = [_MARKED % f"{letter}|{letter.lower()}"]
    patterns += [] if lower or letter == "I" else [rf"(?<=\s\s){_BARE % letter}"] * wide + [_BARE % letter]
    for pattern in patterns:
        for label in re.compile(pattern).finditer(text, start, min(end, start + _LONGEST)):
            option = text[start : label.start()]
            own_line, _, rest = option.strip(" ").lstrip("\n").partition("\n")
            continues = not rest.strip() or rest.lstrip(" ")[0].islower() or len(rest.split()) <= 3
            last_word = pattern != patterns[0] and len(labels) >= 4 and labels[0]["marked"] and option[-2:].strip()
            if continues and not last_word and (own_line or pattern == patterns[0]):
                return label
    return None


def _next_question(text: str, start: int, end: int) -> int:
    """Where another question's number and option A begin, if they do before `end`."""
    for lead in _LEAD_BEFORE_A.finditer(text, start, min(end, start + _LONGEST)):
        if text[start : lead.start()].strip(" "):
            return lead.start()
    return end


def _last_option_end(text: str, start: int) -> int:
    """The end of its line, unless another question begins sooner or the option has wrapped onto the next line."""
    if not text[start : _line_end(text, start)].strip():  # the label ended its line
        start = _line_end(text, start) + 1
    end = _line_end(text, start)
    if (sooner := _next_question(text, start, end)) < end:
        return sooner
    following = text[end + 1 : _next_question(text, end, _line_end(text, end + 1))]
    if re.fullmatch(r" *[a-z][\w'’ ,;-]*", following) and len(following.split()) <= 6 and not _BLANK.search(following):
        return end + 1 + len(following) if not re.search(r"(?<!\S)[B-H](?!\S)", following) else end
    return end


def _listed(text: str) -> Iterator[Group]:
    """Lines such as "3. sold / owed / offered"."""
    for line in re.finditer(rf"^ *+{LEAD} ++(?P<list>[^\n_()]{{3,{_LONGEST}}})$", text, re.MULTILINE):
        options = split_list(line["list"])
        if (
            2 <= len(options) <= MOST_OPTIONS
            and all(0 < len(option.split()) <= 6 for option in options)
            and not re.match(r"2[.)]", options[1])
        ):
            yield Group(line.start(), line.end(), int(line["number"]), tuple(options))


def _numbered(text: str) -> Iterator[Group]:
    """Options labelled 1, 2, 3 after a question."""
    first, *others = (
        rf"\(?{n}[.)] ++((?:(?! \(?{n + 1}[.)] )[^\n_]){{1,{_LONGEST}}}+)" for n in range(1, MOST_OPTIONS + 1)
    )
    pattern, floor = rf"(?<!\S){first}\s++" + r"(?:\s++".join(others) + ")?" * (len(others) - 1) + "$", 0
    for found in re.finditer(pattern, text, re.MULTILINE):
        if re.search(r"_|\S {3}|\.{4}", text[floor : found.start()]):
            options, floor = tuple(" ".join(option.split()) for option in found.groups() if option), found.end()
            yield Group(found.start(), found.end(), None, options)


def split_list(text: str) -> list[str]:
    """Options written in a row: with labels, or parted by slashes, bars or wide gaps."""
    labelled = re.split(r"(?:^|[\s,;/]+)\(?[A-Ha-h][.)] *", text.strip())
    if len(labelled) > 2 and not labelled[0]:
        return [" ".join(option.split()) for option in labelled[1:]]
    separator = next((mark for mark in (r"\|", " / ", "/", r"\n", " {2,}") if re.search(mark, text.strip())), r"\|")
    return [" ".join(option.split()) for option in re.split(separator, text.strip())]


def without_labels(options: list[str]) -> list[str]:
    """Drops "A." and so on, if every option begins with its own letter."""
    pairs = zip(LETTERS, options, strict=False)
    bare = [re.sub(rf"(?i)^\(?{letter}[.)] *(?=\S)", "", option) for letter, option in pairs]
    return bare if all(map(str.__ne__, bare, options)) else options
