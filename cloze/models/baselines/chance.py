"""Table 2's Random."""

import dataclasses
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cloze.passage import Passage


@dataclasses.dataclass(frozen=True)
class Chance:
    seed: int

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        scores = []
        for passage in passages:
            rng = np.random.default_rng([self.seed, zlib.crc32(ascii(passage.segments).encode())])
            scores += [rng.dirichlet(np.ones(len(blank.options))) for blank in passage.blanks]
        return scores


def load(folder: Path, settings: Mapping[str, Any]) -> Chance:
    return Chance(settings["seed"])
