"""What preparing some data will cost, worked out before anything is downloaded or prepared."""

import dataclasses
import shutil
from pathlib import Path

from cloze.errors import ClozeError

BYTES_OF_TEXT_PER_TOKEN = 5.0
_CORPUS_BYTES_PER_TOKEN = 4.1
_INDEX_BYTES_PER_TOKEN = 7
_TOKENISED_PER_MINUTE = 60 * 4e6
_FILTERED_PER_MINUTE = 60 * 10e6
_INDEXED_PER_MINUTE = 60 * 3e6  # twice that for a small corpus, which takes fewer passes
_VECTOR_BYTES = 250_000_000
_VECTOR_MINUTES = 0.5


@dataclasses.dataclass
class Plan:
    """Estimates for the work that is not in the cache yet. `minutes` is for two cores, and leaves out downloading."""

    cache_dir: Path
    downloads_dir: Path
    downloads: list[str] = dataclasses.field(default_factory=list)
    """The name and size of each."""
    download_bytes: int = 0
    cache_bytes: int = 0
    minutes: float = 0.0

    @property
    def disk_bytes(self) -> int:
        return self.download_bytes + self.cache_bytes

    def add_download(self, name: str, size: int, disk_bytes: int) -> None:
        description = f"{name} ({size_in_words(size)})"
        if description not in self.downloads:
            self.downloads.append(description)
            self.download_bytes += disk_bytes

    def add_tokenising(self, tokens: int) -> None:
        self.cache_bytes += int(tokens * _CORPUS_BYTES_PER_TOKEN)
        self.minutes += tokens / _TOKENISED_PER_MINUTE

    def add_filtering(self, tokens: int) -> None:
        self.cache_bytes += int(tokens * _CORPUS_BYTES_PER_TOKEN)
        self.minutes += tokens / _FILTERED_PER_MINUTE

    def add_index(self, tokens: int) -> None:
        self.cache_bytes += int(tokens * _INDEX_BYTES_PER_TOKEN)
        self.minutes += tokens / _INDEXED_PER_MINUTE

    def add_vectors(self) -> None:
        self.cache_bytes += _VECTOR_BYTES
        self.minutes += _VECTOR_MINUTES

    def require_room(self) -> None:
        """Raises ClozeError if the disk of the cache, or that of the downloads, is too small."""
        cache, downloads = nearest_existing(self.cache_dir), nearest_existing(self.downloads_dir)
        if cache.stat().st_dev == downloads.stat().st_dev:
            _require_room(cache, self.disk_bytes, "--cache_dir")
        else:
            _require_room(cache, self.cache_bytes, "--cache_dir")
            _require_room(downloads, self.download_bytes, "--data_dir")


def _require_room(folder: Path, needed: int, flag: str) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise ClozeError(
            f"Preparing the data takes about {size_in_words(needed)} of disk, and {folder} has {size_in_words(free)} "
            f"free. Make room, put {flag} on a larger disk, or read less text with --ngram_words=200000000."
        )


def nearest_existing(path: Path) -> Path:
    """The path, or the first folder above it that exists."""
    path = path.absolute()
    return next(folder for folder in (path, *path.parents) if folder.exists())


def size_in_words(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    if size >= 1e6:
        return f"{size / 1e6:.0f} MB"
    return f"{size / 1e3:.0f} kB"
