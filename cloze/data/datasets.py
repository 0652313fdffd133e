"""Labelled questions: one exam file, or a folder or archive with train, valid and test splits."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from cloze import storage
from cloze.data import files
from cloze.errors import ClozeError
from cloze.exams.read import MOST_BYTES, decode, parse, read
from cloze.passage import Passage, blanks_of

SPLITS = ("train", "valid", "test")
_OTHER_NAMES = {"training": "train", "validation": "valid", "val": "valid", "dev": "valid"}
_SUFFIXES = (".json", ".jsonl", ".txt", ".docx", ".csv", ".tsv")


def read_splits(path: Path, splits: Sequence[str] = SPLITS) -> dict[str, list[Passage]]:
    """The passages in files or folders named after each split, in the order of their sorted paths."""
    found: dict[str, dict[str, list[Passage]]] = {split: {} for split in splits}
    for name, stream in files.binary_files(path):
        if (split := _split_of(name)) in found and name.suffix.lower() in _SUFFIXES and not name.name.startswith("~$"):
            with storage.reading(f"{name} in {path}"):
                content = stream.read(MOST_BYTES + 1)
            found[split][str(name)] = parse(decode(content, str(name)), str(name))
    for split, own in found.items():
        if not any(map(blanks_of, own.values())):
            raise ClozeError(
                f"{path} has no {split} questions: expected a file such as {split}.txt, or a folder {split}/"
            )
    return {split: [passage for name in sorted(own) for passage in own[name]] for split, own in found.items()}


def read_questions(path: Path, split: str) -> list[Passage]:
    """All of one exam file, or one split of a dataset."""
    return read(path) if path.is_file() and path.suffix.lower() in _SUFFIXES else read_splits(path, [split])[split]


def _split_of(name: PurePosixPath) -> str:
    parts = (_OTHER_NAMES.get(part.lower(), part.lower()) for part in (*name.parent.parts, name.stem))
    return next((part for part in parts if part in SPLITS), "")
