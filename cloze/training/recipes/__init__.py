"""How each kind of model is made. The module named after a kind holds its `Recipe`."""

import abc
import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import filelock
import numpy as np

from cloze import storage
from cloze.data.store import Store, content, describe_corpus
from cloze.models import saved
from cloze.models.evidence import Evidence
from cloze.models.scorer import by_blank
from cloze.passage import Passage
from cloze.settings import Settings
from cloze.text.corpus import Corpus
from cloze.training.devices import Devices

_load = functools.lru_cache(1)(saved.load)  # a row may be scored on several tests, and some models are slow to open


@dataclasses.dataclass(frozen=True)
class Finished:
    """A row that has been made."""

    recipe: "BaseRecipe"
    key: str
    model: Path
    minutes: float

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """The model's probabilities."""

        def write(file: IO[bytes]) -> None:
            if self.recipe.has_evidence:
                np.save(file, np.concatenate(self.evidence(passages).probabilities(passages)))
            else:
                np.save(file, np.concatenate(self.recipe.score(self.model, passages)))

        with self._kept(passages, ".npy", write) as file:
            return by_blank(np.load(file), passages)

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        def write(file: IO[bytes]) -> None:
            np.savez(file, allow_pickle=False, **vars(Evidence.of(_load(self.model), passages)))

        if not self.recipe.has_evidence:
            return Evidence.of_probabilities(self.score(passages))
        with self._kept(passages, ".npz", write) as file:
            return Evidence(**np.load(file))

    @contextlib.contextmanager
    def _kept(
        self, passages: Sequence[Passage], suffix: str, write: Callable[[IO[bytes]], None]
    ) -> Iterator[IO[bytes]]:
        """A file in the run's folder, named after the split or the passages' content, which is written only once."""
        splits = (split for split, own in self.recipe.store.splits.items() if own is passages)
        path = self.model.with_name((next(splits, "") or storage.digest(list(map(content, passages)))) + suffix)
        with filelock.FileLock(self.model.parents[1] / ".locks" / f"{self.key}-{path.name}"):
            if not path.exists():
                with storage.atomic(path) as scratch, scratch.open("wb") as file:
                    write(file)
        with storage.reading(path, storage.REMAKE), path.open("rb") as file:
            yield file


@dataclasses.dataclass
class BaseRecipe(abc.ABC):
    settings: Settings
    store: Store
    devices: Devices
    finished: Mapping[str, Finished]
    """The experiment's earlier rows, by name."""

    distributed = False
    """Whether every worker takes part in `fit`, and not just the chief."""
    has_evidence = False
    """Whether the model has a method `evidence`."""

    @property
    def parts(self) -> list[Finished]:
        return [self.finished[name] for name in self.settings.mixture.parts]

    @abc.abstractmethod
    def asked(self) -> dict[str, Any]:
        """The settings that affect this kind of model."""

    def resolved(self) -> dict[str, Any]:
        """The same, with `auto` replaced by what it means on this machine."""
        return self.asked()

    def inputs(self) -> dict[str, Any]:
        """Prepares the data, and describes it by size and content. With `resolved`, this identifies a run."""
        asked, sources = self.asked(), self.settings.sources
        background = self.store.background(sources) if "background" in asked else {}
        corpora = {f"background {name}": folder for name, folder in background.items()}
        corpora |= {"ngrams": self.store.ngram_corpus(sources)} if "ngram_corpus" in asked else {}
        return {name: describe_corpus(folder) for name, folder in corpora.items()}

    @functools.cached_property
    def background(self) -> list[Corpus]:
        return self.store.background_texts(self.settings.sources)

    def fit(self, run: Path) -> dict[str, Any]:
        """Trains, with checkpoints and logs in `run`, and returns facts about the training."""
        return {}

    def save(self, folder: Path) -> None:  # noqa: B027 (some models have no files)
        """Writes what the model's `load` needs besides its settings."""

    def score(self, model: Path, passages: Sequence[Passage]) -> list[np.ndarray]:
        return _load(model).score(passages)
