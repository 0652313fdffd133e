"""A read-only file in memory, for reads at random places even when the file is larger than the memory."""

import mmap
import time
from pathlib import Path

import numpy as np

from cloze import storage

_CAN_ADVISE = hasattr(mmap, "MADV_WILLNEED")  # not on Windows
_PROBES = 32
_DISK_SECONDS = 1e-4  # if the probes take longer, one of them has waited for the disk
_MOST_FETCHES_BETWEEN_PROBES = 128


class MappedFile:
    def __init__(self, path: Path, size: int) -> None:
        self._map: mmap.mmap | None = None
        self._fetches_left = 0
        self._fetches_between_probes = 0
        if size:  # an empty file cannot be mapped
            with storage.reading(path), path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
        self.bytes = np.frombuffer(self._map or b"", np.uint8)
        self._advise("MADV_RANDOM")

    def preload(self) -> None:
        """Reads the whole file into the page cache."""
        self._advise("MADV_NORMAL")
        self.bytes[:: mmap.PAGESIZE].sum()
        self._advise("MADV_RANDOM")

    def fetch(self, offsets: np.ndarray) -> None:
        """Asks the disk for the pages at these offsets all at once, which is far faster than one after another.

        Asking takes time too, so it is left out for as long as a sample of the pages proves to be in memory.
        """
        if not _CAN_ADVISE or self._map is None or len(offsets) <= _PROBES:
            return
        if not self._fetches_left:
            self._probe(offsets[:: len(offsets) // _PROBES])
        if self._fetches_left:
            self._fetches_left -= 1
            for page in set((offsets.clip(max=len(self.bytes) - 1) // mmap.PAGESIZE).tolist()):
                self._map.madvise(mmap.MADV_WILLNEED, page * mmap.PAGESIZE, 1)

    def _probe(self, offsets: np.ndarray) -> None:
        """One slow probe may be a busy processor's doing, so it is trusted for longer each time that it recurs."""
        start = time.perf_counter()
        self.bytes.take(offsets, mode="clip")
        if time.perf_counter() - start > _DISK_SECONDS:
            self._fetches_between_probes = min(2 * self._fetches_between_probes + 1, _MOST_FETCHES_BETWEEN_PROBES)
            self._fetches_left = self._fetches_between_probes
        else:
            self._fetches_between_probes //= 2

    def _advise(self, advice: str) -> None:
        if _CAN_ADVISE and self._map is not None:
            self._map.madvise(getattr(mmap, advice))
