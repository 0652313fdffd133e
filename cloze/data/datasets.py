"""Labelled questions: one exam file, MSR Sentence Completion, or a folder or archive with train, valid and test."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from cloze import storage
from cloze.data import completions, files, msr
from cloze.errors import ClozeError
from cloze.exams.formats.files import decode
from cloze.exams.read import MOST_BYTES, exam_from_bytes, load_bytes
from cloze.passage import Passage, blanks_of

SPLITS = ("train", "valid", "test")
_OTHER_NAMES = {"training": "train", "validation": "valid", "val": "valid", "dev": "valid"}
_SUFFIXES = (".json", ".jsonl", ".txt", ".docx", ".csv", ".tsv")


def read_splits(path: Path, splits: Sequence[str] = SPLITS) -> dict[str, list[Passage]]:
    """The passages in files or folders named after each split, in the order of their sorted paths."""
    if path.is_file() and path.suffix.lower() in _SUFFIXES:
        return {split: read_questions(path, split) if split == "test" else [] for split in splits}
    found: dict[str, dict[str, list[Passage]]] = {split: {} for split in splits}
    of_msr: dict[str, str] = {}
    for name, stream in files.binary_files(path):
        split, is_msr = _split_of(name), name.name.lower() in msr.FILES
        if is_msr or (split in found and name.suffix.lower() in _SUFFIXES and not name.name.startswith("~$")):
            with storage.reading(f"{name} in {path}"):
                content = stream.read(MOST_BYTES + 1)
            if is_msr:
                of_msr[name.name.lower()] = decode(content, str(name))
            else:
                found[split][str(name)] = exam_from_bytes(content, str(name)).unbroken_passages()
    if of_msr:
        return msr.read_splits(of_msr)
    if not any(blanks_of(passages) for by_file in found.values() for passages in by_file.values()):
        split = splits[-1]
        raise ClozeError(f"{path} has no {split} questions: expected a file such as {split}.txt, or a folder {split}/")
    return {split: [passage for name in sorted(own) for passage in own[name]] for split, own in found.items()}


def read_questions(path: Path, split: str) -> list[Passage]:
    """All of one file, or one split of a dataset."""
    if path.is_file() and path.suffix.lower() in _SUFFIXES:
        content = load_bytes(path)
        if path.suffix.lower() != ".docx" and (text := decode(content, str(path))).startswith(completions.HEADER):
            return completions.parse(text, str(path))
        return exam_from_bytes(content, str(path)).unbroken_passages()
    return read_splits(path, [split])[split]


def _split_of(name: PurePosixPath) -> str:
    parts = (_OTHER_NAMES.get(part.lower(), part.lower()) for part in (*name.parent.parts, name.stem))
    return next((part for part in parts if part in SPLITS), "")
