"""Any supported file in; an exam out. Each format's library is imported only when that format is met."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cloze.errors import ClozeError
from cloze.exams import canonical, drafts
from cloze.exams.drafts import Draft
from cloze.exams.exam import Exam, summary
from cloze.exams.formats import cells, files, gift, markup, moodle, pdf, qti, records, tables, word, xml
from cloze.exams.formats.files import MOST_BYTES
from cloze.exams.lines import Line
from cloze.exams.paper import reading
from cloze.passage import Passage

_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_XML = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!(?:--.{0,500}?--|[^>]*+)>\s*+){0,9}<(quiz|questestinterop)\b", re.DOTALL
)
_HTML = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html|body)\b", re.IGNORECASE)
_LINE_END = re.compile("\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]")
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
_MOST_REASONS = 5


def read(path: str | os.PathLike[str], key: str | os.PathLike[str] | None = None) -> list[Passage]:
    """Reads an exam's cloze items. If others are left out, a warning lists them; `read_exam` returns them instead.

    Args:
        path: a file in any of the formats of docs/reading.md.
        key: a file of answers, such as "1-5 ABCDA". They replace any that the exam itself holds.

    Raises:
        ClozeError: if the file has no sound item. The message names the blank and the line.
    """
    return read_exam(path, key).passages_with_warning()


def parse(text: str, name: str = "exam") -> list[Passage]:
    """Like `read`, for an exam that is already a string."""
    return exam_from_text(text, name).passages_with_warning()


def read_exam(path: str | os.PathLike[str], key: str | os.PathLike[str] | None = None) -> Exam:
    """Like `read`, with the items that were left out."""
    exam = exam_from_bytes(load_bytes(Path(path)), str(path))
    return with_key(exam, load_bytes(Path(key)), str(key)) if key else exam


def load_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        files.require_within(os.fstat(file.fileno()).st_size, MOST_BYTES, str(path))
        return file.read(MOST_BYTES + 1)


def exam_from_bytes(content: bytes, name: str) -> Exam:
    """The format is told from the content. The name is for messages, and settles what the content does not."""
    with _naming(name):
        kind = _binary_kind(content, name)
        if kind == "text":
            return exam_from_text(files.decode(content, name), name)
        if kind == "qti":
            return _exam(qti.drafts_of_archive(content, name), name)
        if kind == "xlsx":
            return _exam(_workbook_drafts(content, name), name)
        if kind == "docx":
            return _exam(_paper_drafts(list(markup.without_markdown(word.lines_of(content, name)))), name)
        lines, scanned_pages = pdf.lines_of(content, name)
        scans = [
            drafts.left_out(None, f"page {page}", "it is a picture, with no text to read") for page in scanned_pages
        ]
        return _exam(_paper_drafts(lines) + scans, name)


def exam_from_text(text: str, name: str = "exam") -> Exam:
    with _naming(name):
        return _exam(_text_drafts(text.replace("\ufeff", ""), name), name)


def with_key(exam: Exam, content: bytes, name: str) -> Exam:
    """The exam with the answers in a key file of any format. They replace those that it has."""
    with _naming(name):
        all_drafts = drafts.drafts_of(exam)
        reading.give_key_file(all_drafts, _lines(content, name))
        return drafts.exam_of(all_drafts)


def text_of(content: bytes, name: str) -> str:
    """The plain text of a document, with no exam looked for in it."""
    with _naming(name):
        is_plain = _binary_kind(content, name) == "text" and Path(name).suffix.lower() != ".md"
        return files.decode(content, name) if is_plain else "\n".join(line.text for line in _lines(content, name))


@contextlib.contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except ClozeError as error:
        if re.match(rf"(?:Cannot read |The text of )?{re.escape(name)}[ :,#]", str(error)):
            raise
        raise ClozeError(f"{name}: {error}") from None


def _binary_kind(content: bytes, name: str) -> str:
    files.require_within(len(content), MOST_BYTES, name)
    if b"%PDF-" in content[:1024]:
        return "pdf"
    if content.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise ClozeError(f"{name} is RTF, an old Office file, or has a password. Save it as .docx, .xlsx or PDF.")
    if content.startswith(_PICTURES):
        raise ClozeError(f"{name} is a picture. Run it through text recognition (OCR) first, or type its text.")
    if not content.startswith(files.ZIP_SIGNATURE):
        return "text"
    members = files.open_archive(content, name).namelist()
    for kind, folder in (("docx", "word/"), ("xlsx", "xl/")):
        if any(member.startswith(folder) for member in members):
            return kind
    return "qti"


def _text_drafts(text: str, name: str) -> list[Draft]:
    suffix = Path(name).suffix.lower()
    if _JSON.match(text) or suffix in (".json", ".jsonl"):
        return records.drafts_of(text, name)
    if root := _XML.match(text):
        tree = xml.parse_text(text, name)
        return moodle.drafts_of_xml(tree) if root[1] == "quiz" else qti.drafts_of_tree(tree)

    files.require_within(len(text), files.MOST_DATA_BYTES, name)
    text = _LINE_END.sub("\n", text)
    if canonical.is_canonical(text):
        return canonical.drafts_of(text)
    table = tables.drafts_of_text(text, name)
    if table is not None:
        return table
    if suffix in (".csv", ".tsv"):
        raise ClozeError(tables.NO_HEADER)
    files.require_within(len(text), files.MOST_PAPER_BYTES, name)
    if moodle.has_embedded_answers(text):
        return moodle.drafts_of_embedded(text)
    if suffix == ".gift" or gift.is_gift(text):
        return gift.drafts_of(text)
    lines = markup.lines_of_html(text) if _HTML.match(text) else markup.lines_of_text(text, suffix == ".md")
    return _paper_drafts(lines)


def _paper_drafts(lines: Sequence[Line]) -> list[Draft]:
    return reading.drafts_of(tables.with_questions_unfolded(lines))


def _workbook_drafts(content: bytes, name: str) -> list[Draft]:
    """Sheets with a question a row; or else a paper that was typed into cells."""
    sheets = cells.sheets_of(content, name)
    table = tables.drafts_of_sheets(sheets)
    if table is not None:
        return table
    result = reading.drafts_of(tables.lines_of(sheets))
    if all(draft.reason for draft in result):
        raise ClozeError(tables.NO_HEADER)
    return result


def _lines(content: bytes, name: str) -> list[Line]:
    kind = _binary_kind(content, name)
    if kind == "docx":
        return word.lines_of(content, name)
    if kind == "pdf":
        return pdf.lines_of(content, name)[0]
    if kind == "text" and Path(name).suffix.lower() != ".csv":
        files.require_within(len(content), files.MOST_PAPER_BYTES, name)
        text = files.decode(content, name).replace("\ufeff", "")
        return markup.lines_of_text(_LINE_END.sub("\n", text), Path(name).suffix.lower() == ".md")
    return tables.lines_of(cells.sheets_of(content, name))


def _exam(all_drafts: Sequence[Draft], name: str) -> Exam:
    for position, draft in enumerate(all_drafts, 1):
        draft.name = draft.name or (f"{name}#{position}" if len(all_drafts) > 1 else name)
    exam = drafts.exam_of(all_drafts)
    if exam.passages:
        return exam
    if not exam.left_out:
        raise ClozeError("found no questions. Options are written like '1. A. go  B. goes  C. went'.")
    broken = [item for item in exam.left_out if item.broken]
    reasons = summary(broken or exam.left_out)
    if len({item.reason for item in broken}) == 1 and re.search(r"\b(?:line|page|row|record) \d", broken[0].reason):
        raise ClozeError(broken[0].reason)
    listed = "\n  ".join(reasons[:_MOST_REASONS] + ["..."] * (len(reasons) > _MOST_REASONS))
    raise ClozeError(f"found no cloze item to read. Left out:\n  {listed}")
