"""Downloads one file, whole or not at all."""

import dataclasses
import shutil
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from cloze import progress, storage
from cloze.errors import ClozeError

_TIMEOUT = (4, 30)  # seconds to connect, and between two reads


@dataclasses.dataclass(frozen=True)
class Source:
    """Where a file comes from, and what a user should know before it is fetched."""

    url: str
    size: str
    terms: str

    @property
    def file_name(self) -> str:
        return self.url.rsplit("/", 1)[-1]


def download(source: Source, target: Path, by_hand: str) -> Path:
    """Fetches `source` to `target`, unless it is there already. `by_hand` tells a user what to do if that fails."""
    if target.exists():
        return target
    progress.say(f"Downloading {source.url} ({source.size}; {source.terms})")
    try:
        with requests.get(source.url, stream=True, timeout=_TIMEOUT) as response:
            response.raise_for_status()
            if response.headers.get("Content-Type", "").startswith("text/html"):
                raise ClozeError(f"{source.url} sent a web page instead of the file. {by_hand}")
            response.raw.decode_content = True
            total = int(response.headers.get("Content-Length", 0)) or None
            with (
                storage.atomic(target) as scratch,
                scratch.open("wb") as file,
                tqdm.wrapattr(file, "write", total=total, desc=target.name) as counted,
            ):
                shutil.copyfileobj(response.raw, counted, 1 << 20)
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise ClozeError(f"Could not download {source.url} ({type(error).__name__}). {by_hand}") from error
    return target
