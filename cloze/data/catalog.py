"""Finds data by name: as a path, in the data folder, in the package's sample, or by downloading it."""

import dataclasses
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cloze.data import documents, files, sources
from cloze.data.plan import BYTES_OF_TEXT_PER_TOKEN, Plan, nearest_existing
from cloze.errors import ClozeError

STRICT_SUFFIX = ":strict"
"""Ends the name of a corpus that passes the strict leak filter, as well as the one that is asked for."""

_ARCHIVE_SUFFIXES = re.compile(r"(\.(txt|jsonl?|tar|tgz|zip|gz|xz|bz2))+$")
_EXPLICIT_PATH = re.compile(r"(\.\.?|~)([/\\]|$)")
_PACKAGE = Path(__file__).resolve().parent.parent


@dataclasses.dataclass(frozen=True)
class Catalog:
    data_dir: Path
    cache_dir: Path

    @property
    def downloads(self) -> Path:
        """The data folder, or the cache if that is read-only."""
        folder = nearest_existing(self.data_dir)
        writable = os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222
        return self.data_dir if writable else self.cache_dir / "downloads"

    @property
    def tfds_dir(self) -> Path:
        return Path(os.environ.get("TFDS_DATA_DIR") or self.downloads / "tensorflow_datasets")

    def find(self, name: str) -> Path | None:
        """The file or folder that a name stands for, if there is one on this machine."""
        if not name.strip():
            return None
        if _EXPLICIT_PATH.match(name) or Path(name).is_absolute():
            path = Path(name).expanduser()
            return path if path.exists() else None
        for path in self._places(name):
            if path.exists() and not _is_source_code(path):
                return path
        return None

    def _places(self, name: str) -> Iterator[Path]:
        """In the data folder, case and the suffixes of archives do not matter: `race` finds RACE.tar.gz."""
        typed = Path(name)
        has_folder = "/" in name or os.sep in name
        if has_folder or (typed.suffix and typed.is_file()):
            yield typed
        for folder in (self.data_dir, self.downloads):
            for path in sorted(folder.glob("*")):
                if _ARCHIVE_SUFFIXES.sub("", path.name.lower()) == name.lower():
                    yield path
        yield self.data_dir / name
        yield typed
        if typed.parts[0] == "sample":
            yield _PACKAGE / name

    def require(self, name: str) -> Path:
        """Finds a file or folder, or else downloads it."""
        if path := self.find(name):
            return path
        source = self._source(name)
        by_hand = f"Put that file at {self.data_dir / source.file_name}."
        return sources.download(source, self.downloads / source.file_name, by_hand)

    def _source(self, name: str) -> sources.Source:
        if name.lower() in sources.FILES:
            return sources.FILES[name.lower()]
        if name.lower() == "msr":
            raise ClozeError(f"MSR Sentence Completion cannot be downloaded. Put its files in {self.data_dir / name}/")
        if _EXPLICIT_PATH.match(name) or Path(name).is_absolute():
            raise ClozeError(f"Found no file or folder called {name!r}")
        raise ClozeError(f"Found no file or folder called {name!r}, here or in --data_dir={self.data_dir}")

    def parts(self, name: str) -> list[str]:
        """The corpora that `a+b+c` joins. A name that is itself a file or folder is one corpus."""
        name = name.removesuffix(STRICT_SUFFIX)
        return [name] if self.find(name) else list(dict.fromkeys(name.split("+")))

    def is_present(self, name: str) -> bool:
        """Whether the data is on this machine."""
        return all(self.find(part) or self._is_prepared(part) for part in self.parts(name))

    def to_bring(self, corpus: str) -> list[str]:
        """The parts of a corpus that are not on this machine, and cannot be downloaded."""
        return [part for part in self.parts(corpus) if not self.find(part) and not self._tfds_corpus(part)]

    def _is_prepared(self, name: str) -> bool:
        corpus = self._tfds_corpus(name)
        if corpus is None:
            return False
        return all((self.tfds_dir / builder / "dataset_info.json").exists() for builder in corpus.builders)

    def _tfds_corpus(self, name: str) -> sources.TfdsCorpus | None:
        return None if self.find(name) else sources.TFDS_CORPORA.get(name.lower())

    def stamp(self, corpus: str) -> Any:
        """Something cheap that changes when the corpus does. Nothing is downloaded."""
        if self._tfds_corpus(corpus):
            return [corpus, str(self.tfds_dir.resolve())]
        return files.stamp(self._corpus_path(corpus))

    def documents(self, corpus: str) -> Iterator[str]:
        if self._tfds_corpus(corpus):
            from cloze.data import tfds_corpora  # tensorflow-datasets is slow to import

            return tfds_corpora.read_documents(corpus.lower(), self.tfds_dir, self.data_dir)
        return documents.read_documents(self._corpus_path(corpus))

    def _corpus_path(self, corpus: str) -> Path:
        if path := self.find(corpus):
            return path
        raise ClozeError(
            f"Found no file or folder called {corpus!r}, here or in --data_dir={self.data_dir}. "
            f"The corpora that can be downloaded are {', '.join(sources.TFDS_CORPORA)}."
        )

    def plan_file(self, name: str, plan: Plan) -> None:
        """Adds the download of a file that is not here."""
        source = self._source(name)
        plan.add_download(source.file_name, source.size, source.size)

    def plan_corpus(self, name: str, words: int, plan: Plan) -> int:
        """Adds what reading `words` tokens (0 for all) has to download, and returns about how many will be read."""
        corpus = self._tfds_corpus(name)
        text_bytes = corpus.text_bytes if corpus else files.text_bytes(self._corpus_path(name))
        all_tokens = int(text_bytes / BYTES_OF_TEXT_PER_TOKEN)
        tokens = min(all_tokens, words or all_tokens)
        if corpus and name.lower() == "wikipedia":  # which comes a shard at a time
            shards = (self.tfds_dir / corpus.builders[0]).glob("*.tfrecord-*")
            missing = text_bytes * tokens // all_tokens - sum(shard.stat().st_size for shard in shards)
            if missing > text_bytes // 100 or not self._is_prepared(name):
                plan.add_download(name, missing, missing)
        elif corpus and not self._is_prepared(name):
            plan.add_download(name, corpus.archive.size if corpus.archive else text_bytes, corpus.disk_bytes)
        return tokens


def _is_source_code(path: Path) -> bool:
    path = path.resolve()
    return path.is_relative_to(_PACKAGE) and not path.is_relative_to(_PACKAGE / "sample")
