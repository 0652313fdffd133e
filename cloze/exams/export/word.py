"""A Word paper to hand out, and its key as a document of its own."""

import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cloze import escaping
from cloze.exams.export import items
from cloze.passage import LETTERS, Blank, Passage

_FONT = "Times New Roman"
_INDENT = 1.0  # cm, for a question's number
_TEXT_WIDTH = 17.0  # cm: A4, less the margins
_LINE_LENGTH = 80  # characters that surely fit beside a number
_PAD = "__"  # not spaces, which vanish at the start of a line
_NAME_LINE = "Name: ________________________    Class: __________    Date: ______________"
_DIRECTIONS = "Choose the best answer for each blank."


def paper(passages: Sequence[Passage], title: str) -> bytes:
    def paragraphs() -> Iterator[str]:
        yield _paragraph("Details", _run(_NAME_LINE))
        yield _paragraph("Directions", _run(_DIRECTIONS))
        for heading, passage in _with_headings(passages):
            if heading:
                yield _paragraph("Heading1", _run(heading))
            yield from _sentence(passage) if _is_sentence(passage) else _passage(passage)

    return _document(title, paragraphs())


def key(passages: Sequence[Passage], title: str) -> bytes:
    def paragraphs() -> Iterator[str]:
        for heading, passage in _with_headings(passages):
            if heading:
                yield _paragraph("Heading1", _run(heading))
            for blank in passage.blanks:
                if blank.answer is not None:
                    answer = f"{blank.number}.\t{LETTERS[blank.answer]}  ({blank.options[blank.answer]})"
                    yield _paragraph("Options", _run(answer))

    return _document(f"Answer key: {title}", paragraphs())


def _is_sentence(passage: Passage) -> bool:
    return len(passage.blanks) == 1 and not any("\n" in segment.strip() for segment in passage.segments)


def _with_headings(passages: Sequence[Passage]) -> Iterator[tuple[str, Passage]]:
    """A paper in several parts heads each: a passage, or a run of single sentences."""
    starts = [
        index == 0
        or not (_is_sentence(passage) and _is_sentence(passages[index - 1]))
        or passage.blanks[0].number <= passages[index - 1].blanks[0].number
        for index, passage in enumerate(passages)
    ]
    is_in_parts = sum(starts) > 1
    part = 0
    for starts_part, passage in zip(starts, passages, strict=True):
        part += starts_part
        yield f"Part {part}" if starts_part and is_in_parts else "", passage


def _sentence(passage: Passage) -> Iterator[str]:
    (blank,) = passage.blanks
    text = items.woven(passage.segments, ["________"] * blank.gaps).strip()
    yield _paragraph("Sentence", _run(f"{blank.number}.\t{text}"))
    yield from _options(blank, "")


def _passage(passage: Passage) -> Iterator[str]:
    numbers = [passage.blanks[index].number for index in items.blank_of_each_gap(passage)]
    lines: list[list[str]] = [[]]
    for segment, number in zip(passage.segments, [*numbers, None], strict=True):
        first, *others = segment.split("\n")
        lines[-1].append(_run(first))
        lines += [[_run(line)] for line in others]
        if number is not None:
            lines[-1].append(_run(f"{_PAD}{number}{_PAD}", underlined=True))
    yield from (_paragraph("Passage", "".join(runs)) for runs in lines if any(runs))

    if passage.word_bank:
        yield from _options(passage.blanks[0], "")
        return
    for blank in passage.blanks:
        yield from _options(blank, f"{blank.number}.")


def _options(blank: Blank, label: str) -> Iterator[str]:
    """Four to a line if they fit, or else two, or one."""
    options = [f"{letter}. {option}" for letter, option in zip(LETTERS, blank.options, strict=False)]
    longest = max(map(len, options))
    across = next((count for count in (4, 2) if longest < _LINE_LENGTH // count), 1)
    for start in range(0, len(options), across):
        line = "\t".join([label if start == 0 else "", *options[start : start + across]])
        is_last = start + across >= len(options)
        yield _paragraph("Options" if across == 4 else "WideOptions", _run(line), keep_with_next=not is_last)


# python-docx adds a paragraph in time that grows with the document, so it makes only the styles and the page.
def _paragraph(style: str, runs: str, keep_with_next: bool = False) -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{"<w:keepNext/>" * keep_with_next}</w:pPr>{runs}</w:p>'


def _run(text: str, underlined: bool = False) -> str:
    if not text:
        return ""
    texts = (f'<w:t xml:space="preserve">{items.xml_text(part)}</w:t>' for part in text.split("\t"))
    style = '<w:rPr><w:u w:val="single"/></w:rPr>' if underlined else ""
    return f"<w:r>{style}{'<w:tab/>'.join(texts)}</w:r>"


def _document(title: str, paragraphs: Iterable[str]) -> bytes:
    import docx

    document = docx.Document()
    _set_up_page(document)
    _set_up_styles(document)
    properties = document.core_properties
    properties.title = escaping.printable(title)[:255]
    properties.author = properties.comments = ""

    empty = io.BytesIO()
    document.save(empty)
    return _with_body(empty, itertools.chain([_paragraph("Title", _run(title))], paragraphs))


def _with_body(empty_document: io.BytesIO, paragraphs: Iterable[str]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(empty_document) as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            content = source.read(name)
            if name != "word/document.xml":
                archive.writestr(name, content)
                continue
            head, page_setup = content.decode().split("<w:body>")
            with io.TextIOWrapper(archive.open(name, "w"), encoding="utf-8", newline="") as member:
                member.writelines(itertools.chain([head, "<w:body>"], paragraphs, [page_setup]))
    return file.getvalue()


def _set_up_page(document: Any) -> None:
    from docx.shared import Cm

    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2)


def _set_up_styles(document: Any) -> None:
    """Named styles, so that a teacher can change every passage or every line of options at once."""
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Cm, Pt

    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = _FONT, Pt(12)

    def add(name: str, *, before: int = 0, after: int = 0, tabs: int = 0) -> Any:
        if name in document.styles:
            document.styles[name].delete()
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name in ("Title", "Heading 1"))
        style.base_style = normal
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.1
        if tabs:
            layout.left_indent, layout.first_line_indent = Cm(_INDENT), Cm(-_INDENT)
        for column in range(tabs):
            layout.tab_stops.add_tab_stop(Cm(_INDENT + column * (_TEXT_WIDTH - _INDENT) / tabs))
        return style

    title = add("Title", after=14)
    title.font.size, title.font.bold, title.paragraph_format.alignment = Pt(18), True, WD_ALIGN_PARAGRAPH.CENTER
    heading = add("Heading 1", before=16, after=6)
    heading.font.size, heading.font.bold, heading.paragraph_format.keep_with_next = Pt(13), True, True
    add("Details", after=12).paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add("Directions", after=8).font.italic = True
    add("Passage", after=8).paragraph_format.line_spacing = 1.3
    add("Sentence", before=8, after=2, tabs=1).paragraph_format.keep_with_next = True
    add("Options", after=3, tabs=4)
    add("Wide Options", after=3, tabs=2)
