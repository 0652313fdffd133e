"""Moodle XML. A passage is one "embedded answers" question, and a word bank is "drag and drop into text"."""

from collections.abc import Iterator, Sequence

from cloze.exams.export import items
from cloze.exams.export.items import xml_text
from cloze.passage import Blank, Passage

_TEXT = items.Html(reserved="{}[]")
_DROP_DOWN_OPTION = items.Html(reserved="{}~#=%\\")


def quiz(passages: Sequence[Passage], title: str) -> bytes:
    category = xml_text(title.replace("/", "//"))  # one slash would begin a subcategory
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n',
        f'<question type="category"><category><text>$course$/top/{category}</text></category></question>\n',
    ]
    for passage in passages:
        parts += _questions(passage)
    return "".join([*parts, "</quiz>\n"]).encode()


def _questions(passage: Passage) -> Iterator[str]:
    segments = _TEXT.segments(passage)
    if not items.has_drop_downs(passage):
        for blank, gaps in items.one_blank_at_a_time(passage):
            yield _question("multichoice", [blank], items.woven(segments, gaps), _choices(blank))
    elif passage.word_bank and len({blank.answer for blank in passage.blanks}) == len(passage.blanks):
        places = [f"[[{(blank.answer or 0) + 1}]]" for blank in passage.blanks]
        yield _question("ddwtos", passage.blanks, items.woven(segments, places), _words_to_drag(passage.blanks[0]))
    else:
        drop_downs = [_drop_down(blank) for blank in passage.blanks]
        yield _question("cloze", passage.blanks, items.woven(segments, drop_downs), "")


def _question(kind: str, blanks: Sequence[Blank], html: str, details: str) -> str:
    return (
        f'<question type="{kind}">\n'
        f"  <name><text>{items.name_of(blanks)}</text></name>\n"
        f'  <questiontext format="html"><text>{xml_text(html)}</text></questiontext>\n'
        f"  <defaultgrade>{len(blanks)}</defaultgrade>\n"
        f"{details}</question>\n"
    )


def _choices(blank: Blank) -> str:
    lines = ["<single>true</single>", "<shuffleanswers>0</shuffleanswers>", "<answernumbering>ABCD</answernumbering>"]
    for index, option in enumerate(blank.options):
        fraction = 100 if index == blank.answer else 0
        lines.append(
            f'<answer fraction="{fraction}" format="html"><text>{xml_text(_TEXT.text(option))}</text></answer>'
        )
    return "".join(f"  {line}\n" for line in lines)


def _words_to_drag(blank: Blank) -> str:
    lines = ["<shuffleanswers>0</shuffleanswers>"]
    lines += [f"<dragbox><text>{xml_text(_TEXT.text(word))}</text><group>1</group></dragbox>" for word in blank.options]
    return "".join(f"  {line}\n" for line in lines)


def _drop_down(blank: Blank) -> str:
    """Moodle decodes an option's entities once as it parses the list, and then shows the result as HTML."""
    options = []
    for index, option in enumerate(blank.options):
        escaped = _DROP_DOWN_OPTION.text(option).replace("&", "&amp;")
        options.append(f"={escaped}" if index == blank.answer else escaped)
    return "{1:MULTICHOICE:" + "~".join(options) + "}"
