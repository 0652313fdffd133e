"""Corpora through tensorflow-datasets, for a data folder that does not have them as text.

Files are fetched by `sources.download`, because tensorflow-datasets states no terms, takes minutes to find that the
network is down, and would copy all 21 GB of Wikipedia.
"""

from collections.abc import Iterator
from pathlib import Path

import filelock
import tensorflow_datasets as tfds

from cloze import progress, storage
from cloze.data import sources
from cloze.data.documents import distinct
from cloze.data.plan import size_in_words
from cloze.errors import ClozeError


def read_documents(name: str, root: Path, data_dir: Path) -> Iterator[str]:
    """The texts of one of TFDS_CORPORA, which is prepared under `root` if it is not there."""
    if name == "wikipedia":
        return _wikipedia(root, data_dir)
    return distinct(_built_texts(name, root, data_dir))


def _built_texts(name: str, root: Path, data_dir: Path) -> Iterator[str]:
    corpus = sources.TFDS_CORPORA[name]
    for builder in corpus.builders:
        if not (root / builder).exists():
            _prepare(name, builder, root, data_dir)
        for text in _texts(root / builder, "all", corpus.feature):
            yield text.replace("<br />", "\n")  # the film reviews' line breaks


def _prepare(name: str, builder: str, root: Path, data_dir: Path) -> None:
    corpus = sources.TFDS_CORPORA[name]
    manual_dir = root / "downloads" / "manual"
    by_hand = f"Put its text files, or any like them, in {data_dir / name}."
    if name == "race" and corpus.archive:  # the only one whose archive can be read as it is
        by_hand = f"Put that file at {data_dir / corpus.archive.file_name}."
    if corpus.archive:
        sources.download(corpus.archive, manual_dir / corpus.archive.file_name, by_hand)
    progress.say(f"Preparing {builder} with tensorflow-datasets ({size_in_words(corpus.disk_bytes)})")
    config = tfds.download.DownloadConfig(manual_dir=manual_dir, try_download_gcs=False)
    builder_name, version = builder.rsplit("/", 1)
    with filelock.FileLock(root / f".{name}.lock"):
        try:
            tfds.builder(f"{builder_name}:{version}", data_dir=root).download_and_prepare(download_config=config)
        except Exception as error:  # each builder, and each file system below it, has its own exceptions
            raise ClozeError(f"tensorflow-datasets could not prepare {name}: {error}. {by_hand}") from error


def _wikipedia(root: Path, data_dir: Path) -> Iterator[str]:
    """English Wikipedia's articles. A shard is downloaded only when the reader reaches it."""
    corpus = sources.TFDS_CORPORA["wikipedia"]
    (builder,) = corpus.builders
    prepared = root / builder
    by_hand = f"Put WikiExtractor's output, or any text files, in {data_dir / 'wikipedia'}."

    def fetch(name: str, size: int) -> None:
        source = sources.Source(f"{sources.TFDS_BUCKET}/{builder}/{name}", size, "Wikipedia's authors; CC BY-SA")
        sources.download(source, prepared / name, by_hand)

    fetch("features.json", 1_000)
    fetch("dataset_info.json", 10_000)
    with storage.reading(prepared, storage.REMAKE):
        split = tfds.builder_from_directory(prepared).info.splits["train"]
    for shard, file_name in enumerate(split.filenames):
        fetch(file_name, split.num_bytes // split.num_shards)
        yield from _texts(prepared, f"train[{shard}shard]", corpus.feature)


def _texts(prepared: Path, split: str, feature: str) -> Iterator[str]:
    for batch in _batches(prepared, split, feature):
        for text in batch:
            yield text.decode(errors="replace")


def _batches(prepared: Path, split: str, feature: str) -> Iterator[list[bytes]]:
    with storage.reading(prepared, storage.REMAKE):
        examples = tfds.builder_from_directory(prepared).as_dataset(split=split, shuffle_files=False)
        yield from examples.map(lambda example: example[feature]).batch(256).as_numpy_iterator()
