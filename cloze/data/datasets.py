"""Labelled questions: one exam file, MSR Sentence Completion, or a folder or archive with train, valid and test."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from cloze.data import completions, files, msr
from cloze.errors import ClozeError
from cloze.exams.read import MOST_BYTES, exam_from_bytes, load_bytes
from cloze.passage import Passage, blanks_of

SPLITS = ("train", "valid", "test")
_SPLIT_ALIASES = {"training": "train", "validation": "valid", "val": "valid", "dev": "valid"}
_EXAM_SUFFIXES = (".json", ".jsonl", ".txt", ".docx", ".csv", ".tsv", ".pdf", ".xlsx", ".md", ".gift", ".xml")


@dataclasses.dataclass(frozen=True)
class _QuestionFile:
    split: str
    name: PurePosixPath
    label: str
    """What its passages are named after. It tells apart the members of two archives."""
    content: bytes


def read_splits(path: Path, splits: Sequence[str] = SPLITS) -> dict[str, list[Passage]]:
    """The passages in files or folders named after each split, in the order of their sorted paths.

    A split that the dataset lacks is empty. One exam file is a dataset that has only a test split.
    """
    passages: dict[str, list[Passage]] = {split: [] for split in splits}
    if _is_exam_file(path):
        return passages | {"test": read_questions(path, "test")}
    question_files = sorted(_question_files(path, splits), key=lambda file: str(file.name))
    msr_files = [(file.name.name.lower(), file.content) for file in question_files if _is_msr(file.name)]
    if msr_files:
        return msr.read_splits(msr_files)
    for file in question_files:
        passages[file.split] += exam_from_bytes(file.content, file.label).unbroken_passages()
    if not any(map(blanks_of, passages.values())):
        split = splits[-1]
        raise ClozeError(f"{path} has no {split} questions: expected a file such as {split}.txt, or a folder {split}/")
    return passages


def read_questions(path: Path, split: str) -> list[Passage]:
    """All of one file, or one split of a dataset."""
    if not _is_exam_file(path):
        return read_splits(path, [split])[split]
    content = load_bytes(path)
    if completions.has_header(content):
        return completions.parse(content, str(path))
    return exam_from_bytes(content, str(path)).unbroken_passages()


def _is_exam_file(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in _EXAM_SUFFIXES


def _is_msr(name: PurePosixPath) -> bool:
    return name.name.lower() in msr.FILES


def _question_files(path: Path, splits: Sequence[str]) -> Iterator[_QuestionFile]:
    """A file that is there twice with the same name and content, as beside its own archive, counts once."""
    seen = set()
    for file in files.walk(path):
        archive = file.origin.relative_to(path)  # "." unless this is an archive within a folder
        split = _split_of(file.name) or _split_of(PurePosixPath(archive.as_posix()))
        if not (_is_msr(file.name) or (split in splits and _holds_questions(file.name))):
            continue
        content = file.read(MOST_BYTES + 1)
        if (split, file.name, content) not in seen:
            seen.add((split, file.name, content))
            yield _QuestionFile(split, file.name, (archive / file.name).as_posix(), content)


def _holds_questions(name: PurePosixPath) -> bool:
    is_office_lock = name.name.startswith("~$")
    return name.suffix.lower() in _EXAM_SUFFIXES and not is_office_lock and name.stem.lower() != "readme"


def _split_of(name: PurePosixPath) -> str:
    """The first split that a folder, or else the file, is named after. It is empty if there is none."""
    for part in (*name.parent.parts, name.stem.removesuffix(".tar")):
        split = _SPLIT_ALIASES.get(part.lower(), part.lower())
        if split in SPLITS:
            return split
    return ""
