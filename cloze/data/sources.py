"""Where public data comes from, and fetching it."""

import dataclasses
import logging
from pathlib import Path
from urllib.parse import urlsplit

import filelock

from cloze import progress, storage
from cloze.data.plan import size_in_words
from cloze.errors import ClozeError

MEGABYTE, GIGABYTE = 10**6, 10**9
_TIMEOUT = (4, 30)  # seconds to connect, and between two reads


@dataclasses.dataclass(frozen=True)
class Source:
    """A file's address, and what a user should know before it is fetched."""

    url: str
    size: int
    terms: str
    sha256: str | None = None
    """None if no checksum of the publishers' file is known."""

    @property
    def file_name(self) -> str:
        return urlsplit(self.url).path.rsplit("/", 1)[-1]


@dataclasses.dataclass(frozen=True)
class TfdsCorpus:
    """Text that comes through tensorflow-datasets."""

    builders: tuple[str, ...]
    """Each is the builder's name, config and version, which is also its folder."""
    feature: str
    text_bytes: int
    disk_bytes: int
    """Of the download, what is unpacked from it, and the prepared records."""
    archive: Source | None = None
    """What the builders read, with the checksum that tensorflow-datasets records for it."""


FILES = {
    "cloth": Source(
        "http://www.cs.cmu.edu/~glai1/data/cloth/CLOTH.zip", 9 * MEGABYTE, "Xie et al.; non-commercial research only"
    ),
    "glove.840b.300d": Source(
        "https://huggingface.co/stanfordnlp/glove/resolve/main/glove.840B.300d.zip",
        2200 * MEGABYTE,
        "Pennington et al.; PDDL",
    ),
}

TFDS_BUCKET = "https://storage.googleapis.com/tfds-data/datasets"
TFDS_CORPORA = {
    "wikipedia": TfdsCorpus(("wikipedia/20230601.en/1.0.0",), "text", 21_500 * MEGABYTE, 21_500 * MEGABYTE),
    "pg19": TfdsCorpus(("pg19/0.1.1",), "book_text", 11_700 * MEGABYTE, 11_700 * MEGABYTE),
    "race": TfdsCorpus(
        ("race/high/2.0.0", "race/middle/2.0.0"),
        "article",
        45 * MEGABYTE,
        200 * MEGABYTE,
        Source(
            "http://www.cs.cmu.edu/~glai1/data/race/RACE.tar.gz",
            25_443_609,
            "Lai et al.; non-commercial research only",
            "b2769cc9fdc5c546a693300eb9a966cec6870bd349fbc44ed5225f8ad33006e5",
        ),
    ),
    "reddit": TfdsCorpus(
        ("reddit/1.0.0",),
        "content",
        6 * GIGABYTE,
        43 * GIGABYTE,
        Source(
            "https://zenodo.org/record/1043504/files/corpus-webis-tldr-17.zip?download=1",
            3_141_854_161,
            "Völske et al.'s Webis-TLDR-17",
            "c1a0f8c4374c7314d3c9ec50dd505303c536062d87037d4dca7035b89b36938a",
        ),
    ),
    "imdb_reviews": TfdsCorpus(
        ("imdb_reviews/plain_text/1.0.0",),
        "text",
        130 * MEGABYTE,
        220 * MEGABYTE,
        Source(
            "http://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
            84_125_825,
            "Maas et al.'s film reviews",
            "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
        ),
    ),
}


def download(source: Source, target: Path, by_hand: str) -> Path:
    """Fetches `source` to `target`, whole or not at all, unless it is there already.

    Of several processes that want the file, one fetches it and the others wait. `by_hand` tells a user what to do if
    that fails.
    """
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(target.with_name(f".{target.name}.lock")):
            if not target.exists():
                _retrieve(source, target, by_hand)
    return target


def _retrieve(source: Source, target: Path, by_hand: str) -> None:
    import pooch
    import requests

    def refuse_web_page(response: requests.Response, **_: object) -> None:
        if response.status_code == 200 and response.headers.get("Content-Type", "").startswith("text/html"):
            raise ClozeError(f"{source.url} sent a web page instead of the file. {by_hand}")

    progress.say(f"Downloading {source.url} ({size_in_words(source.size)}; {source.terms})")
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(
        progressbar=progress.bar(target.name, total=source.size, unit="B", unit_scale=True),
        chunk_size=1 << 20,
        timeout=_TIMEOUT,
        hooks={"response": refuse_web_page},
    )
    try:
        pooch.retrieve(source.url, source.sha256, target.name, target.parent, downloader=downloader)
    except requests.RequestException as error:
        raise ClozeError(f"Could not download {source.url} ({type(error).__name__}). {by_hand}") from error
    except ValueError as error:
        raise ClozeError(f"{source.url} sent a file that does not have the known checksum. {by_hand}") from error
    except OSError as error:
        raise storage.cannot_write(target, error) from error
