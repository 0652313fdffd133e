"""RACE and Wikipedia through tensorflow-datasets, for a data folder that has neither as text.

Files are fetched by `download`, because tensorflow-datasets states no terms, takes minutes to find that the network is
down, and would copy all 21 GB of Wikipedia.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import tensorflow_datasets as tfds

from cloze import storage
from cloze.data.documents import distinct
from cloze.data.download import Source, download

RACE = Source("http://www.cs.cmu.edu/~glai1/data/race/RACE.tar.gz", "25 MB", "Lai et al.; non-commercial research only")
BUCKET = "https://storage.googleapis.com/tfds-data/datasets"
WIKIPEDIA = "wikipedia/20230601.en/1.0.0"


def race(root: Path, data_dir: Path) -> Iterator[str]:
    """The articles of race/high and race/middle, which are prepared under `root` if they are not there."""
    return distinct(article for level in ("high", "middle") for article in _race_level(level, root, data_dir))


def _race_level(level: str, root: Path, data_dir: Path) -> Iterator[str]:
    prepared, manual = root / "race" / level / "2.0.0", root / "downloads" / "manual"
    if not prepared.exists():
        download(RACE, manual / RACE.file_name, f"Put that file at {data_dir / RACE.file_name}.")
        config = tfds.download.DownloadConfig(manual_dir=manual, try_download_gcs=False)
        tfds.builder(f"race/{level}", data_dir=root).download_and_prepare(download_config=config)
    yield from _texts(prepared, "all", "article")


def wikipedia(root: Path, data_dir: Path) -> Iterator[str]:
    """English Wikipedia's articles. A shard is downloaded only when the reader reaches it."""
    prepared = root / WIKIPEDIA

    def fetch(name: str, size: str) -> Path:
        source = Source(f"{BUCKET}/{WIKIPEDIA}/{name}", size, "Wikipedia's authors; CC BY-SA")
        by_hand = f"Put WikiExtractor's output, or any text files, in {data_dir / 'wikipedia'}."
        return download(source, prepared / name, by_hand)

    fetch("features.json", "1 kB")
    with storage.reading(prepared):
        (split,) = json.loads(fetch("dataset_info.json", "10 kB").read_bytes())["splits"]
    shards = len(split["shardLengths"])
    for shard in range(shards):
        fetch(f"wikipedia-train.tfrecord-{shard:05}-of-{shards:05}", f"{int(split['numBytes']) / shards / 1e6:.0f} MB")
        yield from _texts(prepared, f"train[{shard}shard]", "text")


def _texts(prepared: Path, split: str, feature: str) -> Iterator[str]:
    with storage.reading(prepared, storage.REMAKE):
        examples = tfds.builder_from_directory(prepared).as_dataset(split=split, shuffle_files=False)
        for batch in examples.map(lambda example: example[feature]).batch(256).as_numpy_iterator():
            yield from (text.decode(errors="replace") for text in batch)
