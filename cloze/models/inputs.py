"""The data that a run reads. Its key holds a description of each input, so other data makes another run."""

import dataclasses
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cloze import storage
from cloze.errors import ClozeError

if TYPE_CHECKING:
    from cloze.data.plan import Plan
    from cloze.data.store import Store


@dataclasses.dataclass(frozen=True)
class Input:
    def describe(self, store: Store) -> dict[str, Any]:
        """Prepares the data, and gives its size and a "digest" of its content."""
        raise NotImplementedError

    def is_present(self, store: Store) -> bool:
        """Whether it can be described without a download."""
        return True

    def add_downloads(self, store: Store, plan: Plan) -> None:
        """For inputs that the store does not plan itself. It refuses one that cannot be had."""


@dataclasses.dataclass(frozen=True)
class CorpusInput(Input):
    name: str
    words: int
    leak_filter: str
    indexed: bool = False

    def folder(self, store: Store) -> Path:
        return store.corpus(self.name, self.words, self.leak_filter)

    def describe(self, store: Store) -> dict[str, Any]:
        from cloze.data.store import describe_corpus

        return describe_corpus(self.folder(store))

    def is_present(self, store: Store) -> bool:
        return self.name == "train" or store.catalog.is_present(self.name)


@dataclasses.dataclass(frozen=True)
class VectorsInput(Input):
    name: str
    most: int

    def folder(self, store: Store) -> Path:
        return store.vectors(self.name, self.most)

    def describe(self, store: Store) -> dict[str, Any]:
        from cloze.data.store import describe_vectors

        return describe_vectors(self.folder(store))

    def is_present(self, store: Store) -> bool:
        return store.catalog.is_present(self.name)


@dataclasses.dataclass(frozen=True)
class TrainingQuestionsInput(Input):
    """The training passages that the leak filter keeps."""

    leak_filter: str

    def describe(self, store: Store) -> dict[str, Any]:
        from cloze.data.store import content

        passages = store.labelled(self.leak_filter) if store.splits["train"] else []
        return {"passages": len(passages), "digest": storage.digest([content(passage) for passage in passages])}


@dataclasses.dataclass(frozen=True)
class FileInput(Input):
    """A file by its path, or by its name in the data folder."""

    name: str

    def describe(self, store: Store) -> dict[str, Any]:
        path = store.catalog.require(self.name)
        if not path.is_file():
            raise ClozeError(f"{path} must be a file")
        with path.open("rb") as file:
            return {"digest": hashlib.file_digest(file, "sha256").hexdigest()[:12]}

    def is_present(self, store: Store) -> bool:
        return store.catalog.is_present(self.name)

    def add_downloads(self, store: Store, plan: Plan) -> None:
        store.catalog.require(self.name)
