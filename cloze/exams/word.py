"""The text of a .docx file, with what plain text would lose: underlined blanks and automatic numbering."""

import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from cloze import storage
from cloze.errors import ClozeError
from cloze.passage import LETTERS

_UNDERLINED_BLANK = re.compile(r"[\s_]*[(（]?(\d{0,3})[)）.]?[\s_]*")


def text_of(content: bytes, name: str, most_bytes: int) -> str:
    """One line for each paragraph or table row."""
    import docx

    with storage.reading(name, "It should be a .docx file; save a spreadsheet as CSV."):
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > most_bytes:
            raise ClozeError(f"{name} unpacks to over the limit of {most_bytes // 10**6} MB")
        document = docx.Document(io.BytesIO(content))
        return "\n".join(_lines(document, _Numbering(document)))


def _lines(container: Any, numbering: "_Numbering") -> Iterator[str]:
    for block in container.iter_inner_content():
        if hasattr(block, "rows"):
            for row in block.rows:
                cells = {cell._tc: cell for cell in row.cells}.values()  # a merged cell is listed once for each column
                yield "\t".join("\n".join(_lines(cell, numbering)) for cell in cells)
        else:
            yield numbering.label(block) + "".join(_pieces(block))


def _pieces(paragraph: Any) -> Iterator[str]:
    from docx.text.run import Run

    # Runs may be nested in links, tracked insertions and form fields; text boxes and tracked deletions are left out.
    path = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"
    runs = (
        run for element in paragraph._p.xpath(path) if (run := Run(element, paragraph)).text and not run.font.hidden
    )
    for underlined, group in itertools.groupby(runs, _is_underlined):
        text = "".join(run.text for run in group)
        blank = underlined and text != " " and _UNDERLINED_BLANK.fullmatch(text)
        yield f" __{blank[1]}__ " if blank else text


def _is_underlined(run: Any) -> bool:
    return bool(run.underline if run.underline is not None else run._r.style and run.style.font.underline)


class _Numbering:
    """Counts Word's automatic lists, whose labels are not in the text."""

    def __init__(self, document: Any) -> None:
        self._document = document
        self._counts: dict[tuple[str, int], int] = {}

    def label(self, paragraph: Any) -> str:
        holders = [paragraph._p, *([paragraph.style.element] if paragraph._p.style else [])]
        list_id = _first(holders, "w:pPr/w:numPr/w:numId/@w:val", "0")
        if not int(list_id):
            return ""
        depth, lists = (
            int(_first(holders, "w:pPr/w:numPr/w:ilvl/@w:val", "0")),
            [self._document.part.numbering_part.element],
        )
        own = f"w:num[@w:numId={int(list_id)}]"
        level = f"w:abstractNum[@w:abstractNumId=../{own}/w:abstractNumId/@w:val]/w:lvl[@w:ilvl={depth}]"
        start = _first(lists, f"{own}/w:lvlOverride[@w:ilvl={depth}]/w:startOverride/@w:val", "")
        count = self._counts.get((list_id, depth), int(start or _first(lists, f"{level}/w:start/@w:val", "1")) - 1) + 1
        self._counts = {at: n for at, n in self._counts.items() if at[0] != list_id or at[1] < depth}
        self._counts[list_id, depth] = count
        style = _first(lists, f"{level}/w:numFmt/@w:val", "bullet")
        if style.endswith("Letter"):
            return f"{LETTERS[(count - 1) % len(LETTERS)]}. "
        return f"{count}. " if style.startswith("decimal") else ""


def _first(elements: list[Any], path: str, default: str) -> str:
    return next((str(value) for element in elements for value in element.xpath(path)), default)
