"""Guesses that depend on the seed and the passage alone."""

import dataclasses
import zlib
from collections.abc import Sequence

import numpy as np

from cloze.models.baselines.chance.settings import ChanceSettings
from cloze.models.interface import SavedModel
from cloze.passage import Passage


@dataclasses.dataclass(frozen=True)
class Chance:
    seed: int

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        scores = []
        for passage in passages:
            checksum = zlib.crc32(ascii(passage.segments).encode())
            rng = np.random.default_rng([self.seed, checksum])
            scores += [rng.dirichlet(np.ones(len(blank.options))) for blank in passage.blanks]
        return scores


def load(saved: SavedModel[ChanceSettings]) -> Chance:
    return Chance(saved.settings.seed)
