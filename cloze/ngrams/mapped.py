"""A read-only file in memory, for reads at random places even when the file is larger than the memory."""

import mmap
import time
from pathlib import Path

import numpy as np

from cloze import storage

_CAN_ADVISE = hasattr(mmap, "MADV_WILLNEED")  # not on Windows
_PROBES = 32
_DISK_SECONDS = 1e-4  # if the probes take longer, one of them has waited for the disk
_FETCHES_BETWEEN_PROBES = 100


class MappedFile:
    def __init__(self, path: Path, size: int) -> None:
        self._map: mmap.mmap | None = None
        self._fetches_left = 0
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
        offsets = offsets.clip(max=len(self.bytes) - 1)
        if not self._fetches_left and self._is_in_memory(offsets[:: len(offsets) // _PROBES]):
            return
        self._fetches_left = (self._fetches_left or _FETCHES_BETWEEN_PROBES) - 1
        for page in np.unique(offsets // mmap.PAGESIZE).tolist():
            self._map.madvise(mmap.MADV_WILLNEED, page * mmap.PAGESIZE, 1)

    def _is_in_memory(self, offsets: np.ndarray) -> bool:
        start = time.perf_counter()
        self.bytes[offsets]
        return time.perf_counter() - start < _DISK_SECONDS

    def _advise(self, advice: str) -> None:
        if _CAN_ADVISE and self._map is not None:
            self._map.madvise(getattr(mmap, advice))
