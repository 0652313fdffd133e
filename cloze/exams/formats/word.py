"""The lines of a .docx file, with what plain text would lose: underlined blanks, styles and automatic numbering."""

import re
import zipfile
from collections.abc import Iterator

from cloze.errors import ClozeError
from cloze.exams import lines
from cloze.exams.formats import files, xml
from cloze.exams.formats.word_styles import Numbering, Styles, value_of
from cloze.exams.formats.xml import Element
from cloze.exams.lines import Line, Run

_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "tcPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TICK_SYMBOLS = {"F0FC", "F0FE", "F050", "F052", "F0D6"}


def lines_of(content: bytes, name: str) -> list[Line]:
    """One line for each paragraph or table row. Tracked changes are taken as accepted."""
    archive = files.open_archive(content, name)
    document = _part(archive, r"word/document\d*\.xml", name)
    if document is None:
        raise ClozeError(f"{name} holds no Word document")
    styles = Styles(_part(archive, r"word/styles\.xml", name))
    numbering = Numbering(_part(archive, r"word/numbering\.xml", name), styles)
    walker = _Walker(styles, numbering)
    result = lines.limited(walker.lines_in(document))
    if not any(line.text.strip() for line in result) and any("/media/" in member for member in archive.namelist()):
        raise ClozeError(f"{name} holds only pictures. Run it through text recognition (OCR) first.")
    return result


def _part(archive: zipfile.ZipFile, pattern: str, name: str) -> Element | None:
    member = next((member for member in archive.namelist() if re.fullmatch(pattern, member)), None)
    return xml.parse_member(archive, member, name) if member else None


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _find_all(container: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """The nearest descendants with these names. Content controls, links and insertions are looked through."""
    for child in container:
        name = _name(child)
        if name in names:
            yield child
        elif name not in _NOT_SHOWN:
            yield from _find_all(child, names)


class _Walker:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self._styles = styles
        self._numbering = numbering
        self._count = 0

    def _next_place(self) -> str:
        self._count += 1
        if self._count > lines.MOST_LINES:
            raise ClozeError(f"it is over the limit of {lines.MOST_LINES:,} lines")
        return f"line {self._count}"

    def lines_in(self, container: Element) -> Iterator[Line]:
        carried: list[Run] = []
        for block in _find_all(container, ("p", "tbl")):
            if _name(block) == "tbl":
                yield from self._table_lines(block)
                continue
            boxes: list[Element] = []
            carried += self._runs(block, boxes)
            is_joined_to_next = block.find("{*}pPr/{*}rPr/{*}del") is not None
            is_joined_to_next = is_joined_to_next or block.find("{*}pPr/{*}rPr/{*}moveFrom") is not None
            if not is_joined_to_next:
                label = self._numbering.label(block)
                yield from lines.styled_lines([label, *carried], self._next_place())
                carried = []
            for box in boxes:
                yield from self.lines_in(box)
        if carried:
            yield from lines.styled_lines(carried, self._next_place())

    def _runs(self, paragraph: Element, boxes: list[Element]) -> Iterator[Run]:
        """Text boxes are added to `boxes`, to be read after the paragraph that anchors them."""
        leaders = [value_of(tab, ".", "leader") for tab in paragraph.iterfind("{*}pPr/{*}tabs/{*}tab")]
        has_ruled_tabs = bool(leaders) and all(leader in ("dot", "underscore") for leader in leaders)
        for run in _find_all(paragraph, ("r", "sdt")):
            if _name(run) == "sdt":
                yield from self._control_runs(run, boxes)
                continue
            style = self._styles.of_run(run, paragraph)
            if style is None:
                continue
            for child in _find_all(run, ("t", "sym", "txbxContent", "ddList", *_CHARACTERS)):
                name = _name(child)
                if name == "txbxContent":
                    boxes.append(child)
                elif name == "tab" and has_ruled_tabs:
                    yield " ____ ", lines.PLAIN
                else:
                    yield _text_of(child, name), style

    def _control_runs(self, control: Element, boxes: list[Element]) -> Iterator[Run]:
        """A drop-down list holds a blank's options. An empty control is a blank."""
        entries = [entry for entry in control.iterfind("{*}sdtPr/*/{*}listItem") if value_of(entry, ".", "value")]
        if len(entries) > 1:
            texts = (value_of(entry, ".", "displayText") or value_of(entry, ".", "value") for entry in entries)
            yield f" ({' / '.join(texts)}) ", lines.PLAIN
        elif control.find("{*}sdtPr/{*}showingPlcHdr") is not None:
            yield " ____ ", lines.PLAIN
        else:
            yield from self._runs(control, boxes)

    def _table_lines(self, table: Element) -> Iterator[Line]:
        """A row is one line, unless its cells hold several: then it lays out columns, which are read in turn."""
        for row in _find_all(table, ("tr",)):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            count_above = self._count
            cells = [list(self.lines_in(cell)) for cell in _find_all(row, ("tc",))]
            filled = [[line for line in cell if line.text.strip()] for cell in cells]
            if all(len(cell) <= 1 for cell in filled):
                self._count = count_above
                place = self._next_place()
                yield lines.table_row([cell[0] if cell else Line("", place) for cell in filled], place)
            else:
                yield from _lines_of_tall_row(filled)


def _lines_of_tall_row(cells: list[list[Line]]) -> Iterator[Line]:
    """The first line keeps the cells, in case the table has a question a row."""
    stacked = [line for cell in cells for line in cell]
    place = stacked[0].place
    whole_cells = tuple(lines.joined(cell, "\n", place) for cell in cells)
    yield Line("", place, cells=whole_cells, spans=len(stacked))
    yield from stacked


def _text_of(element: Element, name: str) -> str:
    if name == "t":
        return element.text or ""
    if name == "sym":
        return "✓" if value_of(element, ".", "char").upper() in _TICK_SYMBOLS else " "
    if name == "ddList":
        texts = [value_of(entry, ".") for entry in element.iterfind("{*}listEntry")]
        return f" ({' / '.join(text for text in texts if re.search(r'[A-Za-z]', text))}) "
    return _CHARACTERS[name]
