"""The words and rules on the pages of a PDF, read with PDFium."""

import collections
import ctypes
import itertools
import math
import re
import threading
import zlib
from collections.abc import Iterator
from typing import Any

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams import lines
from cloze.exams.formats import files, pdf_layout
from cloze.exams.formats.pdf_page import Box, Page, Word
from cloze.exams.lines import Line

MOST_PAGES = 1000
MOST_CHARACTERS = 3_000_000
MOST_PAGE_CHARACTERS = 50_000
MOST_STREAM_BYTES = 10 * files.MEGABYTE
"""Of the instructions that draw one page, once unpacked. PDFium takes up to 70 times as much memory."""
_MOST_SHAPES = 3000  # on a page; more are a drawing

_LOCK = threading.Lock()  # PDFium is not thread-safe
_STREAM = re.compile(rb">>\s*stream\r?\n")
_NOT_INSTRUCTIONS = re.compile(rb"/Image\b|/Length1\b|/(?:CIDFontType0C|Type1C|OpenType|EmbeddedFile)\b")
_LINE_END_HYPHENS = (2, 0xFFFE)
_BOLD_NAME = re.compile(rb"bold|black|heavy|demi", re.IGNORECASE)
_FEWEST_CHARACTERS = 30


def lines_of(content: bytes, name: str) -> tuple[list[Line], list[int]]:
    """The lines in reading order, and the numbers of the pages that are only pictures."""
    import pypdfium2

    _require_small_streams(content, name)
    pages = []
    with _LOCK:
        with storage.reading(name, "If it has a password, save a copy without one."):
            document = pypdfium2.PdfDocument(content)
        try:
            if len(document) > MOST_PAGES:
                raise ClozeError(f"{name} is over the limit of {MOST_PAGES:,} pages")
            character_count = 0
            for index in range(len(document)):
                pages.append(_page(document, index, name))
                character_count += sum(len(word.text) for word in pages[-1].words)
                if character_count > MOST_CHARACTERS:
                    raise ClozeError(f"{name} is over the limit of {MOST_CHARACTERS:,} characters")
        finally:
            document.close()

    is_bare = [sum(len(word.text) for word in page.words) < _FEWEST_CHARACTERS for page in pages]
    scanned = [index + 1 for index, page in enumerate(pages) if is_bare[index] and page.has_pictures]
    if len(scanned) == len(pages) or not any(page.words for page in pages):
        raise ClozeError(
            f"{name} is a scan: its pages are pictures, with no text. Run it through text recognition (OCR)."
        )
    return lines.limited(pdf_layout.lines_of(pages)), scanned


def _require_small_streams(content: bytes, name: str) -> None:
    """PDFium has no limit of its own on what a compressed stream unpacks to."""
    total = 0
    starts = [*_STREAM.finditer(content)]
    for stream, following in itertools.zip_longest(starts, starts[1:]):
        dictionary = content[max(0, stream.start() - 1000) : stream.start()].rpartition(b" obj")[2]
        if _NOT_INSTRUCTIONS.search(dictionary) and b"/Form" not in dictionary:
            continue
        end = following.start() if following else len(content)
        size = _unpacked_size(memoryview(content)[stream.end() : end])
        total += size
        files.require_within(size, MOST_STREAM_BYTES, f"A page of {name}, once unpacked,")
        files.require_within(total, files.MOST_BYTES, f"{name}, once unpacked,")


def _unpacked_size(packed: memoryview) -> int:
    try:
        return len(zlib.decompressobj().decompress(packed, MOST_STREAM_BYTES + 1))
    except zlib.error:  # it is not compressed
        return len(packed)


def _page(document: Any, index: int, name: str) -> Page:
    with storage.reading(name):
        page = document[index]
        text_page = page.get_textpage()
    try:
        if text_page.count_chars() > MOST_PAGE_CHARACTERS:
            raise ClozeError(f"page {index + 1} is over the limit of {MOST_PAGE_CHARACTERS:,} characters")
        words_by_turn = _words(text_page.raw)
        turn = max(words_by_turn, key=lambda quarter_turns: len(words_by_turn[quarter_turns]), default=0)
        with storage.reading(name):
            page_box = page.get_bbox()
            shapes, highlights, has_pictures = _shapes(page)
        return Page(
            box=_upright(page_box, turn),
            words=words_by_turn.get(turn, []),
            shapes=[_upright(box, turn) for box in shapes],
            highlights=[_upright(box, turn) for box in highlights],
            has_pictures=has_pictures,
        )
    finally:
        text_page.close()
        page.close()


def _upright(box: tuple[float, float, float, float], quarter_turns: int) -> Box:
    """PDF's (left, bottom, right, top), as seen when the text is upright, and with y growing downward."""
    left, bottom, right, top = box
    for _ in range(quarter_turns):
        left, bottom, right, top = -top, left, -bottom, right
    return Box(left, -top, right, -bottom)


def _words(text_page: Any) -> dict[int, list[Word]]:
    """By the quarter turns of their direction. Slanted words, such as a watermark's, are dropped."""
    import pypdfium2.raw as pdfium

    words: dict[int, list[Word]] = collections.defaultdict(list)
    rectangle = pdfium.FS_RECTF()
    word: Word | None = None
    turn: int | None = 0
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        character = (
            "-" if code in _LINE_END_HYPHENS else chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else "?"
        )
        if character.isspace() or not code:
            word = None
            continue
        pdfium.FPDFText_GetLooseCharBox(text_page, index, rectangle)
        if word is None:
            turn = _quarter_turns(pdfium.FPDFText_GetCharAngle(text_page, index))
        if turn is None:
            continue
        box = _upright((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), turn)
        if not math.isfinite(sum(box)):
            continue
        if word is not None and word.runs_on_to(box):
            word.text += character
            word.right = max(word.right, box.right)
        else:
            word = Word(character, *box, style=_style(text_page, index))
            words[turn].append(word)
    return words


def _quarter_turns(angle: float) -> int | None:
    """Italics that are made by slanting count as upright."""
    turns = angle / (math.pi / 2)
    return round(turns) % 4 if math.isfinite(turns) and abs(turns - round(turns)) < 0.25 else None


def _style(text_page: Any, index: int) -> int:
    import pypdfium2.raw as pdfium

    font_name = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(text_page, index, font_name, len(font_name), None)
    channels = [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFText_GetFillColor(text_page, index, *channels)
    return lines.BOLD * bool(_BOLD_NAME.search(font_name.value)) + lines.COLOURED * _is_coloured(channels)


def _is_coloured(channels: list[ctypes.c_uint]) -> bool:
    values = [channel.value for channel in channels[:3]]
    return max(values) - min(values) > 40


def _shapes(page: Any) -> tuple[list[Any], list[Any], bool]:
    """The boxes of the page's straight strokes, those of its patches of colour, and whether it has a picture."""
    import pypdfium2.raw as pdfium

    shapes: list[Any] = []
    highlights = list(_highlight_annotations(page))
    has_pictures = False
    matrices = [None] * 16
    for item in itertools.islice(page.get_objects(), MOST_PAGE_CHARACTERS):
        has_pictures = has_pictures or item.type == pdfium.FPDF_PAGEOBJ_IMAGE
        if item.type not in (pdfium.FPDF_PAGEOBJ_FORM, pdfium.FPDF_PAGEOBJ_PATH) or len(shapes) > _MOST_SHAPES:
            continue
        matrix = item.get_matrix()
        if item.level:
            matrix = matrix.multiply(matrices[item.level - 1])
        if item.type == pdfium.FPDF_PAGEOBJ_FORM:
            matrices[item.level] = matrix
            continue
        fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPath_GetDrawMode(item.raw, fill_mode, is_stroked)
        channels = [ctypes.c_uint() for _ in range(4)]
        pdfium.FPDFPageObj_GetFillColor(item.raw, *channels)
        is_white = all(channel.value > 240 for channel in channels[:3])
        for points in _subpaths(item.raw, matrix):
            box = _bounds(points)
            if is_stroked.value:
                shapes += [_bounds(pair) for pair in itertools.pairwise(points)]
            elif min(box[2] - box[0], box[3] - box[1]) < pdf_layout.THICKEST_RULE and not is_white:
                shapes.append(box)
            elif _is_coloured(channels):
                highlights.append(box)
    return shapes, highlights, has_pictures


def _subpaths(path: Any, matrix: Any) -> list[list[tuple[float, float]]]:
    import pypdfium2.raw as pdfium

    subpaths: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(pdfium.FPDFPath_CountSegments(path), _MOST_SHAPES)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not subpaths or pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
            subpaths.append([])
        subpaths[-1].append(matrix.on_point(x.value, y.value))
    return subpaths


def _bounds(points: Any) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _highlight_annotations(page: Any) -> Iterator[tuple[float, float, float, float]]:
    import pypdfium2.raw as pdfium

    rectangle = pdfium.FS_RECTF()
    for index in range(min(pdfium.FPDFPage_GetAnnotCount(page.raw), _MOST_SHAPES)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        is_highlight = pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_HIGHLIGHT
        if is_highlight and pdfium.FPDFAnnot_GetRect(annotation, rectangle):
            yield rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
        pdfium.FPDFPage_CloseAnnot(annotation)
