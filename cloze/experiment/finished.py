"""A finished run as a scorer. It keeps its scores, so that a slow model answers each test once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cloze import storage
from cloze.experiment.runs import MODEL, OutputFolder
from cloze.models import saved
from cloze.models.evidence import Evidence
from cloze.models.interface import DESCRIPTION
from cloze.models.scorer import Scorer, by_blank
from cloze.passage import Passage
from cloze.reports.metrics import questions_digest

SCORES = "scores"


class FinishedRun:
    def __init__(self, folder: Path, key: str, parts: Sequence[FinishedRun], cache_dir: Path) -> None:
        self.folder = folder
        self.key = key
        self.description = storage.read_record(folder / MODEL / DESCRIPTION)
        self._parts = parts
        self._cache_dir = cache_dir
        self._scorer: Scorer | None = None

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        arrays = self._arrays(passages)
        if "probabilities" in arrays:
            return by_blank(arrays["probabilities"], passages)
        return Evidence(**arrays).probabilities(passages)

    def evidence(self, passages: Sequence[Passage]) -> Evidence:
        arrays = self._arrays(passages)
        if "probabilities" in arrays:
            return Evidence.of_probabilities(by_blank(arrays["probabilities"], passages))
        return Evidence(**arrays)

    def close(self) -> None:
        """Frees the model's memory. It is opened again if it is needed."""
        self._scorer = None
        for part in self._parts:
            part.close()

    def _arrays(self, passages: Sequence[Passage]) -> dict[str, np.ndarray]:
        path = self.folder / SCORES / f"{questions_digest(passages)}.npz"
        with OutputFolder(self.folder.parent).lock(f"{self.key}-{path.stem}"):
            if not path.exists():
                storage.write_arrays(path, self._compute(passages))
        return storage.read_arrays(path, storage.REMAKE)

    def _compute(self, passages: Sequence[Passage]) -> dict[str, np.ndarray]:
        if self._scorer is None:  # the row names any outside code itself, which is the user's consent
            self._scorer = saved.load_folder(self.folder / MODEL, self._cache_dir, trust_code=True, parts=self._parts)
        if hasattr(self._scorer, "evidence"):
            return vars(self._scorer.evidence(passages))
        return {"probabilities": np.concatenate(self._scorer.score(passages))}
