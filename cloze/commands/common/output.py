"""Where a command's file goes: to --output, or to standard output."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from cloze import escaping, progress, storage
from cloze.errors import ClozeError
from cloze.exams.export import FORMATS, export
from cloze.passage import Passage, blanks_of

_TEXT_FORMATS = ("moodle", "gift", "csv")


def require_not_an_input(output: str | Path | None, inputs: Iterable[str | None]) -> None:
    if output and Path(output).exists() and any(name and Path(output).samefile(name) for name in inputs):
        raise ClozeError(f"{output} is being read, and would be replaced. Choose another --output.")


def write(content: bytes, output: str | Path | None) -> None:
    if not output:
        sys.stdout.buffer.write(content)
        return
    with storage.atomic(Path(output)) as scratch:
        scratch.write_bytes(content)


def format_of(output: str | None, form: str | None) -> str:
    """The export format that was named, or else the one that the output's suffix stands for."""
    suffix = Path(output or "").suffix.lower()
    form = form or next((name for name, known in FORMATS.items() if known.suffix == suffix), None)
    if form is None:
        suffixes = ", ".join(dict.fromkeys(known.suffix for known in FORMATS.values()))
        raise ClozeError(f"Give --format, or an --output that ends in one of: {suffixes}")
    if not output and form not in _TEXT_FORMATS and sys.stdout.isatty():
        raise ClozeError(f"This format needs a file: add --output=quiz{FORMATS[form].suffix}")
    return form


def write_exam(
    passages: Sequence[Passage], form: str, title: str, output: str | None, inputs: Sequence[str | None]
) -> None:
    """Exports an exam. A Word paper's key goes beside it, as NAME-key.docx."""
    content = export(passages, form, title)
    has_key = any(blank.answer is not None for blank in blanks_of(passages))
    if not output:
        write(content, None)
        if form == "docx" and has_key:
            progress.say("The key is a document of its own. With --output, it is written beside the paper.")
        return

    files = {Path(output): content}
    if form == "docx" and has_key:
        files[Path(output).with_stem(f"{Path(output).stem}-key")] = export(passages, "key", title)
    for path in files:
        require_not_an_input(path, inputs)
    for path, content in files.items():
        write(content, path)
    names = escaping.printable(" and ".join(map(str, files)))
    progress.say(f"Wrote {names}." + ("" if has_key else " The exam has no key."))
